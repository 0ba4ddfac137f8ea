package equiv

import (
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/llvm/internal/ir"
)

// plainName returns an intrinsic's without its prefix and its types, as "sadd.sat" for "llvm.sadd.sat.v4i32".
func plainName(name string) string {
	name = strings.TrimPrefix(name, "llvm.")
	for {
		i := strings.LastIndexByte(name, '.')
		if i < 0 || !strings.ContainsAny(name[i:], "0123456789") {
			return name
		}
		name = name[:i]
	}
}

// withoutEffect holds the intrinsics that only tell the passes something. Those with a result return their first argument.
var withoutEffect = []string{
	"expect", "expect.with.probability", "experimental.noalias.scope.decl", "invariant.end", "prefetch", "donothing",
	"launder.invariant.group", "strip.invariant.group", "threadlocal.address", "ssa.copy", "stackrestore", "va_end",
	"sideeffect", "annotation", "ptr.annotation", "var.annotation", "arithmetic.fence", "fake.use",
}

// intrinsic does one that it knows, and reports whether it did. The others are taken by their attributes, as any callee.
func (m *interpreter) intrinsic(c *call) bool {
	switch name := plainName(c.name); name {
	case "lifetime.start", "lifetime.end":
		m.markLifetime(c.word(len(c.arguments)-1), name == "lifetime.end")
	case "memcpy", "memcpy.inline", "memmove":
		m.checkOverlap(c, name)
		m.move(c.word(0), c.word(1), c.word(2))
	case "memset", "memset.inline":
		m.set(c.word(0), c.word(1), c.word(2))
	case "assume":
		if needDefined(c.word(0), "it assumes an undefined value") == 0 {
			undefined("it assumes what is not so", c.word(0))
		}
	case "stacksave", "invariant.start":
		c.result = []value{{}}
	case "is.constant":
		m.opaque[name]++
		c.result = []value{{}}
	case "objectsize":
		m.opaque[name]++
		c.result = []value{{bits: c.word(1).bits - 1}}
	case "eh.typeid.for":
		c.result = []value{selectorOf(typeCaught(c.instruction.Operands[0]))}
	case "load.relative":
		address := derived(c.word(0).bits+c.word(1).bits, 64, c.word(0), c.word(1))
		m.check(address, 4, false)
		offset := m.read(address.bits, ir.Lane{Kind: ir.Int, Bits: 32}, nil)
		c.result = []value{derived(c.word(0).bits+uint64(signed(offset.bits, 32)), 64, address, offset)}
	case "va_start":
		// The arguments then come from the world, as do all others of a function that is run alone.
		m.check(c.word(0), 1, true)
		for i := range m.sizeOfList(c.word(0)) {
			m.put(c.word(0).bits+i, cell{origin: originOfKey(hash(m.keyOfEvent(), hashOfText(name))) + i})
		}
	case "va_copy":
		m.move(c.word(0), c.word(1), value{bits: min(m.sizeOfList(c.word(0)), m.sizeOfList(c.word(1)))})
	case "masked.load", "masked.store", "masked.gather", "masked.scatter":
		m.accessMasked(c, name)
	default:
		if !slices.Contains(withoutEffect, name) {
			return m.computeIntrinsic(c, name)
		}
		c.result = slices.Concat(c.arguments...)
	}
	return true
}

func (m *interpreter) markLifetime(pointer value, ends bool) {
	o := m.objectAt(pointer.bits)
	if pointer.undefined != 0 || o == nil || o.static != nil || o.isHeap {
		return
	}
	m.renew(o, 0)
	o.isDead = ends
	if ends {
		o.lives++
	}
}

func (m *interpreter) checkOverlap(c *call, name string) {
	to, from, size := c.word(0).bits, c.word(1).bits, c.word(2).bits
	if name != "memmove" && to != from && max(to, from)-min(to, from) < size {
		undefined("it copies between memory that overlaps", c.word(2))
	}
}

// sizeOfList returns the bytes of a va_list, which are those of a pointer or of a small struct.
func (m *interpreter) sizeOfList(list value) uint64 {
	const largest = 32
	size, isKnown := m.sizeAt(list.bits)
	if !isKnown || size > largest || m.library.world.layout.PointerBits == 32 {
		return uint64(m.library.world.layout.PointerBits / 8)
	}
	return size
}

