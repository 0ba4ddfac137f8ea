package isa

import "math/bits"

// wide holds the Thumb instructions of 32 bits.
var wide = table([]rule{
	{"1110 1000 10WL nnnn ii0i iiii iiii iiii", STM, func(d *decoding) { d.Before = false; wideList(d) }},
	{"1110 1001 00WL nnnn ii0i iiii iiii iiii", STM, func(d *decoding) { d.Down = true; wideList(d) }},
	// With one core and no interrupts, an exclusive store always succeeds.
	{"1110 1000 0100 nnnn dddd aaaa iiii iiii", STREX, func(d *decoding) { d.Amount, d.Imm = 4, 4*d.Imm }},
	{"1110 1000 0101 nnnn dddd 1111 iiii iiii", LDR, scaled},
	{"1110 1000 1100 nnnn dddd 1111 010h aaaa", STREX, func(d *decoding) { d.Amount = 1 + d.small('h') }},
	{"1110 1000 1101 nnnn dddd 1111 010o 1111", LDRB, numbered},
	{"1110 1000 1101 nnnn 1111 0000 000o mmmm", TBB, func(d *decoding) { numbered(d); d.Amount = d.small('o') }},
	{"1110 1000 .10. .... .... .... .... ....", Undefined, nil},
	{"1110 100P U1WL nnnn dddd aaaa iiii iiii", STRD, func(d *decoding) { direction(d); d.Imm *= 4 }},

	{"1110 1010 1100 nnnn 0sss dddd sst0 mmmm", PKH, leftOrRight},
	{"1110 101o oooS nnnn 0sss dddd sstt mmmm", AND, func(d *decoding) { wideData(d); shifted(d) }},
	{"1111 0i0o oooS nnnn 0iii dddd iiii iiii", AND, func(d *decoding) { wideData(d); expanded(d) }},
	{"1111 0i10 0000 nnnn 0iii dddd iiii iiii", ADD, address},
	{"1111 0i10 1010 nnnn 0iii dddd iiii iiii", SUB, address},
	{"1111 0i10 0100 hhhh 0iii dddd iiii iiii", MOV, halfword},
	{"1111 0i10 1100 hhhh 0iii dddd iiii iiii", MOVT, halfword},
	{"1111 0011 u010 mmmm 0000 dddd 0000 iiii", SAT16, saturation},
	{"1111 0011 u0t0 mmmm 0sss dddd ss0i iiii", SAT, func(d *decoding) { saturation(d); leftOrRight(d); d.require(d.Amount != 32) }},
	{"1111 0011 u100 nnnn 0sss dddd ss0i iiii", BFX, func(d *decoding) {
		d.Signed, d.Amount, d.Imm = !d.flag('u'), d.small('s'), d.Imm+1
		d.require(d.field('s')+d.Imm <= 32)
	}},
	{"1111 0011 0110 nnnn 0sss dddd ss0i iiii", BFI, func(d *decoding) {
		d.require(d.Imm >= d.field('s'))
		d.N, d.Amount, d.Imm = optional(d.N), d.small('s'), d.Imm+1-d.field('s')
	}},

	{"1111 0011 1000 mmmm 1000 kk00 0000 0...", MSR, status},
	{"1111 0011 1000 mmmm 1000 1000 000i iiii", MSR, special},
	{"1111 0011 1110 1111 1000 dddd 000i iiii", MRS, special},
	{"1111 0011 1010 1111 1000 0000 .... ....", NOP, nil},
	{"1111 0011 1011 1111 1000 1111 0... ....", NOP, nil},
	{"1111 0.11 1... .... 10.0 .... .... ....", Undefined, nil},
	{"1111 0scc ccii iiii 10j0 kiii iiii iiii", B, func(d *decoding) { d.branch(d.field('s')<<20|d.field('k')<<19|d.field('j')<<18|d.Imm<<1, 21) }},
	{"1111 0sii iiii iiii 1Lj1 jiii iiii iiii", B, far},
	{"1111 0sii iiii iiii 11j0 jiii iiii iii0", B, func(d *decoding) { d.Imm <<= 1; far(d); d.D, d.Imm = LR, d.Imm&^3 }},

	{"1111 100x UwwL 1111 dddd iiii iiii iiii", STR, func(d *decoding) { d.N = PC; sized(d); d.require(d.flag('L')) }},
	{"1111 100x 1wwL nnnn dddd iiii iiii iiii", STR, sized},
	{"1111 100x 0wwL nnnn dddd 1PUW iiii iiii", STR, func(d *decoding) { sized(d); d.require(d.Before || d.Back) }},
	{"1111 100x 0wwL nnnn dddd 0000 00ss mmmm", STR, func(d *decoding) { sized(d); shifted(d) }},

	{"1111 1010 0ttS mmmm 1111 dddd 0000 aaaa", MOV, func(d *decoding) { d.Form, d.Shift = ByRegister, Shift(d.field('t')); d.require(d.D != PC) }},
	{"1111 1010 0ooo nnnn 1111 dddd 10ss mmmm", SXTH, func(d *decoding) {
		numbered(d)
		d.N, d.Shift, d.Amount = optional(d.N), ROR, 8*d.small('s')
		d.require(d.Op <= UXTB)
	}},
	{"1111 1010 1iii nnnn 1111 dddd 0uyx mmmm", Parallel, func(d *decoding) {
		halves(d)
		d.Signed = !d.flag('u')
		d.require(d.Imm&3 != 3 && d.Encoding>>4&3 != 3)
	}},
	{"1111 1010 1000 nnnn 1111 dddd 10oo mmmm", QADD, func(d *decoding) { d.Op = [...]Op{QADD, QDADD, QSUB, QDSUB}[d.field('o')] }},
	{"1111 1010 1001 rrrr 1111 dddd 10oo mmmm", REV, func(d *decoding) { numbered(d); d.require(d.small('r') == d.M) }},
	{"1111 1010 1010 nnnn 1111 dddd 1000 mmmm", SEL, nil},
	{"1111 1010 1011 rrrr 1111 dddd 1000 mmmm", CLZ, func(d *decoding) { d.require(d.small('r') == d.M) }},

	{"1111 1011 0000 nnnn aaaa dddd 0000 mmmm", MLA, product},
	{"1111 1011 0000 nnnn aaaa dddd 0001 mmmm", MLS, nil},
	{"1111 1011 0001 nnnn aaaa dddd 00xy mmmm", SMLAxy, product},
	{"1111 1011 0010 nnnn aaaa dddd 000y mmmm", SMLAD, product},
	{"1111 1011 0011 nnnn aaaa dddd 000y mmmm", SMLAW, product},
	{"1111 1011 0100 nnnn aaaa dddd 000y mmmm", SMLSD, product},
	{"1111 1011 0101 nnnn aaaa dddd 000y mmmm", SMMLA, product},
	{"1111 1011 0110 nnnn aaaa dddd 000y mmmm", SMMLS, halves},
	{"1111 1011 0111 nnnn aaaa dddd 0000 mmmm", USADA8, product},
	{"1111 1011 1000 nnnn dddd aaaa 0000 mmmm", SMULL, nil},
	{"1111 1011 1010 nnnn dddd aaaa 0000 mmmm", UMULL, nil},
	{"1111 1011 10o1 nnnn 1111 dddd 1111 mmmm", SDIV, numbered},
	{"1111 1011 1100 nnnn dddd aaaa 0000 mmmm", SMLAL, nil},
	{"1111 1011 1100 nnnn dddd aaaa 10xy mmmm", SMLALxy, halves},
	{"1111 1011 1100 nnnn dddd aaaa 110y mmmm", SMLALD, halves},
	{"1111 1011 1101 nnnn dddd aaaa 110y mmmm", SMLSLD, halves},
	{"1111 1011 1110 nnnn dddd aaaa 0000 mmmm", UMLAL, nil},
	{"1111 1011 1110 nnnn dddd aaaa 0110 mmmm", UMAAL, nil},
})

