package isa

import (
	"math/bits"
	"strings"
	"sync"
)

// A rule is one encoding. In its pattern 0 and 1 must match, a dot is ignored, and
// the bits under a letter make a field. The fields d, n, m, a, i, c, S, P, U and W go
// straight into the instruction, and finish does the rest.
type rule struct {
	pattern string
	op      Op
	finish  func(*decoding)
}

type matcher struct {
	rule
	mask, value uint32
	fields      ['z' - 'A' + 1]uint32
}

// table compiles rules on first use. The first that matches counts.
func table(rules []rule) func() []matcher {
	return sync.OnceValue(func() []matcher {
		all := make([]matcher, len(rules))
		for i, r := range rules {
			m, pattern := &all[i], strings.ReplaceAll(r.pattern, " ", "")
			m.rule = r
			for j, letter := range []byte(pattern) {
				switch bit := uint32(1) << (len(pattern) - 1 - j); letter {
				case '.':
				case '0', '1':
					m.mask, m.value = m.mask|bit, m.value|bit*uint32(letter-'0')
				default:
					m.fields[letter-'A'] |= bit
				}
			}
		}
		return all
	})
}

type decoding struct {
	Inst
	matcher *matcher
	inIT    bool
}

func (d *decoding) has(letter byte) bool { return d.matcher.fields[letter-'A'] != 0 }

func (d *decoding) field(letter byte) (value uint32) {
	for mask, n := d.matcher.fields[letter-'A'], 0; mask != 0; mask, n = mask&(mask-1), n+1 {
		value |= d.Encoding >> bits.TrailingZeros32(mask) & 1 << n
	}
	return value
}

func (d *decoding) small(letter byte) uint8 { return uint8(d.field(letter)) }
func (d *decoding) flag(letter byte) bool   { return d.field(letter) != 0 }

func (d *decoding) register(letter byte) uint8 {
	if !d.has(letter) {
		return Zero
	}
	return d.small(letter)
}

func (d *decoding) require(valid bool) {
	if !valid {
		d.Op = Undefined
	}
}

func (d *decoding) match(all []matcher) bool {
	for i := range all {
		if d.matcher = &all[i]; d.Encoding&d.matcher.mask != d.matcher.value {
			continue
		}
		d.Op, d.Imm, d.S = d.matcher.op, d.field('i'), d.flag('S')
		d.D, d.N, d.M, d.A = d.register('d'), d.register('n'), d.register('m'), d.register('a')
		d.Before, d.Down, d.Back = !d.has('P') || d.flag('P'), d.has('U') && !d.flag('U'), d.flag('W')
		if d.has('m') {
			d.Form = ByAmount
		}
		if d.has('c') {
			d.Cond = Cond(d.field('c'))
		}
		if d.matcher.finish != nil {
			d.matcher.finish(d)
		}
		return true
	}
	return false
}

// Wide reports whether a halfword begins a Thumb instruction of 32 bits.
func Wide(first uint16) bool { return first>>11 >= 0b11101 }

// Decode decodes the instruction at an address, which is odd for Thumb. A wide Thumb
// one has its first halfword on top. The state it is that of an IT block, or 0.
func Decode(address, encoding uint32, it uint8) Inst {
	d := decoding{inIT: it != 0, Inst: Inst{
		Address: address &^ 1, Encoding: encoding, Size: 4, Thumb: address&1 != 0,
		Cond: Always, FD: NoFloat, FN: NoFloat, FM: NoFloat,
	}}
	var found bool
	switch {
	case !d.Thumb:
		d.Cond = min(Cond(encoding>>28), Always)
		found = d.match(a32()) || d.match(vfp())
	case encoding>>16 == 0:
		d.Size, found = 2, d.match(narrow())
	default:
		found = d.match(wide()) || encoding>>28 == 0b1110 && d.match(vfp())
	}
	if d.require(found && d.predictable(it)); d.Op == Undefined {
		return Inst{Address: d.Address, Encoding: encoding, Size: d.Size, Thumb: d.Thumb, Op: Undefined, Cond: Always, D: Zero, N: Zero, M: Zero, A: Zero, FD: NoFloat, FN: NoFloat, FM: NoFloat}
	}
	if d.inIT && d.Op != BKPT {
		d.Cond = min(Cond(it>>4), Always)
	}
	if (d.Op.Loads() || d.Op.Stores()) && !d.Op.Several() && d.Form == Immediate {
		d.fold()
	}
	return d.Inst
}

// Advance returns the state of an IT block after one of its instructions.
func Advance(it uint8) uint8 {
	if it&7 == 0 {
		return 0
	}
	return it&0xe0 | it<<1&0x1f
}

// predictable rules out what ARM leaves open and no compiler emits.
func (d *decoding) predictable(it uint8) bool {
	switch {
	case d.Op == Undefined:
		return false
	case d.inIT && (d.Op == IT || d.Cond != Always || (d.Jumps() || d.Op == SVC || d.Op == BKPT) && Advance(it) != 0):
		return false
	case d.N == PC && (d.Back || d.Op.Several()):
		return false
	case d.Results()&(1<<PC) != 0:
		return d.Op <= MVN && !d.S || d.Op == LDR || d.Op == LDM
	}
	return true
}

// fold gives an immediate offset its sign, and makes one from the PC absolute.
func (d *decoding) fold() {
	if d.Down {
		d.Imm, d.Down = -d.Imm, false
	}
	if d.N == PC {
		d.N, d.Imm = Zero, d.PC()&^3+d.Imm
	}
}

// shifted reads the fields t and s, in which an amount of 0 has other meanings.
func shifted(d *decoding) { d.shift(Shift(d.field('t')), d.small('s')) }

func (d *decoding) shift(kind Shift, amount uint8) {
	switch d.Shift, d.Amount = kind, amount; {
	case amount != 0 || kind == LSL:
	case kind == ROR:
		d.Shift = RRX
	default:
		d.Amount = 32
	}
}

// numbered picks among neighbouring ops by the field o.
func numbered(d *decoding) { d.Op += Op(d.field('o')) }

// direction turns a store into its load if the field L says so.
func direction(d *decoding) {
	if d.flag('L') {
		d.Op = map[Op]Op{STR: LDR, STRB: LDRB, STRH: LDRH, STRD: LDRD, STM: LDM, VSTR: VLDR, VSTM: VLDM}[d.Op]
	}
}

func list(d *decoding) {
	direction(d)
	d.require(d.Imm != 0)
}

func halves(d *decoding) { d.X, d.Y = d.flag('x'), d.flag('y') }

func link(d *decoding) { d.D = LR }

// branch aims at a signed offset of some bits from the PC, in the same state.
func (d *decoding) branch(offset uint32, width int) {
	d.Imm = d.PC() + uint32(int32(offset<<(32-width))>>(32-width)) + d.State()
	if d.flag('L') {
		d.D = LR
	}
}

func status(d *decoding) { d.X, d.Y = d.field('k')&2 != 0, d.field('k')&1 != 0 }

// special allows the numbers of the special registers that a Cortex-M4 has.
func special(d *decoding) {
	d.require(d.Imm <= PSP && d.Imm != 4 || d.Imm >= PRIMASK && d.Imm <= CONTROL)
}