// accessMasked does a load or a store of some lanes of a vector. The mask is the last vector of booleans.
func (m *interpreter) accessMasked(c *call, name string) {
	isWrite := name == "masked.store" || name == "masked.scatter"
	data, pointers, enabled := len(c.arguments)-1, c.arguments[0], c.arguments[len(c.arguments)-2]
	if isWrite {
		data, pointers, enabled = 0, c.arguments[1], c.arguments[len(c.arguments)-1]
	}
	element := c.signature.Parameters[data].Type.Element
	c.result = c.arguments[data]
	for i := range c.result {
		if needDefined(enabled[i], "a mask is undefined") == 0 {
			continue
		}
		pointer := pointers[i%len(pointers)]
		if len(pointers) == 1 {
			pointer.bits += uint64(i) * element.Size
		}
		m.check(pointer, element.Stored, isWrite)
		if isWrite {
			m.write(pointer.bits, element, c.result[i:])
		} else {
			m.readAll(pointer.bits, element, nil, c.result[i:])
		}
	}
}

// computeIntrinsic does one that only has a result, lane by lane.
func (m *interpreter) computeIntrinsic(c *call, name string) bool {
	if len(c.arguments) == 0 || len(c.arguments[0]) == 0 {
		return false
	}
	t := c.signature.Parameters[0].Type.Scalar()
	compute := m.laneFunction(name, c.instruction.Flags, c.signature.Result.Type.Scalar().Bits)
	operation, overflows := strings.CutSuffix(name, ".with.overflow")
	operation, isReduction := strings.CutPrefix(operation, "vector.reduce.")
	if compute == nil && !overflows && !isReduction {
		return false
	}
	if !isNarrow(t) {
		cannotRun("it computes with long double, or another unusual type")
	}
	switch {
	case isReduction:
		c.result = []value{m.reduce(operation, c.instruction.Flags, slices.Concat(c.arguments...), t.Bits)}
	case overflows:
		c.result = withOverflow(operation, c.arguments[0], c.arguments[1], t.Bits)
	default:
		lane := func(argument, i int) value {
			lanes := c.arguments[min(argument, len(c.arguments)-1)]
			return lanes[i%len(lanes)]
		}
		for i := range c.arguments[0] {
			c.result = append(c.result, compute(lane(0, i), lane(1, i), lane(2, i), t.Bits))
		}
	}
	return true
}

// A laneFunction computes one lane from those of three arguments. The last argument stands in for any that are missing.
type laneFunction func(a, b, c value, width int) value

// laneFunction returns nil for an intrinsic that is none.
func (m *interpreter) laneFunction(name string, flags ir.Flags, resultWidth int) laneFunction {
	switch {
	case exactFunctions[name] != nil:
		return func(a, b, _ value, width int) value { return exactFunction(name, flags, m.isStrict, a, b, width) }
	case name == "fma", name == "fmuladd":
		return func(a, b, c value, width int) value {
			x, y, z := toFloat(a.bits, width), toFloat(b.bits, width), toFloat(c.bits, width)
			fused, apart := math.FMA(x, y, z), rounded(x*y, width)+z
			if name == "fma" {
				apart = fused
			}
			result := floatResult(apart, width, flags, m.isStrict, width, a, b, c)
			return result.spoiltIf(m.isStrict && fromFloat(fused, width) != result.bits && !math.IsNaN(fused), width)
		}
	case name == "is.fpclass":
		return func(a, b, _ value, width int) value {
			return derived(truth(floatClass(a.bits, width)&b.bits != 0), 1, asOperand(a, width), b)
		}
	case name == "scmp", name == "ucmp":
		return func(a, b, _ value, width int) value {
			relation := relationOf(a.bits, b.bits, width, name == "scmp")
			return derived(truth(relation == ir.Greater)-truth(relation == ir.Less), resultWidth, a, b)
		}
	}
	return integerIntrinsics[name]
}