// optional is for a field in which the PC means no register.
func optional(r uint8) uint8 {
	if r == PC {
		return Zero
	}
	return r
}

// wideList makes room for the bit of SP, which the pattern leaves out.
func wideList(d *decoding) {
	d.Imm = d.Encoding & 0xffff
	list(d)
}

func wideData(d *decoding) {
	const no = Undefined
	d.Op = [...]Op{AND, BIC, ORR, ORN, EOR, no, no, no, ADD, no, ADC, SBC, no, SUB, RSB, no}[d.field('o')]
	if compare, ok := map[Op]Op{AND: TST, EOR: TEQ, ADD: CMN, SUB: CMP}[d.Op]; ok && d.D == PC && d.S {
		d.Op, d.D = compare, Zero
	} else if move, ok := map[Op]Op{ORR: MOV, ORN: MVN}[d.Op]; ok && d.N == PC {
		d.Op, d.N = move, Zero
	}
	d.require(d.D != PC)
}

func expanded(d *decoding) {
	if low := d.Imm & 0xff; d.Imm < 0x400 {
		d.Imm = low * [...]uint32{1, 0x00010001, 0x01000100, 0x01010101}[d.Imm>>8]
	} else {
		d.Form, d.Imm = Rotated, bits.RotateLeft32(low|0x80, -int(d.Imm>>7))
	}
}

func address(d *decoding) {
	if d.N == PC {
		d.Down = d.Op == SUB
		d.fold()
		d.Op = MOV
	}
	d.require(d.D != PC)
}

func halfword(d *decoding) {
	d.Imm |= d.field('h') << 12
	d.require(d.D != PC)
}

func leftOrRight(d *decoding) { d.shift(ASR*Shift(d.field('t')), d.small('s')) }

func saturation(d *decoding) {
	if d.Signed = !d.flag('u'); d.Signed {
		d.Imm++
	}
}

func far(d *decoding) {
	sign := d.field('s')
	d.branch(sign<<24|(d.field('j')^3*(1-sign))<<22|d.Imm<<1, 25)
}

func sized(d *decoding) {
	const no = Undefined
	d.Op = [...][4]Op{{STRB, STRH, STR, no}, {LDRB, LDRH, LDR, no}, {no, no, no, no}, {LDRSB, LDRSH, no, no}}[d.field('x')<<1|d.field('L')][d.field('w')]
	if d.D == PC && d.Op.Loads() && d.Op != LDR && !d.Back {
		d.Op, d.D = NOP, Zero // a hint to preload
	}
}

func product(d *decoding) {
	halves(d)
	d.A = optional(d.A)
}
