package equiv

import (
	"cmp"

	"github.com/attune/attune/evaluators/llvm/internal/ir"
)

// A calculator computes the instructions that have no effect beside their results.
type calculator struct {
	program *program
	// registers are those of the running function. All of these are nil for a constant expression.
	registers []value
	memory    *memory
	tracer    *tracer
}

func (c *calculator) lanes(o ir.Operand) []value {
	if o.Constant != nil {
		return c.program.constant(o.Constant)
	}
	return c.registers[o.Register:][:len(o.Type.Lanes())]
}

// scalar returns the one lane of an operand.
func (c *calculator) scalar(o ir.Operand) value {
	if o.Constant != nil {
		return c.program.constant(o.Constant)[0]
	}
	return c.registers[o.Register]
}

func (c *calculator) compute(in *ir.Instruction, out []value) {
	switch in.Op {
	case ir.Copy:
		copy(out, c.lanes(in.Operands[0]))
	case ir.Freeze:
		c.freeze(in, out)
	case ir.Select:
		c.choose(in, out)
	case ir.GetElementPtr:
		c.address(in, out)
	case ir.ExtractValue:
		copy(out, c.lanes(in.Operands[0])[in.Offset:])
	case ir.InsertValue:
		copy(out, c.lanes(in.Operands[0]))
		copy(out[in.Offset:], c.lanes(in.Operands[1]))
	case ir.ExtractElement, ir.InsertElement, ir.ShuffleVector:
		c.rearrange(in, out)
	default:
		c.computeLanes(in, out)
	}
}

func isNarrow(t *ir.Type) bool { return t.Bits <= 64 && t.Kind != ir.OtherFloat }

// computeLanes does an operation, a comparison or a cast.
func (c *calculator) computeLanes(in *ir.Instruction, out []value) {
	from, to := in.Operands[0].Type.Scalar(), in.Type.Scalar()
	if !isNarrow(from) || !isNarrow(to) || in.Op == ir.BitCast && from.Bits != to.Bits {
		c.computeWide(in, out)
		return
	}
	first := c.lanes(in.Operands[0])
	second := c.lanes(in.Operands[len(in.Operands)-1])
	isStrict := c.program.isReference
	for i, a := range first {
		b := second[i]
		if isShared(a.bits) || isShared(b.bits) {
			c.noteAddresses(in, a.bits, b.bits)
		}
		switch op := in.Op; {
		case op <= ir.Xor:
			out[i] = integerOperation(op, in.Flags, a, b, to.Bits)
			if a.source != 0 && b.source == 0 && (op == ir.And || op == ir.LShr || op == ir.AShr) {
				c.tracer.extract(op, a, b.bits, out[i])
			}
		case op == ir.ICmp:
			out[i] = c.compareIntegers(in, a, b, from)
		case op <= ir.FRem:
			x := floatOperation(op, toFloat(a.bits, to.Bits), toFloat(b.bits, to.Bits))
			out[i] = floatResult(x, to.Bits, in.Flags, isStrict, to.Bits, a, b)
		case op == ir.FNeg:
			a.bits ^= signBit(to.Bits)
			out[i] = a
		case op <= ir.SExt:
			out[i] = resize(op, in.Flags, a, from.Bits, to.Bits)
		case op == ir.BitCast:
			out[i] = a
		case op == ir.FCmp:
			out[i] = c.compareFloats(in, a, b, from.Bits)
		default:
			out[i] = convert(in, a, from.Bits, to.Bits, isStrict)
		}
	}
}

// noteAddresses takes the operands of an instruction. Machine code has its functions and variables elsewhere,
// and only their equality, or a distance within one variable, is the same there.
func (c *calculator) noteAddresses(in *ir.Instruction, a, b uint64) {
	if c.memory == nil {
		return
	}
	isEquality := in.Op == ir.ICmp && (in.Predicate == ir.Equal || in.Predicate == ir.Less|ir.Greater)
	isDistance := (in.Op == ir.ICmp || in.Op == ir.Sub) && c.memory.objectAt(a) != nil && c.memory.objectAt(a) == c.memory.objectAt(b)
	isCast := len(in.Operands) == 1 && in.Type.Scalar().Bits >= c.program.module.Layout.PointerBits
	if !isEquality && !isDistance && !isCast {
		c.memory.dependsOnLayout = true
	}
}

func (c *calculator) compareIntegers(in *ir.Instruction, a, b value, t *ir.Type) value {
	relation := relationOf(a.bits, b.bits, t.Bits, in.IsSigned)
	result := derived(truth(in.Predicate&relation != 0), 1, a, b)
	if c.tracer != nil && result.undefined == 0 {
		c.tracer.compare(in, a, b, t, relation)
	}
	isSpoilt := in.Flags.Has(ir.SameSign) && (a.bits^b.bits)&signBit(t.Bits) != 0 ||
		t.Kind == ir.Pointer && c.program.isReference && c.mayBeMerged(a.bits, b.bits)
	return result.spoiltIf(isSpoilt, 1)
}

