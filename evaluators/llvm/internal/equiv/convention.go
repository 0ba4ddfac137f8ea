package equiv

import (
	"github.com/attune/attune/evaluators/internal/processor"
	"github.com/attune/attune/evaluators/llvm/internal/ir"
)

// This file passes values of the IR to machine code, and takes them from it.
// clang has already turned structs into simpler types. Any type that is still unusual makes the check give up.

// An assigner gives values their slots, in order.
type assigner struct {
	*processor.Assigner
	code *machineCode
}

func (o *machineCode) newAssigner(signature *ir.Signature, registers []int) *assigner {
	a := &assigner{o.NewAssigner(registers, o.hasFloatRegisters && (!o.IsARM || !signature.IsVariadic)), o}
	switch signature.Convention {
	case "", "fastcc":
	case "arm_aapcscc", "arm_aapcs_vfpcc":
		a.PassesFloats = signature.Convention == "arm_aapcs_vfpcc" && !signature.IsVariadic
	default:
		giveUp("it has an unusual calling convention", value{})
	}
	return a
}

// assign returns the slots of each lane of a type.
func (a *assigner) assign(signature *ir.Signature, t *ir.Type) (slots [][]processor.Slot) {
	for _, lane := range t.Lanes() {
		// On ARM, fastcc uses the floating-point registers wherever there are any.
		isUnsure := lane.Kind == ir.Float && a.code.IsARM && (t.Kind != ir.Float || signature.Convention == "fastcc" && !a.PassesFloats)
		if t.Kind == ir.Vector || t.Bits > 64 || lane.Kind == ir.OtherFloat || isUnsure {
			giveUp("it passes a value of an unusual type", value{})
		}
		slots = append(slots, a.Take(lane.Bytes(), lane.Kind == ir.Float))
	}
	return slots
}

// takeCopy returns the offset on the stack of a struct that is passed by value.
func (a *assigner) takeCopy(p ir.Parameter) uint64 {
	if a.code.IsARM || p.Align > a.code.Word {
		giveUp("it passes a value of an unusual type", value{})
	}
	offset := a.Stack
	a.Stack += (p.Pointee.Size + a.code.Word - 1) / a.code.Word * a.code.Word
	return offset
}

func (o *machineCode) take(slots [][]processor.Slot, t *ir.Type) []value {
	if !o.HasStack() {
		undefined("it has lost its stack", value{})
	}
	lanes := make([]value, len(slots))
	for i, words := range slots {
		lanes[i] = value{bits: o.Read(words)}.resized(int(t.Lanes()[i].Bits))
	}
	return lanes
}

func (o *machineCode) give(slots [][]processor.Slot, p ir.Parameter, lanes []value) {
	for i, words := range slots {
		width := int(p.Type.Lanes()[i].Bits)
		bits := lanes[i].bits & mask(width)
		if p.Flags.Has(ir.SignExt) {
			bits = uint64(signed(bits, width))
		}
		o.Write(words, bits)
	}
}

// passArguments sets up a call of the function under test.
func (m *machine) passArguments(signature *ir.Signature, arguments [][]value) {
	const roomForArguments = 1 << 16
	if signature.IsVariadic {
		giveUp("its arguments come from the world", value{})
	}
	m.BeginCall(stackTop - roomForArguments)
	a := m.newAssigner(signature, m.Arguments)
	for i, p := range signature.Parameters {
		if p.Flags.Has(ir.ByVal) {
			m.move(value{bits: m.ArgumentsAt() + a.takeCopy(p)}, arguments[i][0], value{bits: p.Pointee.Size})
		} else {
			m.give(a.assign(signature, p.Type), p, arguments[i])
		}
	}
}

// takeCall reads the arguments of a call at which the code has stopped.
func (m *machine) takeCall(name string, signature *ir.Signature) *call {
	c := &call{name: name, signature: signature}
	a := m.newAssigner(signature, m.Arguments)
	for _, p := range signature.Parameters {
		if p.Flags.Has(ir.ByVal) {
			c.arguments = append(c.arguments, []value{{bits: m.ArgumentsAt() + a.takeCopy(p)}})
		} else {
			c.arguments = append(c.arguments, m.take(a.assign(signature, p.Type), p.Type))
		}
	}
	return c
}

func (m *machine) resultSlots(signature *ir.Signature) [][]processor.Slot {
	a := m.newAssigner(signature, m.Results)
	slots := a.assign(signature, signature.Result.Type)
	if a.Stack > 0 || len(slots) > 2 || m.IsARM && len(slots) > 1 && signature.Result.Type.Size > 2*m.Word {
		giveUp("it returns a value of an unusual type", value{})
	}
	return slots
}

func (m *machine) takeResult(signature *ir.Signature) []value {
	return m.take(m.resultSlots(signature), signature.Result.Type)
}

// giveResult returns from the call at which the code has stopped.
func (m *machine) giveResult(signature *ir.Signature, result []value) {
	if len(signature.Parameters) > 0 && signature.Parameters[0].Flags.Has(ir.StructRet) {
		m.SetRegister(m.Results[0], m.Register(m.Arguments[0]))
	}
	slots := m.resultSlots(signature)
	if len(result) < len(slots) {
		giveUp("it calls a function by another type", value{})
	}
	m.give(slots, signature.Result, result)
	m.next = m.Return()
}
