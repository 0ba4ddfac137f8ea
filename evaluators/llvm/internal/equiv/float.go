package equiv

import (
	"math"

	"github.com/attune/attune/evaluators/llvm/internal/ir"
)

// A single is computed as a double and then rounded, which is exact for the basic operations.

func toFloat(bits uint64, width int) float64 {
	if width == 32 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

func fromFloat(x float64, width int) uint64 {
	if width == 32 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

func rounded(x float64, width int) float64 { return toFloat(fromFloat(x, width), width) }

func signBit(width int) uint64 { return 1 << (width - 1) }

// openInNaN returns the bits of a NaN that an operation may set as it likes.
func openInNaN(width int) uint64 { return mask(width) &^ fromFloat(math.Inf(1), width) }

// asOperand returns a value without the undefined bits that do not change the number.
func asOperand(v value, width int) value {
	if v.undefined == openInNaN(width) && math.IsNaN(toFloat(v.bits, width)) {
		v.undefined = 0
	}
	return v
}

// floatResult returns the value of a number that was computed from some operands of a width.
func floatResult(x float64, width int, flags ir.Flags, isStrict bool, from int, operands ...value) value {
	result := value{bits: fromFloat(x, width)}
	isForbidden := func(x float64) bool {
		return flags.Has(ir.NoNaNs) && math.IsNaN(x) || flags.Has(ir.NoInfinities) && math.IsInf(x, 0)
	}
	isSpoilt := isForbidden(rounded(x, width)) || isStrict && flags.Has(ir.Inexact)
	for _, v := range operands {
		result.source = max(result.source, v.source)
		isSpoilt = isSpoilt || asOperand(v, from).undefined != 0 || isForbidden(toFloat(v.bits, from))
	}
	switch {
	case isStrict && math.IsNaN(x):
		result.undefined = openInNaN(width)
	case isStrict && x == 0 && flags.Has(ir.NoSignedZeros):
		result.undefined = signBit(width)
	}
	return result.spoiltIf(isSpoilt, width)
}

func floatOperation(op ir.Op, x, y float64) float64 {
	switch op {
	case ir.FAdd:
		return x + y
	case ir.FSub:
		return x - y
	case ir.FMul:
		return x * y
	case ir.FDiv:
		return x / y
	}
	return math.Mod(x, y)
}

func floatRelation(x, y float64) ir.Relations {
	switch {
	case x == y:
		return ir.Equal
	case x < y:
		return ir.Less
	case x > y:
		return ir.Greater
	}
	return ir.Unordered
}

// convert computes one lane of a cast to or from floating point.
func convert(in *ir.Instruction, a value, from, to int, isStrict bool) value {
	switch in.Op {
	case ir.FPResize:
		return floatResult(toFloat(a.bits, from), to, in.Flags, isStrict, from, a)
	case ir.UIToFP, ir.SIToFP:
		isNegative := signed(a.bits, from) < 0
		result := derived(integerToFloat(a.bits, from, to, in.Op == ir.SIToFP), to, a, a)
		return result.spoiltIf(in.Flags.Has(ir.NonNegative) && isNegative, to)
	}
	a = asOperand(a, from)
	bits, isInRange := floatToInteger(toFloat(a.bits, from), to, in.Op == ir.FPToSI)
	return derived(bits, to, a, a).spoiltIf(!isInRange, to)
}

func integerToFloat(bits uint64, from, to int, isSigned bool) uint64 {
	switch {
	case to == 32 && isSigned:
		return uint64(math.Float32bits(float32(signed(bits, from))))
	case to == 32:
		return uint64(math.Float32bits(float32(bits)))
	case isSigned:
		return math.Float64bits(float64(signed(bits, from)))
	}
	return math.Float64bits(float64(bits))
}

func floatToInteger(x float64, width int, isSigned bool) (bits uint64, isInRange bool) {
	x = math.Trunc(x)
	if isSigned {
		limit := math.Ldexp(1, width-1)
		return uint64(int64(x)), -limit <= x && x < limit
	}
	return uint64(x), 0 <= x && x < math.Ldexp(1, width)
}

// exactFunctions are those of the C library and of LLVM whose results are fixed to the last bit.
var exactFunctions = map[string]func(x, y float64) float64{
	"sqrt":      func(x, _ float64) float64 { return math.Sqrt(x) },
	"floor":     func(x, _ float64) float64 { return math.Floor(x) },
	"ceil":      func(x, _ float64) float64 { return math.Ceil(x) },
	"trunc":     func(x, _ float64) float64 { return math.Trunc(x) },
	"round":     func(x, _ float64) float64 { return math.Round(x) },
	"roundeven": func(x, _ float64) float64 { return math.RoundToEven(x) },
	"rint":      func(x, _ float64) float64 { return math.RoundToEven(x) },
	"nearbyint": func(x, _ float64) float64 { return math.RoundToEven(x) },
	"fabs":      func(x, _ float64) float64 { return math.Abs(x) },
	"copysign":  math.Copysign,
	"fmod":      math.Mod,
	"minimum":   math.Min,
	"maximum":   math.Max,
	"minnum":    ignoringNaN(math.Min),
	"maxnum":    ignoringNaN(math.Max),
	"fmin":      ignoringNaN(math.Min),
	"fmax":      ignoringNaN(math.Max),
}

func ignoringNaN(choose func(x, y float64) float64) func(x, y float64) float64 {
	return func(x, y float64) float64 {
		switch {
		case math.IsNaN(x):
			return y
		case math.IsNaN(y):
			return x
		}
		return choose(x, y)
	}
}

// exactFunction computes one lane of one. A function of one argument gets it twice.
func exactFunction(name string, flags ir.Flags, isStrict bool, a, b value, width int) value {
	x, y := toFloat(a.bits, width), toFloat(b.bits, width)
	result := floatResult(exactFunctions[name](x, y), width, flags, isStrict, width, a, b)
	if name == "copysign" {
		result.undefined |= b.undefined & signBit(width)
	} else if isStrict && x == y && a.bits != b.bits {
		result.undefined |= signBit(width) // Either zero is the least.
	}
	return result
}

// floatClass returns the bit that llvm.is.fpclass has for a number.
func floatClass(bits uint64, width int) uint64 {
	x := toFloat(bits, width)
	fromZero := 2 // a normal number
	switch {
	case math.IsNaN(x):
		return 0b11
	case math.IsInf(x, 0):
		fromZero = 3
	case x == 0:
		fromZero = 0
	case bits&fromFloat(math.Inf(1), width) == 0:
		fromZero = 1
	}
	if math.Signbit(x) {
		return 1 << (5 - fromZero)
	}
	return 1 << (6 + fromZero)
}
