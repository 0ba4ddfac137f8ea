package equiv

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/llvm/internal/ir"
)

// prepareAccess halts unless an instruction may access a type through a pointer. It returns the object, or nil.
func (m *interpreter) prepareAccess(in *ir.Instruction, pointer value, t *ir.Type, isWrite bool) *object {
	o := m.check(pointer, t.Stored, isWrite)
	if in.Align > 1 && pointer.bits%in.Align != 0 {
		undefined("it accesses memory that is not aligned", pointer)
	}
	if t.Kind == ir.Vector && t.Element.Bits%8 != 0 {
		cannotRun("it has a vector of an unusual kind")
	}
	if !in.Flags.Has(ir.Volatile) {
		m.checkEffect(o, isWrite)
	}
	if in.Tag != 0 && m.isStrict {
		m.checkTypes(pointer.bits, t.Stored, in.Tag, isWrite)
	}
	return o
}

// read returns one lane from memory.
func (m *memory) read(address uint64, lane ir.Lane, promises *ir.Attributes) (v value) {
	size := lane.Bytes()
	if origin := m.cell(address).origin; origin != 0 && m.cell(address+size-1).origin == origin+size-1 {
		m.world.prepare(origin, lane, promises)
	}
	for i := range size {
		c := m.cell(address + i)
		if c.origin != 0 {
			*c = m.world.settle(*c)
		}
		shift := shiftOf(i, size, m.world.layout)
		v.bits |= uint64(c.value) << shift
		v.undefined |= uint64(c.undefined) << shift
		v.source = max(v.source, c.source)
		// LLVM itself copies poison along with other bytes, so only the reference is held to this.
		v.isPoison = v.isPoison || c.isPoison() && m.program.isReference
	}
	return v.resized(int(lane.Bits)).spoiltIf(v.isPoison, int(lane.Bits))
}

// write puts the lanes of a type in memory.
func (m *memory) write(address uint64, t *ir.Type, lanes []value) {
	for k, lane := range t.Lanes() {
		v, size := lanes[k], lane.Bytes()
		if m.program.isReference {
			v.bits &^= v.undefined
			if v.isPoison {
				v.bits, v.undefined = math.MaxUint64, math.MaxUint64
			}
		}
		for i := range size {
			at := address + lane.Offset + i
			p := m.page(at)
			c := &p.cells[at%pageSize]
			shift := shiftOf(i, size, m.world.layout)
			*c = cell{source: v.source, tag: c.tag, value: uint8(v.bits >> shift), undefined: uint8(v.undefined >> shift)}
			m.markDirty(p)
		}
	}
}

func (m *interpreter) readAll(address uint64, t *ir.Type, promises *ir.Attributes, out []value) {
	for i, lane := range t.Lanes() {
		out[i] = m.read(address+lane.Offset, lane, promises)
	}
}

// isObservable reports whether an access is an event. Passes may drop an atomic one that no other thread can see.
func (m *interpreter) isObservable(in *ir.Instruction, o *object) bool {
	isOrdered := in.Flags.Has(ir.Atomic) && in.Ordering != "unordered" && (o == nil || o.isShared())
	return !m.hidesAccesses && (in.Flags.Has(ir.Volatile) || isOrdered)
}

// accessEvent leaves out the address of a private object, which passes may split.
func accessEvent(kind eventKind, in *ir.Instruction, o *object, pointer value, t *ir.Type, written []value) *event {
	if o != nil && !o.isShared() {
		pointer = value{}
	}
	words := []string{in.Ordering, "read"}
	if kind == writeEvent {
		words[1] = "write"
	}
	if in.Flags.Has(ir.Volatile) {
		words = slices.Insert(words, 0, "volatile")
	}
	name := strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
	arguments := [][]value{{pointer}, slices.Clone(written)}
	return &event{kind: kind, name: fmt.Sprintf("%s of %d bytes", name, t.Stored), arguments: arguments}
}

// readObservably gives what a device or another thread has put in memory. Neither knows a local variable.
func (m *interpreter) readObservably(in *ir.Instruction, o *object, address uint64, t *ir.Type, out []value) {
	if !m.isObservable(in, o) || o != nil && (o.static == nil || o.isConstant() && o.static.global.Value != nil) {
		m.readAll(address, t, &in.Promises, out)
		return
	}
	copy(out, m.library.world.values(m.keyOfEvent(), asResult, m.events, &ir.Parameter{Type: t, Attributes: in.Promises}))
}

func (m *interpreter) load(in *ir.Instruction) *event {
	pointer := m.scalar(in.Operands[0])
	o := m.prepareAccess(in, pointer, in.Type, false)
	out := m.out(in)
	m.readObservably(in, o, pointer.bits, in.Type, out)
	m.enforce(out, in.Type, &in.Promises)
	if !m.isObservable(in, o) {
		return nil
	}
	return accessEvent(readEvent, in, o, pointer, in.Type, nil)
}

func (m *interpreter) store(in *ir.Instruction) *event {
	pointer, t := m.scalar(in.Operands[1]), in.Operands[0].Type
	o := m.prepareAccess(in, pointer, t, true)
	lanes := m.lanes(in.Operands[0])
	m.write(pointer.bits, t, lanes)
	if !m.isObservable(in, o) {
		return nil
	}
	return accessEvent(writeEvent, in, o, pointer, t, lanes)
}

// update does an atomicrmw or a cmpxchg. Its event has the value that it leaves, however that was computed.
func (m *interpreter) update(in *ir.Instruction) *event {
	pointer, operand, t := m.scalar(in.Operands[0]), m.scalar(in.Operands[1]), in.Operands[1].Type
	if t.Kind == ir.Vector || !isNarrow(t) {
		cannotRun("it has an atomic access of an unusual type")
	}
	o := m.prepareAccess(in, pointer, t, true)
	out := m.out(in)
	m.readObservably(in, o, pointer.bits, t, out)
	updated := out[0]
	if in.Op == ir.AtomicRMW {
		updated = atomicOperation(in.Operation, out[0], operand, t.Bits)
	} else {
		relation := relationOf(out[0].bits, operand.bits, t.Bits, false)
		m.calculator.tracer.compare(in, out[0], operand, t, relation)
		out[1] = derived(truth(relation == ir.Equal), 1, out[0], operand)
		if needDefined(out[1], "it compares an undefined value") != 0 {
			updated = m.scalar(in.Operands[2])
		}
	}
	m.write(pointer.bits, t, []value{updated})
	if !m.isObservable(in, o) {
		return nil
	}
	return accessEvent(writeEvent, in, o, pointer, t, []value{updated})
}

func atomicOperation(name string, old, operand value, width int) value {
	if op, ok := namedOps[name]; ok && op <= ir.Xor {
		return integerOperation(op, 0, old, operand, width)
	}
	switch name {
	case "xchg":
		return operand
	case "nand":
		return derived(^(old.bits & operand.bits), width, old, operand)
	case "max", "min":
		name = "s" + name
	}
	compute := integerIntrinsics[name]
	if compute == nil {
		cannotRun("it has the atomic operation " + name)
	}
	return compute(old, operand, operand, width)
}