var integerIntrinsics = map[string]laneFunction{
	"smax":     extreme(ir.Greater, true),
	"smin":     extreme(ir.Less, true),
	"umax":     extreme(ir.Greater, false),
	"umin":     extreme(ir.Less, false),
	"sadd.sat": saturating(ir.Add, true),
	"ssub.sat": saturating(ir.Sub, true),
	"uadd.sat": saturating(ir.Add, false),
	"usub.sat": saturating(ir.Sub, false),
	"ptrmask":  func(a, b, _ value, width int) value { return bitwise(ir.And, 0, a, b, width) },
	"abs": func(a, poisons, _ value, width int) value {
		x := signed(a.bits, width)
		return derived(uint64(max(x, -x)), width, a, a).spoiltIf(poisons.bits != 0 && a.bits == signBit(width), width)
	},
	"ctpop": func(a, _, _ value, width int) value { return derived(uint64(bits.OnesCount64(a.bits)), width, a, a) },
	"ctlz": func(a, poisons, _ value, width int) value {
		return derived(uint64(width-bits.Len64(a.bits)), width, a, a).spoiltIf(poisons.bits != 0 && a.bits == 0, width)
	},
	"cttz": func(a, poisons, _ value, width int) value {
		count := min(width, bits.TrailingZeros64(a.bits))
		return derived(uint64(count), width, a, a).spoiltIf(poisons.bits != 0 && a.bits == 0, width)
	},
	"bswap":      permuting(bits.ReverseBytes64),
	"bitreverse": permuting(bits.Reverse64),
	"fshl": func(a, b, count value, width int) value {
		n := count.bits % uint64(width)
		return derived(a.bits<<n|b.bits>>(uint64(width)-n), width, derived(0, width, a, b), count)
	},
	"fshr": func(a, b, count value, width int) value {
		n := count.bits % uint64(width)
		return derived(a.bits<<(uint64(width)-n)|b.bits>>n, width, derived(0, width, a, b), count)
	},
}

func extreme(wanted ir.Relations, isSigned bool) laneFunction {
	return func(a, b, _ value, width int) value {
		if relationOf(a.bits, b.bits, width, isSigned) == wanted {
			return derived(a.bits, width, a, b)
		}
		return derived(b.bits, width, a, b)
	}
}

func saturating(op ir.Op, isSigned bool) laneFunction {
	return func(a, b, _ value, width int) value {
		result, wrapsSigned, wrapsUnsigned := wrapping(op, a.bits, b.bits, width)
		switch {
		case isSigned && wrapsSigned:
			result = signBit(width) - truth(signed(a.bits, width) >= 0)
		case !isSigned && wrapsUnsigned:
			result = -truth(op == ir.Add)
		}
		return derived(result, width, a, b)
	}
}

func permuting(permute func(uint64) uint64) laneFunction {
	return func(a, _, _ value, width int) value {
		a.bits = permute(a.bits) >> (64 - width)
		a.undefined = permute(a.undefined) >> (64 - width)
		return a
	}
}

var namedOps = map[string]ir.Op{
	"add": ir.Add, "sub": ir.Sub, "mul": ir.Mul, "and": ir.And, "or": ir.Or, "xor": ir.Xor, "fadd": ir.FAdd, "fmul": ir.FMul,
}

// withOverflow takes an operation such as "sadd". It returns the results, and then whether each has overflowed.
func withOverflow(operation string, first, second []value, width int) []value {
	out := make([]value, 2*len(first))
	for i, a := range first {
		result, wrapsSigned, wrapsUnsigned := wrapping(namedOps[operation[1:]], a.bits, second[i].bits, width)
		out[i] = derived(result, width, a, second[i])
		out[len(first)+i] = derived(truth(operation[0] == 's' && wrapsSigned || operation[0] == 'u' && wrapsUnsigned), 1, a, second[i])
	}
	return out
}

func (m *interpreter) reduce(operation string, flags ir.Flags, lanes []value, width int) value {
	op, isOp := namedOps[operation]
	result := lanes[0]
	for _, v := range lanes[1:] {
		switch {
		case isOp && op <= ir.Xor:
			result = integerOperation(op, 0, result, v, width)
		case isOp:
			x := floatOperation(op, toFloat(result.bits, width), toFloat(v.bits, width))
			result = floatResult(x, width, flags, m.isStrict, width, result, v)
		case integerIntrinsics[operation] != nil:
			result = integerIntrinsics[operation](result, v, v, width)
		case exactFunctions[operation] != nil:
			result = exactFunction(operation, flags, m.isStrict, result, v, width)
		default:
			cannotRun("it reduces a vector by " + operation)
		}
	}
	return result
}
