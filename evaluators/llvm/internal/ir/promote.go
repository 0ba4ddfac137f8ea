package ir

import "strings"

// promoteVariables keeps in registers the variables that are only loaded and stored whole. Nearly all of a
// front end's are such, and they would take most of an interpreter's time.
func (m *Module) promoteVariables(b *Body) {
	if len(b.Blocks) == 0 {
		fail("a function has no blocks")
	}
	// types has the content of each such variable, by the register of its address.
	types := map[int]*Type{}
	for _, in := range b.Blocks[0].Code {
		if in.Op == Alloca && in.Operands == nil && in.Content.Kind < Vector {
			types[in.Result] = in.Content
		}
	}
	for in := range b.All {
		for i, operand := range in.Operands {
			if operand.Constant == nil && types[operand.Register] != nil && !accessesWhole(in, i, types[operand.Register]) {
				delete(types, operand.Register)
			}
		}
	}

	homes := map[int]int{}
	for _, in := range b.Blocks[0].Code {
		if t := types[in.Result]; in.Op == Alloca && t != nil {
			homes[in.Result] = b.newRegisters(t)
		}
	}
	for in := range b.All {
		address, ok := addressIn(in)
		t := types[address]
		if !ok || t == nil {
			continue
		}
		copied := Instruction{ID: in.ID, Op: Copy, Type: t, Result: homes[address], Text: in.Text}
		switch in.Op {
		case Load:
			copied.Result = in.Result
			copied.Operands = []Operand{{Type: t, Register: homes[address]}}
		case Store:
			copied.Operands = in.Operands[:1]
		default:
			copied.Operands = []Operand{{Type: t, Constant: m.newConstant(t, Undef)}}
		}
		*in = copied
	}
}

// All yields the instructions.
func (b *Body) All(yield func(*Instruction) bool) {
	for _, block := range b.Blocks {
		for _, list := range [][]*Instruction{block.Phis, block.Code} {
			for _, in := range list {
				if !yield(in) {
					return
				}
			}
		}
	}
}

func marksLifetime(in *Instruction) bool {
	return in.Call != nil && in.Call.Callee != nil && strings.HasPrefix(in.Call.Callee.Name, "llvm.lifetime.") &&
		len(in.Operands) > 1
}

// accessesWhole reports whether an operand is the address at which an instruction plainly accesses a type.
func accessesWhole(in *Instruction, operand int, t *Type) bool {
	isPlain := !in.Flags.Has(Volatile | Atomic)
	return in.Op == Load && isPlain && in.Type == t ||
		in.Op == Store && isPlain && operand == 1 && in.Operands[0].Type == t ||
		marksLifetime(in)
}

// addressIn returns the register with the address that an instruction makes or accesses.
func addressIn(in *Instruction) (register int, ok bool) {
	var address Operand
	switch {
	case in.Op == Alloca:
		return in.Result, true
	case in.Op == Load, in.Op == Store:
		address = in.Operands[len(in.Operands)-1]
	case marksLifetime(in):
		address = in.Operands[len(in.Operands)-2]
	default:
		return 0, false
	}
	return address.Register, address.Constant == nil
}
