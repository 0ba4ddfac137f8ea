package equiv

import (
	"slices"

	"github.com/attune/attune/evaluators/llvm/internal/ir"
)

// call does a call or an invoke, and returns its event if it has one.
func (m *interpreter) call(in *ir.Instruction) *event {
	site := in.Call
	arguments := make([][]value, len(site.Parameters))
	for i := range arguments {
		parameter := &site.Parameters[i]
		arguments[i] = slices.Clone(m.lanes(in.Operands[i]))
		m.enforce(arguments[i], parameter.Type, &parameter.Attributes)
	}
	c := &call{instruction: in, name: site.Assembly, signature: &site.Signature, arguments: arguments}
	callee := site.Callee
	if callee == nil && site.Assembly == "" {
		callee = m.resolve(c, m.scalar(in.Operands[len(arguments)]))
	}
	if callee != nil {
		c.name = callee.Name
		if callee.Convention != site.Convention {
			undefined("a call has another convention than its callee", value{})
		}
		if m.executes(callee) {
			checkArguments(callee, &site.Signature)
			if callee.Linkage == "available_externally" {
				m.opaque[callee.Name]++ // The other side may call it instead.
			}
			m.push(callee, arguments)
			m.top().forbidden |= site.Forbidden
			return nil
		}
	}
	if isIntrinsic(c.name) && m.intrinsic(c) {
		m.finishCall(in, c.result)
		return nil
	}
	if m.calculator.program.hasOwnLibrary && hasModel(c.name) {
		m.opaque[c.name]++ // A pass may have turned it into a call of the module's own function.
	}
	if e := m.library.call(c); e != nil {
		return e
	}
	m.finishCall(in, c.result)
	return nil
}

// resolve returns the module's function that a pointer leads to. For any other it returns nil, and makes the
// pointer the call's last argument.
func (m *interpreter) resolve(c *call, pointer value) *ir.Function {
	p := m.calculator.program
	address := needDefined(pointer, "it calls through an undefined pointer")
	if g := p.module.Lookup(p.shared.functionAt(address)); g != nil && g.Function != nil {
		c.signature = new(c.signature.With(g.Function))
		return g.Function
	}
	if address == 0 || isManaged(address) {
		undefined("it calls what is no function", pointer)
	}
	c.name = throughPointer
	c.arguments = append(c.arguments, []value{pointer})
	return nil
}

const throughPointer = "through a pointer"

// executes reports whether a callee is run, and not answered from the world. When one function is tested alone, passes
// may drop or move its calls of those that leave some memory alone, and make a loop of its calls of itself.
func (m *interpreter) executes(callee *ir.Function) bool {
	return callee.IsDefined() && (m.tested == nil || isRunWith(m.tested.Name, callee))
}

func isRunWith(tested string, callee *ir.Function) bool {
	isKnown := callee.Linkage == "available_externally" || !callee.IsLocal() && hasModel(callee.Name)
	return callee.Name == tested || !isKnown && callee.Forbidden&(ir.ReadOther|ir.WriteOther) != 0
}

func checkArguments(callee *ir.Function, site *ir.Signature) {
	isAlike := func(a, b ir.Parameter) bool { return a.Type.HasLanesOf(b.Type) }
	count := len(callee.Parameters)
	if len(site.Parameters) < count || !slices.EqualFunc(callee.Parameters, site.Parameters[:count], isAlike) ||
		site.Result.Type.Kind != ir.Void && !isAlike(site.Result, callee.Result) {
		giveUp("it calls a function by another type", value{})
	}
}

// finishCall goes on after one that has returned.
func (m *interpreter) finishCall(in *ir.Instruction, result []value) {
	if in.Call.Flags.Has(ir.NoReturn) {
		undefined("a function that is marked noreturn returns", value{})
	}
	out := m.out(in)
	if len(result) < len(out) {
		giveUp("it calls a function by another type", value{})
	}
	for i, lane := range in.Type.Lanes() {
		out[i] = result[i].resized(int(lane.Bits))
	}
	m.enforce(out, in.Type, &in.Call.Result.Attributes)
	if in.Op == ir.Invoke {
		m.enter(in.Blocks[0])
	}
}

// resume goes on after an event that has not ended the function.
func (m *interpreter) resume(e *event) {
	result := m.answer(e)
	if m.current.Call != nil {
		m.finishCall(m.current, result)
	}
}
