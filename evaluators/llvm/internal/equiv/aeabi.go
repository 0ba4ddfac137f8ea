package equiv

import (
	"strings"

	"github.com/attune/attune/evaluators/llvm/internal/ir"
)

// This file has the helpers of ARM's run-time ABI, which code calls for what the processor cannot do.

var (
	helperDivisions = map[string]ir.Op{
		"idiv": ir.SDiv, "idivmod": ir.SDiv, "uidiv": ir.UDiv, "uidivmod": ir.UDiv, "ldivmod": ir.SDiv, "uldivmod": ir.UDiv,
	}
	helperShifts     = map[string]ir.Op{"llsl": ir.Shl, "llsr": ir.LShr, "lasr": ir.AShr}
	helperArithmetic = map[string]ir.Op{"add": ir.FAdd, "sub": ir.FSub, "mul": ir.FMul, "div": ir.FDiv}
	helperRelations  = map[string]ir.Relations{
		"cmpeq": ir.Equal, "cmplt": ir.Less, "cmple": ir.Less | ir.Equal, "cmpgt": ir.Greater, "cmpge": ir.Greater | ir.Equal,
		"cmpun": ir.Unordered,
	}
	// helperWidths gives those of the types, as the helpers' names abbreviate them.
	helperWidths = map[string]int{"f": 32, "d": 64, "i": 32, "ui": 32, "l": 64, "ul": 64}
)

// operand returns the nth of a helper whose operands all have a width.
func (m *machine) operand(n, width int) value {
	if width == 32 {
		return value{bits: m.Register(n)}
	}
	return value{bits: m.Register(2*n) | m.Register(2*n+1)<<32}
}

func (m *machine) setResult(n, width int, bits uint64) {
	m.SetRegister(n*width/32, bits)
	if width == 64 {
		m.SetRegister(2*n+1, bits>>32)
	}
}

// runHelper reports whether a name is that of a helper which it knows, and has now done.
func (m *machine) runHelper(name string) bool {
	name, isHelper := strings.CutPrefix(name, "__aeabi_")
	if !isHelper || name == "" {
		return false
	}
	first, second, third := m.operand(0, 32), m.operand(1, 32), m.operand(2, 32)
	switch plain := strings.TrimRight(name, "48"); {
	case plain == "memcpy", plain == "memmove":
		m.move(first, second, third)
	case plain == "memset":
		m.set(first, third, second)
	case plain == "memclr":
		m.set(first, value{}, second)
	case name == "lmul":
		m.setResult(0, 64, m.operand(0, 64).bits*m.operand(1, 64).bits)
	case helperShifts[name] != 0:
		m.setResult(0, 64, shift(helperShifts[name], 0, m.operand(0, 64), third, 64).bits)
	case helperDivisions[name] != 0:
		width := helperWidths[name[:strings.Index(name, "div")]]
		a, b := m.operand(0, width), m.operand(1, width)
		quotient := division(helperDivisions[name], 0, a, b, width).bits
		m.setResult(0, width, quotient)
		m.setResult(1, width, a.bits-quotient*b.bits)
	default:
		return m.runFloatHelper(name)
	}
	return true
}

func (m *machine) runFloatHelper(name string) bool {
	from, to, isConversion := strings.Cut(strings.TrimSuffix(name, "z"), "2")
	if isConversion && helperWidths[from] != 0 && helperWidths[to] != 0 {
		m.setResult(0, helperWidths[to], convertAsHelper(m.operand(0, helperWidths[from]).bits, from, to))
		return true
	}
	width, operation := helperWidths[name[:1]], name[1:]
	if width == 0 || helperArithmetic[operation] == 0 && helperRelations[operation] == 0 {
		return false
	}
	x, y := toFloat(m.operand(0, width).bits, width), toFloat(m.operand(1, width).bits, width)
	if relations := helperRelations[operation]; relations != 0 {
		m.setResult(0, 32, truth(relations&floatRelation(x, y) != 0))
	} else {
		m.setResult(0, width, fromFloat(floatOperation(helperArithmetic[operation], x, y), width))
	}
	return true
}

func convertAsHelper(bits uint64, from, to string) uint64 {
	isFloat := func(name string) bool { return name == "f" || name == "d" }
	switch {
	case !isFloat(from):
		return integerToFloat(bits, helperWidths[from], helperWidths[to], from[0] != 'u')
	case isFloat(to):
		return fromFloat(toFloat(bits, helperWidths[from]), helperWidths[to])
	}
	bits, _ = floatToInteger(toFloat(bits, helperWidths[from]), helperWidths[to], to[0] != 'u')
	return bits
}
