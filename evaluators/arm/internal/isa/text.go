package isa

import (
	"fmt"
	"strings"
)

var (
	mnemonics = strings.Fields(`and eor sub rsb add adc sbc rsc tst teq cmp cmn orr mov bic mvn orn
		movt clz rev rev16 rbit revsh sxth uxth sxtb16 uxtb16 sxtb uxtb bfx bfi sat sat16 pkh sel
		qadd qsub qdadd qdsub simd usada8 mrs msr cps mla mls smlaxy smlaw smlad smlsd smmla smmls
		umull umlal smull smlal umaal smlalxy smlald smlsld sdiv udiv
		ldr ldrb ldrh ldrsb ldrsh ldrd ldm vldr vldm str strb strh strd stm vstr vstm strex swp b bx tbb tbh
		vmla vmls vnmls vnmla vmul vnmul vadd vsub vdiv - vfnms vfnma vfma vfms
		vmov vabs vneg vsqrt vmov vmov vmov vcmp vcvt vcvt vcvt vcvt vcvt vmrs vmsr nop it svc bkpt undefined`)
	conditions = [...]string{"eq", "ne", "cs", "cc", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le", Always: "", IfZero: "z", IfNotZero: "nz"}
	registers  = strings.Fields("r0 r1 r2 r3 r4 r5 r6 r7 r8 r9 r10 r11 r12 sp lr pc")
)

func (op Op) String() string { return mnemonics[op] }

// String gives the mnemonic and the encoding, and the operands of those that can
// fault: accesses and jumps.
func (in Inst) String() string {
	name, operands := in.Op.String(), ""
	switch op := in.Op; {
	case op == LDM, op == STM:
		operands = names(Set(in.Imm))
		operands = fmt.Sprintf(" %s, {%s}", registers[in.N], operands)
	case op.Loads(), op.Stores():
		moved := names(core(in.D, in.A))
		if in.FD != NoFloat && in.Double {
			moved = fmt.Sprint("d", in.FD/2)
		} else if in.FD != NoFloat {
			moved = fmt.Sprint("s", in.FD)
		}
		operands = fmt.Sprintf(" %s, [%s]", moved, in.place())
	case op == B, op == SVC, op == BKPT:
		operands = fmt.Sprintf(" %#x", in.Imm)
	case op == BX:
		operands = " " + registers[in.M]
	}
	if in.D == LR && (in.Op == B || in.Op == BX) {
		name = "bl" + name[1:]
	}
	return fmt.Sprintf("%s%s%s (%0*x)", name, conditions[in.Cond], operands, 2*in.Size, in.Encoding)
}

func (in *Inst) place() string {
	switch {
	case in.N == Zero:
		return fmt.Sprintf("%#x", in.Imm)
	case !in.Before || in.Op.Several() || in.Form == Immediate && in.Imm == 0:
		return registers[in.N]
	case in.Form == Immediate:
		return fmt.Sprintf("%s, #%d", registers[in.N], int32(in.Imm))
	}
	offset := registers[in.M]
	if in.Down {
		offset = "-" + offset
	}
	if in.Shift != LSL || in.Amount != 0 {
		offset += fmt.Sprintf(", %s #%d", [...]string{"lsl", "lsr", "asr", "ror", "rrx"}[in.Shift], in.Amount)
	}
	return registers[in.N] + ", " + offset
}

func names(s Set) string {
	var all []string
	for r, name := range registers {
		if s>>r&1 != 0 {
			all = append(all, name)
		}
	}
	return strings.Join(all, ", ")
}
