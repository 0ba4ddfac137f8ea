package equiv

import (
	"slices"

	"github.com/attune/attune/evaluators/internal/processor"
	"github.com/attune/attune/evaluators/llvm/internal/ir"
)

// A machineCode is the winner's object, ready to run.
type machineCode struct {
	*processor.Loaded
	module *ir.Module
	// hasFloatRegisters says that calls pass floating-point numbers in those.
	hasFloatRegisters bool
	// names has those of the functions at which it stops, by address.
	names map[uint64]string
}

// UseObject has [Check.Function] also run the winner's machine code, on the inputs that it has found for the IR. It
// does nothing if there is no processor for that. The caller must call the result, on the same goroutine.
func (c *Check) UseObject(content []byte, isHardFloat bool) (release func()) {
	module := c.winner.module
	isPrivate := func(f *ir.Function) bool { return f.Linkage == "private" }
	if slices.ContainsFunc(module.Functions(), isPrivate) {
		return func() {} // The object has no symbol for it.
	}
	describe := func(symbol string) (i processor.Import) {
		if g := module.Lookup(symbol); g != nil && g.Function == nil {
			i.Size = max(g.Type.Size, importSize)
		}
		if start := c.winner.starts[symbol]; start != "" {
			i.Within, i.Offset = start, extent
		}
		return i
	}
	own := processor.Span{Start: winnerStart, Size: privateSize}
	outside := processor.Span{Start: freshStart(module.Layout.PointerBits), Size: areas * areaSize}
	loaded, err := processor.Load(content, own, outside, describe)
	if err != nil {
		return func() {}
	}
	o := &machineCode{Loaded: loaded, module: module, hasFloatRegisters: isHardFloat || !loaded.IsARM, names: map[uint64]string{}}
	for name, symbol := range loaded.Symbols {
		g := module.Lookup(name)
		isAnswered := !symbol.IsDefined && describe(name).Size == 0 ||
			g != nil && g.Function != nil && symbol.Size > 0 && !isRunWith("", g.Function)
		if isAnswered {
			o.names[symbol.Address] = name
			o.SetStop(symbol.Address, true)
		}
	}
	o.SetStop(o.Exit, true)
	c.object = o
	return func() { _ = loaded.Close() }
}

// maxReplays bounds the inputs on which one function's machine code runs.
const maxReplays = 60

// replay runs the machine code on an explorer's inputs. It reports whether any could be compared.
func (c *Check) replay(e *explorer) (_ *Difference, ran bool) {
	name, w := e.run.functions[0].Name, e.run.world
	symbol := c.object.Symbols[name]
	if !symbol.IsDefined || symbol.Size == 0 {
		return nil, false
	}
	c.object.SetStop(symbol.Address, false)
	defer c.object.SetStop(symbol.Address, c.object.names[symbol.Address] != "")

	variant := newInterpreter(c.variants[0], w)
	rehearsal := c.newRun(w, variant, e.run.functions)
	real := c.newRun(w, newMachine(c.object, c.reference, w), e.run.functions)
	variant.hidesAccesses, rehearsal.reference.hidesAccesses, real.reference.hidesAccesses = true, true, true
	for i, found := range e.corpus {
		if i*maxReplays/len(e.corpus) == (i+1)*maxReplays/len(e.corpus) {
			continue
		}
		// Machine code cannot ask for memory as it reads it, so a rehearsal finds out what it will need.
		w.reset(found.input)
		v := rehearsal.do(found.input)
		pointsToShared := func(v variable) bool { return isManaged(v.bits) }
		if v.difference != nil || v.compared == 0 || slices.ContainsFunc(w.variables, pointsToShared) {
			continue
		}
		if rehearsal.reference.dependsOnLayout || !c.object.hasMemoryOf(rehearsal.reference.memory) {
			continue
		}
		known := len(w.variables)
		w.rewind()
		w.isSealed = true
		real.mostCompared = v.compared
		v = real.do(found.input)
		w.isSealed = false
		ran = ran || v.compared > 0
		if v.difference != nil && len(w.variables) == known && c.agreesWithItself(w, e.run.functions, found.input) {
			v.difference.Input = describe(w.variables)
			v.difference.InMachineCode = true
			return v.difference, true
		}
	}
	return nil, ran
}

// hasMemoryOf reports whether the processor has all that a run has touched. Only the simulator has every address.
func (o *machineCode) hasMemoryOf(m *memory) bool {
	for s := range m.statics {
		if _, has := o.Symbols[s.global.Name]; s.isShared && !has {
			return false
		}
	}
	return o.IsARM || !m.hasStrayed
}
