package equiv

import "github.com/attune/attune/evaluators/llvm/internal/ir"

// This file holds code to what its attributes and its metadata promise. The reference's inputs then keep all that
// the passes have assumed, and a winner that promises too much is found out.

// enforce makes poison of the lanes that break their promises.
func (m *interpreter) enforce(lanes []value, t *ir.Type, promises *ir.Attributes) {
	if promises.Flags == 0 && promises.Align == 0 && promises.Ranges == nil {
		return
	}
	for i, v := range lanes {
		isBroken := promises.Flags.Has(ir.NonNull) && v.bits == 0 ||
			promises.Align > 1 && v.bits%promises.Align != 0 && !promises.Flags.Has(ir.ByVal) ||
			promises.Ranges != nil && !isInRanges(v.bits, promises.Ranges)
		lane := t.Lanes()[i]
		lanes[i] = v.spoiltIf(isBroken, int(lane.Bits))
		if lane.Kind == ir.Float {
			v = asOperand(v, int(lane.Bits))
		}
		if promises.Flags.Has(ir.NoUndef) && (isBroken || v.undefined != 0) {
			undefined("a value is poison or undefined, or breaks what its attributes promise", v)
		}
	}
}

// checkReturned holds the result of the top frame to a parameter that is marked as returned.
func (m *interpreter) checkReturned(result []value) {
	register := 0
	for _, parameter := range m.top().source.Parameters {
		if parameter.Flags.Has(ir.Returned) && result[0].undefined == 0 && !result[0].refines(m.registers[register]) {
			undefined("it does not return the parameter that is marked so", result[0])
		}
		register += max(1, len(parameter.Type.Lanes()))
	}
}

// checkEffect holds an access of an object, or of outside memory for nil, to the effects of the top frame's function.
func (m *interpreter) checkEffect(o *object, isWrite bool) {
	f := m.top()
	effect := ir.ReadArguments | ir.ReadOther
	if isWrite {
		effect = ir.WriteArguments | ir.WriteOther
	}
	if f.forbidden&effect == effect && (o == nil || o.number < f.firstObject && !o.isConstant()) {
		undefined("it accesses memory that its attributes say it does not", value{})
	}
}

// checkTypes makes an input void if the reference accesses the same bytes by types that C keeps apart. Two reads may
// do so, as a compressor's do, since no pass can gain from that.
func (m *interpreter) checkTypes(address, size uint64, tag ir.Tag, isWrite bool) {
	module := m.calculator.program.module
	for at := address; at < address+size; at++ {
		p := m.page(at)
		written, read := &p.cells[at%pageSize].tag, &p.reads[at%pageSize]
		fitsReads := !read.isMixed && module.MayAlias(read.tag, tag)
		switch {
		case !module.MayAlias(*written, tag), isWrite && !fitsReads:
			undefined("it breaks the rules of strict aliasing", value{})
		case isWrite:
			*written = module.Narrower(*written, tag)
		case fitsReads:
			read.tag = module.Narrower(read.tag, tag)
		default:
			read.isMixed = true
		}
	}
}