// mayBeMerged reports whether two addresses are in different constants, of which a pass may make one.
func (c *calculator) mayBeMerged(a, b uint64) bool {
	if !isPrivate(a) || !isPrivate(b) {
		return false
	}
	first, second := c.program.staticAt(a), c.program.staticAt(b)
	return first != nil && second != nil && first != second && first.isConstant && second.isConstant &&
		(first.global.IsMergeable || second.global.IsMergeable)
}

func (c *calculator) compareFloats(in *ir.Instruction, a, b value, width int) value {
	relation := floatRelation(toFloat(a.bits, width), toFloat(b.bits, width))
	checked := floatResult(1, width, in.Flags&^ir.Inexact, false, width, a, b)
	if c.tracer != nil && checked.undefined == 0 {
		c.tracer.compare(in, a, b, in.Operands[0].Type.Scalar(), relation)
	}
	return derived(truth(in.Predicate&relation != 0), 1, checked, checked)
}

// freeze leaves the reference's bits undefined, since they may still be any.
func (c *calculator) freeze(in *ir.Instruction, out []value) {
	for i, v := range c.lanes(in.Operands[0]) {
		if !c.program.isReference {
			v.undefined = 0
		}
		v.isPoison = false
		out[i] = v
	}
}

func (c *calculator) choose(in *ir.Instruction, out []value) {
	conditions := c.lanes(in.Operands[0])
	ifTrue, ifFalse := c.lanes(in.Operands[1]), c.lanes(in.Operands[2])
	for i, lane := range in.Type.Lanes() {
		condition := conditions[i*len(conditions)/len(out)]
		chosen := ifFalse[i]
		if condition.bits != 0 {
			chosen = ifTrue[i]
		}
		if chosen.source == 0 {
			chosen.source = condition.source
		}
		out[i] = chosen.spoiltIf(condition.undefined != 0, int(lane.Bits))
	}
	if c.tracer != nil {
		c.tracer.branch(in, conditions[0])
	}
}

// farthest bounds the indices and offsets of the reference, so that nothing overflows.
const farthest = 1 << 28

func (c *calculator) address(in *ir.Instruction, out []value) {
	width := c.program.module.Layout.PointerBits
	bases := c.lanes(in.Operands[0])
	for i := range out {
		base := bases[i%len(bases)]
		result := base
		offset := int64(in.Offset)
		isFar, blamed := false, int32(0)
		for k, scale := range in.Scales {
			indices := c.lanes(in.Operands[1+k])
			index := indices[i%len(indices)]
			n := signed(index.bits, min(width, in.Operands[1+k].Type.Scalar().Bits))
			offset += n * int64(scale)
			isFar = isFar || n > farthest || n < -farthest
			result = derived(0, width, result, index)
			if isFar && blamed == 0 {
				blamed = index.source
			}
		}
		result.bits = (base.bits + uint64(offset)) & mask(width)
		if c.memory != nil && c.program.isReference && result.undefined == 0 && (offset != 0 || isFar) {
			result.source = cmp.Or(blamed, result.source)
			isFar = isFar || offset > farthest || offset < -farthest
			result = result.spoiltIf(!c.staysInBounds(in.Flags, base.bits, result.bits, isFar), width)
		}
		out[i] = result
	}
}

// staysInBounds reports whether an address that is computed from another leads to the same object.
func (c *calculator) staysInBounds(flags ir.Flags, from, to uint64, isFar bool) bool {
	if isManaged(from) {
		o := c.memory.objectAt(from)
		return o != nil && o.holds(to, 0)
	}
	if from/areaSize != to/areaSize {
		c.memory.world.extendArea(from, to)
	}
	wraps := to-from+farthest > 2*farthest || flags.Has(ir.NoUnsignedWrap) && to < from
	return !isManaged(to) && (!flags.Has(ir.InBounds|ir.NoUnsignedWrap) || from != 0 && to != 0 && !isFar && !wraps)
}

func (c *calculator) rearrange(in *ir.Instruction, out []value) {
	element := in.Type.Scalar()
	if element.Bits > 64 {
		cannotRun("it has a vector of an unusual kind")
	}
	vector := c.lanes(in.Operands[0])
	indices := c.lanes(in.Operands[len(in.Operands)-1])
	if in.Op == ir.InsertElement {
		copy(out, vector)
		if index := indices[0]; index.undefined == 0 && index.bits < uint64(len(out)) {
			out[index.bits] = c.scalar(in.Operands[1])
		} else {
			spoil(out, in.Type)
		}
		return
	}
	length := uint64(len(vector))
	for i, index := range indices {
		switch {
		case index.undefined == 0 && index.bits < length:
			out[i] = vector[index.bits]
		case index.undefined == 0 && in.Op == ir.ShuffleVector && index.bits < 2*length:
			out[i] = c.lanes(in.Operands[1])[index.bits-length]
		default:
			out[i] = poison(element.Bits)
		}
	}
}
