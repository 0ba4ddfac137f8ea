package equiv

import (
	"math/bits"

	"github.com/attune/attune/evaluators/llvm/internal/ir"
)

// integerOperation computes one lane of a binary operation.
func integerOperation(op ir.Op, flags ir.Flags, a, b value, width int) value {
	switch op {
	case ir.Add, ir.Sub, ir.Mul:
		result, wrapsSigned, wrapsUnsigned := wrapping(op, a.bits, b.bits, width)
		isSpoilt := wrapsSigned && flags.Has(ir.NoSignedWrap) || wrapsUnsigned && flags.Has(ir.NoUnsignedWrap)
		return derived(result, width, a, b).spoiltIf(isSpoilt, width)
	case ir.UDiv, ir.SDiv, ir.URem, ir.SRem:
		return division(op, flags, a, b, width)
	case ir.Shl, ir.LShr, ir.AShr:
		return shift(op, flags, a, b, width)
	}
	return bitwise(op, flags, a, b, width).spoiltIf(a.isPoison || b.isPoison, width)
}

func wrapping(op ir.Op, a, b uint64, width int) (result uint64, wrapsSigned, wrapsUnsigned bool) {
	sign := uint64(1) << (width - 1)
	switch op {
	case ir.Add:
		result = (a + b) & mask(width)
		return result, (a^result)&(b^result)&sign != 0, result < a
	case ir.Sub:
		result = (a - b) & mask(width)
		return result, (a^b)&(a^result)&sign != 0, a < b
	}
	high, low := bits.Mul64(a, b)
	x, y := signed(a, width), signed(b, width)
	product := signed(low, width)
	wrapsSigned = x != 0 && (product/x != y || product%x != 0 || x == -1 && b == sign)
	return low & mask(width), wrapsSigned, high != 0 || low > mask(width)
}

func division(op ir.Op, flags ir.Flags, a, b value, width int) value {
	if needDefined(b, "it divides by an undefined value") == 0 {
		undefined("it divides by zero", b)
	}
	quotient, remainder := a.bits/b.bits, a.bits%b.bits
	if op == ir.SDiv || op == ir.SRem {
		x, y := signed(a.bits, width), signed(b.bits, width)
		if y == -1 && a.bits == 1<<(width-1) {
			undefined("a division overflows", b)
		}
		quotient, remainder = uint64(x/y), uint64(x%y)
	}
	if op == ir.URem || op == ir.SRem {
		return derived(remainder, width, a, b)
	}
	return derived(quotient, width, a, b).spoiltIf(flags.Has(ir.Exact) && remainder != 0, width)
}

// shift moves the undefined bits along, since bit fields are read so.
func shift(op ir.Op, flags ir.Flags, a, b value, width int) value {
	result := value{source: max(a.source, b.source)}
	if a.isPoison || b.undefined != 0 || b.bits >= uint64(width) {
		return result.spoiltIf(true, width)
	}
	isSpoilt := flags.Has(ir.Exact) && a.bits&(1<<b.bits-1) != 0
	switch op {
	case ir.Shl:
		result.bits = a.bits << b.bits & mask(width)
		result.undefined = a.undefined << b.bits
		isSpoilt = flags.Has(ir.NoUnsignedWrap) && result.bits>>b.bits != a.bits ||
			flags.Has(ir.NoSignedWrap) && signed(result.bits, width)>>b.bits != signed(a.bits, width)
	case ir.LShr:
		result.bits = a.bits >> b.bits
		result.undefined = a.undefined >> b.bits
	default:
		result.bits = uint64(signed(a.bits, width) >> b.bits)
		result.undefined = uint64(signed(a.undefined, width) >> b.bits)
	}
	return result.resized(width).spoiltIf(isSpoilt, width)
}

func bitwise(op ir.Op, flags ir.Flags, a, b value, width int) value {
	result := value{undefined: a.undefined | b.undefined, source: max(a.source, b.source)}
	switch op {
	case ir.And:
		result.bits = a.bits & b.bits
		result.undefined &= (a.bits | a.undefined) & (b.bits | b.undefined)
	case ir.Or:
		result.bits = a.bits | b.bits
		isOverlap := a.bits&b.bits&^result.undefined != 0
		result.undefined &^= a.bits&^a.undefined | b.bits&^b.undefined
		return result.spoiltIf(flags.Has(ir.Disjoint) && isOverlap, width)
	default:
		result.bits = a.bits ^ b.bits
	}
	return result
}

func relationOf(a, b uint64, width int, isSigned bool) ir.Relations {
	switch {
	case a == b:
		return ir.Equal
	case isSigned && signed(a, width) < signed(b, width), !isSigned && a < b:
		return ir.Less
	}
	return ir.Greater
}

// resize computes one lane of a trunc, a zext or a sext.
func resize(op ir.Op, flags ir.Flags, a value, from, to int) value {
	result := a.resized(to)
	switch op {
	case ir.SExt:
		result.bits = uint64(signed(a.bits, from))
		result.undefined = uint64(signed(a.undefined, from))
		return result.resized(to)
	case ir.Trunc:
		isSpoilt := flags.Has(ir.NoUnsignedWrap) && result.bits != a.bits ||
			flags.Has(ir.NoSignedWrap) && signed(result.bits, to) != signed(a.bits, from)
		return result.spoiltIf(isSpoilt, to)
	}
	return result.spoiltIf(a.isPoison || flags.Has(ir.NonNegative) && signed(a.bits, from) < 0, to)
}
