package equiv

import (
	"encoding/binary"

	"github.com/attune/attune/evaluators/llvm/internal/ir"
)

// This file passes values to machine code and takes them from it, as the System V ABI for x86-64 and ARM's AAPCS do.
// clang has already turned structs into simpler types. Any type that is still unusual makes the check give up.

// A slot holds one word of a value.
type slot struct {
	kind slotKind
	// index is the number of a register, or the offset from the first argument on the stack.
	index uint64
}

type slotKind uint8

const (
	inRegister slotKind = iota
	inFloatRegister
	onStack
)

// An assigner gives values their slots, in order.
type assigner struct {
	*machineCode
	// registers are those still free, and usedFloats has a bit for each that is not.
	registers    []int
	usedFloats   uint
	passesFloats bool
	stack        uint64
}

func (o *machineCode) newAssigner(signature *ir.Signature, registers []int) *assigner {
	a := &assigner{machineCode: o, registers: registers, passesFloats: o.hasFloatRegisters && (!o.IsARM || !signature.IsVariadic)}
	switch signature.Convention {
	case "", "fastcc":
	case "arm_aapcscc", "arm_aapcs_vfpcc":
		a.passesFloats = signature.Convention == "arm_aapcs_vfpcc" && !signature.IsVariadic
	default:
		giveUp("it has an unusual calling convention", value{})
	}
	return a
}

// assign returns the slots of each lane of a type.
func (a *assigner) assign(signature *ir.Signature, t *ir.Type) (slots [][]slot) {
	for _, lane := range t.Lanes() {
		// On ARM, fastcc uses the floating-point registers wherever there are any.
		isUnsure := lane.Kind == ir.Float && a.IsARM && (t.Kind != ir.Float || signature.Convention == "fastcc" && !a.passesFloats)
		if t.Kind == ir.Vector || t.Bits > 64 || lane.Kind == ir.OtherFloat || isUnsure {
			giveUp("it passes a value of an unusual type", value{})
		}
		words := (lane.Bytes() + a.Word - 1) / a.Word
		if lane.Kind == ir.Float && a.passesFloats {
			slots = append(slots, a.takeFloats(words))
		} else {
			slots = append(slots, a.takeWords(words))
		}
	}
	return slots
}

func (a *assigner) takeFloats(words uint64) (slots []slot) {
	wanted := uint(1<<words - 1)
	for first := uint64(0); first < 64/a.Word; first += words {
		if a.usedFloats&(wanted<<first) == 0 {
			a.usedFloats |= wanted << first
			for i := range words {
				slots = append(slots, slot{inFloatRegister, first + i})
			}
			return slots
		}
	}
	a.usedFloats = ^uint(0)
	return a.takeStack(words)
}

// takeWords aligns a pair, in the registers as on the stack.
func (a *assigner) takeWords(words uint64) (slots []slot) {
	a.registers = a.registers[len(a.registers)%int(words):]
	if len(a.registers) == 0 {
		return a.takeStack(words)
	}
	for _, number := range a.registers[:words] {
		slots = append(slots, slot{inRegister, uint64(number)})
	}
	a.registers = a.registers[words:]
	return slots
}

func (a *assigner) takeStack(words uint64) (slots []slot) {
	a.stack += a.stack % (words * a.Word)
	for range words {
		slots = append(slots, slot{onStack, a.stack})
		a.stack += a.Word
	}
	return slots
}

// takeCopy returns the offset on the stack of a struct that is passed by value.
func (a *assigner) takeCopy(p ir.Parameter) uint64 {
	if a.IsARM || p.Align > a.Word {
		giveUp("it passes a value of an unusual type", value{})
	}
	offset := a.stack
	a.stack += (p.Pointee.Size + a.Word - 1) / a.Word * a.Word
	return offset
}

// argumentsAt returns the address of the first argument on the stack, at a function's first instruction.
func (o *machineCode) argumentsAt() uint64 {
	if o.Link < 0 {
		return o.Register(o.Stack) + o.Word
	}
	return o.Register(o.Stack)
}

func (o *machineCode) stackWord(address uint64) []byte {
	word := o.Bytes(address, o.Word)
	if word == nil {
		undefined("it has lost its stack", value{})
	}
	return word
}

func (o *machineCode) readWord(address uint64) uint64 {
	var word [8]byte
	copy(word[:], o.stackWord(address))
	return binary.LittleEndian.Uint64(word[:])
}

func (o *machineCode) writeWord(address, bits uint64) {
	copy(o.stackWord(address), binary.LittleEndian.AppendUint64(nil, bits))
}

func (o *machineCode) take(slots [][]slot, t *ir.Type) []value {
	lanes := make([]value, len(slots))
	for i, words := range slots {
		for k, s := range words {
			var word uint64
			switch s.kind {
			case inRegister:
				word = o.Register(int(s.index))
			case inFloatRegister:
				word = o.Float(int(s.index))
			default:
				word = o.readWord(o.argumentsAt() + s.index)
			}
			lanes[i].bits |= word << (32 * k)
		}
		lanes[i] = lanes[i].resized(int(t.Lanes()[i].Bits))
	}
	return lanes
}

func (o *machineCode) give(slots [][]slot, p ir.Parameter, lanes []value) {
	for i, words := range slots {
		width := int(p.Type.Lanes()[i].Bits)
		bits := lanes[i].bits & mask(width)
		if p.Flags.Has(ir.SignExt) {
			bits = uint64(signed(bits, width))
		}
		for k, s := range words {
			switch word := bits >> (32 * k); s.kind {
			case inRegister:
				o.SetRegister(int(s.index), word)
			case inFloatRegister:
				o.SetFloat(int(s.index), word)
			default:
				o.writeWord(o.argumentsAt()+s.index, word)
			}
		}
	}
}

// passArguments sets up a call of the function under test.
func (m *machine) passArguments(signature *ir.Signature, arguments [][]value) {
	const roomForArguments = 1 << 16
	if signature.IsVariadic {
		giveUp("its arguments come from the world", value{})
	}
	if m.Link < 0 {
		m.SetRegister(m.Stack, stackTop-roomForArguments-m.Word)
		m.writeWord(m.Register(m.Stack), m.Exit)
	} else {
		m.SetRegister(m.Stack, stackTop-roomForArguments)
		m.SetRegister(m.Link, m.Exit)
	}
	a := m.newAssigner(signature, m.Arguments)
	for i, p := range signature.Parameters {
		if p.Flags.Has(ir.ByVal) {
			m.move(value{bits: m.argumentsAt() + a.takeCopy(p)}, arguments[i][0], value{bits: p.Pointee.Size})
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
			c.arguments = append(c.arguments, []value{{bits: m.argumentsAt() + a.takeCopy(p)}})
		} else {
			c.arguments = append(c.arguments, m.take(a.assign(signature, p.Type), p.Type))
		}
	}
	return c
}

func (m *machine) resultSlots(signature *ir.Signature) [][]slot {
	a := m.newAssigner(signature, m.Results)
	slots := a.assign(signature, signature.Result.Type)
	if a.stack > 0 || len(slots) > 2 || m.IsARM && len(slots) > 1 && signature.Result.Type.Size > 2*m.Word {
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
	if m.Link < 0 {
		m.next = m.readWord(m.Register(m.Stack))
		m.SetRegister(m.Stack, m.Register(m.Stack)+m.Word)
	} else {
		m.next = m.Register(m.Link)
	}
}
