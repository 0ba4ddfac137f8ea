package equiv

import "github.com/attune/attune/evaluators/llvm/internal/ir"

// catchable returns the types that the frames would tell apart if the last call threw, with "" for any other.
// It returns nil if no frame would notice, or if the call must not throw.
func (m *interpreter) catchable() (types []string) {
	for i := len(m.frames) - 1; i >= 0; i-- {
		f := &m.frames[i]
		if f.next == 0 {
			break
		}
		call := f.block.Code[f.next-1]
		if call.Call.Flags.Has(ir.NoUnwind) {
			break
		}
		if call.Op == ir.Invoke {
			types = append(types, "")
			for _, clause := range call.Blocks[1].Code[0].Operands {
				types = append(types, typeCaught(clause))
			}
		}
		if f.source.Flags.Has(ir.NoUnwind) {
			break
		}
	}
	return types
}

// typeCaught returns "" for a clause that catches all.
func typeCaught(clause ir.Operand) string {
	if clause.Constant == nil || clause.Constant.Global == nil {
		return ""
	}
	return clause.Constant.Global.Name
}

func selectorOf(typeName string) value { return value{bits: hashOfText(typeName)>>34 | 1} }

// throw has the last call throw an exception of a type. It returns an event if that leaves the function under test.
func (m *interpreter) throw(typeName string) *event {
	pointer := ir.Attributes{Flags: ir.NonNull}
	w := m.library.world
	exception := w.get(request{
		key: hash(m.keyOfEvent(), hashOfText("exception")), role: asResult, place: m.events,
		kind: ir.Pointer, width: w.layout.PointerBits, promises: &pointer,
	})
	m.events++
	m.thrown[exception.bits] = typeName
	return m.unwind(exception.bits, m.current)
}

// unwind looks for a landing pad, from a call in the top frame on. The call is nil if there is no such frame.
func (m *interpreter) unwind(exception uint64, call *ir.Instruction) *event {
	for ; call != nil; call = m.pop() {
		if call.Call.Flags.Has(ir.NoUnwind) {
			undefined("a function that is marked nounwind throws", value{})
		}
		if call.Op == ir.Invoke && m.land(call.Blocks[1], exception) {
			return nil
		}
	}
	if len(m.frames) > 0 {
		giveUp("a constructor throws", value{})
	}
	return &event{kind: throwEvent, arguments: [][]value{{{bits: exception}}}}
}

// land enters a landing pad if it takes an exception.
func (m *interpreter) land(block *ir.Block, exception uint64) bool {
	pad := block.Code[0]
	selector := value{}
	for _, clause := range pad.Operands {
		if caught := typeCaught(clause); caught == "" || caught == m.thrown[exception] {
			selector = selectorOf(caught)
			break
		}
	}
	if selector.bits == 0 && !pad.Flags.Has(ir.Cleanup) {
		return false
	}
	m.enter(block)
	copy(m.out(pad), []value{{bits: exception}, selector})
	return true
}
