package equiv

import (
	"math/big"

	"github.com/attune/attune/evaluators/llvm/internal/ir"
)

// A wide is an integer of any width. It serves those of more than 64 bits, and casts between vectors.
type wide struct {
	bits, undefined *big.Int
	width           int
	source          int32
}

// joined returns some lanes as one integer, with the first as its lowest bits.
func joined(lanes []value, t *ir.Type) wide {
	w := wide{bits: new(big.Int), undefined: new(big.Int)}
	for i, lane := range t.Lanes() {
		w.bits.Or(w.bits, new(big.Int).Lsh(new(big.Int).SetUint64(lanes[i].bits), uint(w.width)))
		w.undefined.Or(w.undefined, new(big.Int).Lsh(new(big.Int).SetUint64(lanes[i].undefined), uint(w.width)))
		w.width += int(lane.Bits)
		w.source = max(w.source, lanes[i].source)
	}
	return w
}

// split writes the low bits into the lanes of a type.
func (w wide) split(lanes []value, t *ir.Type) {
	low := uint(0)
	for i, lane := range t.Lanes() {
		take := func(n *big.Int) uint64 {
			shifted := new(big.Int).Rsh(n, low)
			return shifted.And(shifted, new(big.Int).SetUint64(mask(int(lane.Bits)))).Uint64()
		}
		lanes[i] = value{bits: take(w.bits), undefined: take(w.undefined), source: w.source}
		low += uint(lane.Bits)
	}
}

func signedWide(n *big.Int, width int) *big.Int {
	if n.Bit(width-1) == 0 {
		return n
	}
	return new(big.Int).Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(width)))
}

func (w wide) number(isSigned bool) *big.Int {
	if isSigned {
		return signedWide(w.bits, w.width)
	}
	return w.bits
}

func fits(n *big.Int, width int, isSigned bool) bool {
	switch {
	case !isSigned:
		return n.Sign() >= 0 && n.BitLen() <= width
	case n.Sign() < 0:
		return new(big.Int).Not(n).BitLen() < width
	}
	return n.BitLen() < width
}

var allBits = big.NewInt(-1)

func wideOperation(op ir.Op, flags ir.Flags, a, b wide) wide {
	result := wide{undefined: new(big.Int), width: a.width, source: max(a.source, b.source)}
	isShift := op >= ir.Shl && op <= ir.AShr
	isDivision := op >= ir.UDiv && op <= ir.SRem
	if isDivision && (b.bits.Sign() == 0 || b.undefined.Sign() != 0) {
		undefined("it divides by zero", value{source: b.source})
	}
	if b.undefined.Sign() != 0 || isShift && b.bits.Cmp(big.NewInt(int64(a.width))) >= 0 {
		return wide{new(big.Int), allBits, a.width, result.source}
	}
	isSigned := op == ir.SDiv || op == ir.SRem || op == ir.AShr
	result.bits = calculate(op, a.number(isSigned), b.number(isSigned))
	switch {
	case flags.Has(ir.NoUnsignedWrap) && !fits(result.bits, a.width, false),
		flags.Has(ir.NoSignedWrap) && !fits(calculate(op, a.number(true), b.number(!isShift)), a.width, true):
		result.undefined = allBits
	case isShift:
		result.undefined = calculate(op, wide{bits: a.undefined, width: a.width}.number(isSigned), b.bits)
	case op == ir.And:
		result.undefined.And(a.undefined, b.bits)
	case op == ir.Or:
		result.undefined.AndNot(a.undefined, b.bits)
	case a.undefined.Sign() != 0:
		result.undefined = allBits
	}
	return result
}

// calculate gives the exact result.
func calculate(op ir.Op, a, b *big.Int) *big.Int {
	n := new(big.Int)
	switch op {
	case ir.Add:
		return n.Add(a, b)
	case ir.Sub:
		return n.Sub(a, b)
	case ir.Mul:
		return n.Mul(a, b)
	case ir.UDiv, ir.SDiv:
		return n.Quo(a, b)
	case ir.URem, ir.SRem:
		return n.Rem(a, b)
	case ir.Shl:
		return n.Lsh(a, uint(b.Uint64()))
	case ir.LShr, ir.AShr:
		return n.Rsh(a, uint(b.Uint64()))
	case ir.And:
		return n.And(a, b)
	case ir.Or:
		return n.Or(a, b)
	}
	return n.Xor(a, b)
}

// computeWide does an instruction that has an integer of more than 64 bits, or that recasts bits.
func (c *calculator) computeWide(in *ir.Instruction, out []value) {
	first := in.Operands[0]
	hasVector := first.Type.Kind == ir.Vector || in.Type.Kind == ir.Vector
	if hasVector && (in.Op != ir.BitCast || c.program.module.Layout.IsBigEndian) {
		cannotRun("it has a vector of an unusual kind")
	}
	a := joined(c.lanes(first), first.Type)
	switch {
	case in.Op <= ir.Xor:
		wideOperation(in.Op, in.Flags, a, joined(c.lanes(in.Operands[1]), first.Type)).split(out, in.Type)
	case in.Op == ir.ICmp:
		b := joined(c.lanes(in.Operands[1]), first.Type)
		relation := []ir.Relations{ir.Less, ir.Equal, ir.Greater}[1+a.number(in.IsSigned).Cmp(b.number(in.IsSigned))]
		out[0] = value{bits: truth(in.Predicate&relation != 0), source: max(a.source, b.source)}
		out[0] = out[0].spoiltIf(a.undefined.Sign() != 0 || b.undefined.Sign() != 0, 1)
	case in.Op == ir.SExt:
		wide{a.number(true), signedWide(a.undefined, a.width), a.width, a.source}.split(out, in.Type)
	case in.Op == ir.Trunc, in.Op == ir.ZExt, in.Op == ir.BitCast:
		a.split(out, in.Type)
	default:
		cannotRun("it computes with long double, or another unusual type")
	}
}
