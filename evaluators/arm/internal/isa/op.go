package isa

// An Op is an operation. Those that an encoding numbers are in that order.
type Op uint8

// The operations.
const (
	// D = N op operand.
	AND Op = iota
	EOR
	SUB
	RSB
	ADD
	ADC
	SBC
	RSC
	TST
	TEQ
	CMP
	CMN
	ORR
	MOV
	BIC
	MVN
	ORN

	MOVT
	CLZ // of M, as are the next four
	REV
	REV16
	RBIT
	REVSH
	SXTH // D = N + the extension of M rotated by Amount, as in the next five
	UXTH
	SXTB16
	UXTB16
	SXTB
	UXTB
	BFX // Imm bits of N from bit Amount, Signed or not
	BFI // into Imm bits of D from bit Amount
	SAT // the shifted M to Imm bits, Signed or not
	SAT16
	PKH
	SEL
	QADD // D = M op N, as in the next three
	QSUB
	QDADD
	QDSUB
	Parallel // Imm is the encoding's operation; X saturates and Y halves
	USADA8
	MRS // In Thumb, Imm numbers a special register, as it does for MSR.
	MSR // X writes the flags and Y the GE bits
	CPS // Imm is the new value; X writes FAULTMASK and Y PRIMASK

	// D = A ± N × M. X and Y pick top halves; in the dual ones Y swaps those of M,
	// and in SMMLA and SMMLS it rounds.
	MLA
	MLS
	SMLAxy
	SMLAW
	SMLAD
	SMLSD
	SMMLA
	SMMLS
	// The result's low word is D, and its high word A.
	UMULL
	UMLAL
	SMULL
	SMLAL
	UMAAL
	SMLALxy
	SMLALD
	SMLSLD
	SDIV
	UDIV

	// D, and A for a pair, is moved from or to N ± the operand.
	LDR
	LDRB
	LDRH
	LDRSB
	LDRSH
	LDRD
	LDM // Imm is the list
	VLDR
	VLDM // Amount words from FD, in Imm bytes
	STR
	STRB
	STRH
	STRD
	STM
	VSTR
	VSTM
	STREX // Amount bytes; A gets the status
	SWP   // Amount bytes

	// D, if it is LR, gets the return address.
	B // to Imm
	BX
	TBB
	TBH

	// FD = FN op FM.
	VMLA
	VMLS
	VNMLS
	VNMLA
	VMUL
	VNMUL
	VADD
	VSUB
	VDIV
	_
	VFNMS
	VFNMA
	VFMA
	VFMS

	VMOV
	VABS
	VNEG
	VSQRT
	VMOVImmediate // Imm is the top word
	VMOVToCore    // D, and A if Double, from FM
	VMOVFromCore
	VCMP // FD with FM, or with 0
	VCVT // to the other precision from that of Double
	// The integer has Imm bits, Amount of them after the point. X says that it
	// fills FD, and Y that it is rounded to nearest.
	VCVTFromInteger
	VCVTToInteger
	VCVTFromHalf // X picks the top half
	VCVTToHalf
	VMRS // to D, or if S to the flags
	VMSR

	NOP
	IT // Imm is the first condition and the mask
	SVC
	BKPT
	Undefined
)

// The special registers of a Cortex-M. The numbers below MSP are views of the program status.
const (
	MSP        = 8
	PSP        = 9
	PRIMASK    = 16
	BASEPRI    = 17
	BASEPRIMax = 18
	FAULTMASK  = 19
	CONTROL    = 20
)

// Compares reports whether it sets only the flags.
func (op Op) Compares() bool { return op >= TST && op <= CMN }

// Arithmetic reports whether its carry is the adder's, not the shifter's.
func (op Op) Arithmetic() bool { return op >= SUB && op <= RSC || op == CMP || op == CMN }

// Loads reports whether it only reads memory.
func (op Op) Loads() bool { return op >= LDR && op <= VLDM }

// Stores reports whether it only writes memory.
func (op Op) Stores() bool { return op >= STR && op <= STREX }

// Several reports whether it moves a list of registers.
func (op Op) Several() bool { return op == LDM || op == STM || op == VLDM || op == VSTM }

// Bytes returns the size of an access.
func (in *Inst) Bytes() uint32 {
	switch in.Op {
	case LDRB, LDRSB, STRB, TBB:
		return 1
	case LDRH, LDRSH, STRH, TBH:
		return 2
	case STREX, SWP:
		return uint32(in.Amount)
	}
	return 4 * in.Words()
}

// Aligned reports whether an access must be at a multiple of 4.
func (op Op) Aligned() bool { return op >= LDRD && op <= VLDM || op >= STRD && op <= VSTM }
