package isa

// narrow holds the Thumb instructions of 16 bits.
var narrow = table([]rule{
	{"0001 100m mmnn nddd", ADD, setting},
	{"0001 101m mmnn nddd", SUB, setting},
	{"0001 110i iinn nddd", ADD, setting},
	{"0001 111i iinn nddd", SUB, setting},
	{"000t tsss ssmm mddd", MOV, func(d *decoding) { setting(d); shifted(d) }},
	{"0010 0ddd iiii iiii", MOV, setting},
	{"0010 1nnn iiii iiii", CMP, setting},
	{"0011 0ddd iiii iiii", ADD, inPlace},
	{"0011 1ddd iiii iiii", SUB, inPlace},

	{"0100 0000 00mm mddd", AND, inPlace},
	{"0100 0000 01mm mddd", EOR, inPlace},
	{"0100 0000 10aa addd", MOV, shiftInPlace(LSL)},
	{"0100 0000 11aa addd", MOV, shiftInPlace(LSR)},
	{"0100 0001 00aa addd", MOV, shiftInPlace(ASR)},
	{"0100 0001 01mm mddd", ADC, inPlace},
	{"0100 0001 10mm mddd", SBC, inPlace},
	{"0100 0001 11aa addd", MOV, shiftInPlace(ROR)},
	{"0100 0010 00mm mnnn", TST, setting},
	{"0100 0010 01nn nddd", RSB, setting},
	{"0100 0010 10mm mnnn", CMP, setting},
	{"0100 0010 11mm mnnn", CMN, setting},
	{"0100 0011 00mm mddd", ORR, inPlace},
	{"0100 0011 01mm mddd", MLA, inPlace},
	{"0100 0011 10mm mddd", BIC, inPlace},
	{"0100 0011 11mm mddd", MVN, setting},
	{"0100 0100 dmmm mddd", ADD, func(d *decoding) { d.N = d.D }},
	{"0100 0101 nmmm mnnn", CMP, setting},
	{"0100 0110 dmmm mddd", MOV, nil},
	{"0100 0111 0mmm m000", BX, nil},
	{"0100 0111 1mmm m000", BX, link},

	{"0100 1ddd iiii iiii", LDR, wordsFrom(PC)},
	{"0101 ooom mmnn nddd", STR, func(d *decoding) { d.Op = [...]Op{STR, STRH, STRB, LDRSB, LDR, LDRH, LDRB, LDRSH}[d.field('o')] }},
	{"0110 Liii iinn nddd", STR, scaled},
	{"0111 Liii iinn nddd", STRB, scaled},
	{"1000 Liii iinn nddd", STRH, scaled},
	{"1001 Lddd iiii iiii", STR, wordsFrom(SP)},
	{"1010 0ddd iiii iiii", MOV, func(d *decoding) { d.Imm = d.PC()&^3 + 4*d.Imm }},
	{"1010 1ddd iiii iiii", ADD, wordsFrom(SP)},
	{"1011 0000 0iii iiii", ADD, moveStack},
	{"1011 0000 1iii iiii", SUB, moveStack},

	{"1011 o0i1 iiii innn", B, func(d *decoding) { d.Cond = IfZero + Cond(d.field('o')); d.branch(d.Imm<<1, 32) }},
	{"1011 0010 oomm mddd", SXTH, func(d *decoding) { d.Op = [...]Op{SXTH, SXTB, UXTH, UXTB}[d.field('o')] }},
	{"1011 010r iiii iiii", STM, func(d *decoding) { d.N, d.Imm, d.Down, d.Back = SP, d.Imm|d.field('r')<<LR, true, true; list(d) }},
	{"1011 110r iiii iiii", LDM, func(d *decoding) { d.N, d.Imm, d.Before, d.Back = SP, d.Imm|d.field('r')<<PC, false, true; list(d) }},
	// No interrupt ever comes, so to mask them does nothing.
	{"1011 0110 011i 00yx", CPS, halves},
	{"1011 1010 oomm mddd", REV, func(d *decoding) { numbered(d); d.require(d.Op != RBIT) }},
	{"1011 1110 iiii iiii", BKPT, nil},
	{"1011 1111 .... 0000", NOP, nil},
	{"1011 1111 iiii iiii", IT, nil},
	{"1100 Lnnn iiii iiii", STM, func(d *decoding) { d.Before, d.Back = false, true; list(d) }},
	{"1101 1110 .... ....", Undefined, nil},
	{"1101 1111 iiii iiii", SVC, nil},
	{"1101 cccc iiii iiii", B, func(d *decoding) { d.branch(d.Imm<<1, 9) }},
	{"1110 0iii iiii iiii", B, func(d *decoding) { d.branch(d.Imm<<1, 12) }},
})

// setting is for those that set the flags outside an IT block.
func setting(d *decoding) { d.S = !d.inIT || d.Op.Compares() }

func inPlace(d *decoding) {
	setting(d)
	d.N = d.D
}

func shiftInPlace(kind Shift) func(*decoding) {
	return func(d *decoding) {
		setting(d)
		d.M, d.Form, d.Shift = d.D, ByRegister, kind
	}
}

func scaled(d *decoding) {
	direction(d)
	d.Imm *= d.Bytes()
}

func wordsFrom(base uint8) func(*decoding) {
	return func(d *decoding) {
		direction(d)
		d.N, d.Imm = base, 4*d.Imm
	}
}

func moveStack(d *decoding) { d.D, d.N, d.Imm = SP, SP, 4*d.Imm }
