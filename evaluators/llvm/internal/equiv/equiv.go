// Package equiv looks for an input on which two versions of some IR behave differently. It is a test, and no proof.
//
// The version from before the passes is the reference, and the other is the winner. An [interpreter] executes each.
// They share a [world], from which come their arguments, the memory that they read and the results of their calls.
// A [run] takes both from one [event] to the next, and a [comparer] holds the winner to the reference there. An input
// on which the reference has undefined behaviour does not count. An [explorer] makes the inputs.
//
// docs/internals.md says why the check takes two forms, [Functions] and [Entries].
package equiv

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/llvm/internal/ir"
)

// A Difference is what the winner does otherwise on one input.
type Difference struct {
	// Function is the one that was running, and Instruction the winner's last.
	Function, Instruction string
	// What says how it differs, as a clause that begins with "it" or "when it".
	What string
	// Input lists the values that the run got from outside, in order.
	Input []string
	// InMachineCode says that the winner's IR is right, and the code generator is at fault.
	InMachineCode bool
}

// A Result is that of one function, or of all entry points.
type Result struct {
	// Difference is nil if none was found.
	Difference *Difference
	// NotRun says why some of the code cannot be run, or no input could be compared. It is "" otherwise.
	NotRun string
	// RanMachineCode says that the object's code was compared too.
	RanMachineCode bool
}

// A Check compares two modules.
type Check struct {
	// IsBrief has it spend less on each function, as suits one of many checks of the same code.
	IsBrief bool

	reference, winner *program
	// variants are the reference as a winner, with other addresses.
	variants []*program
	// object is nil unless machine code is compared too.
	object *machineCode
}

// Functions returns a check that runs one function at a time, with its callees answered from outside and any values in
// the module's variables. It suits only a winner that passes on single functions have made.
func Functions(reference, winner *ir.Module) *Check { return newCheck(reference, winner, &setup{}) }

// Entries returns a check that runs the modules from their entry points, and so suits any passes.
func Entries(reference, winner *ir.Module) *Check {
	s := &setup{isWhole: true, hasConstructors: constructors(reference) != nil}
	s.hasOwnLibrary = slices.ContainsFunc(reference.Functions(), func(f *ir.Function) bool {
		return models[f.Name] != nil && computed[f.Name] == nil
	})
	return newCheck(reference, winner, s)
}

func newCheck(reference, winner *ir.Module, s *setup) *Check {
	const variants = 3
	s.shared.addresses = map[string]uint64{}
	s.starts = findStarts(reference)
	c := &Check{reference: newProgram(reference, s, true, 0), winner: newProgram(winner, s, false, 0)}
	for i := range variants {
		c.variants = append(c.variants, newProgram(reference, s, false, 1+i))
	}
	return c
}

// The work for some code follows from its instructions.
const (
	workPerInstruction  = 6000
	leastWork, mostWork = 600_000, 12_000_000
	// The entry points get a part of what their functions would, since most of those are also run alone.
	entryWorkPerLine, mostEntryWork = 800, 150_000_000
	// The check of a function ends when so many runs in a row have covered nothing new.
	leastPatience, patiencePerBlock = 120, 12
	briefDivisor                    = 6
)

// Function compares the two versions of one that both modules define.
func (c *Check) Function(name string) Result {
	before, after := c.reference.module.Definition(name), c.winner.module.Definition(name)
	if d := compareSignatures(before, after); d != nil {
		return Result{Difference: d}
	}
	body, err := before.Body()
	if err != nil {
		return Result{NotRun: "the check cannot read " + err.Error()}
	}
	colours := &palette{}
	colours.add(body)
	e := c.newExplorer([]*ir.Function{before}, colours)
	work := min(mostWork, max(leastWork, workPerInstruction*body.Instructions))
	patience := leastPatience + patiencePerBlock*len(body.Blocks)
	if c.IsBrief {
		work, patience = work/briefDivisor, patience/briefDivisor
	}
	result := e.result(e.explore(work, patience))
	if c.object != nil && result.Difference == nil {
		result.Difference, result.RanMachineCode = c.replay(e)
	}
	if result.Difference != nil {
		result.Difference.Function = name // A callee that is run with it is checked by itself too.
	}
	return result
}

// All compares the modules from their entry points: the functions that they export, or whose addresses the winner takes.
func (c *Check) All() Result {
	isTaken := addressesTaken(c.winner.module)
	var entries []*ir.Function
	colours := &palette{}
	lines := 0
	for _, before := range c.reference.module.Functions() {
		g := c.winner.module.Lookup(before.Name)
		isKept := g != nil && g.Function != nil && g.Function.IsDefined()
		if !isKept && !before.IsDiscardable() {
			return Result{Difference: &Difference{Function: before.Name, What: "it is no longer there"}}
		}
		if isKept {
			lines += strings.Count(g.Function.Text(), "\n")
		}
		isEntry := !before.IsLocal() || isTaken[before.Name]
		if !isKept || !isEntry || slices.Contains(constructors(c.reference.module), before) {
			continue
		}
		if d := compareSignatures(before, g.Function); d != nil {
			return Result{Difference: d}
		}
		entries = append(entries, before)
		if body, err := before.Body(); err == nil {
			colours.add(body)
		}
	}
	if entries == nil {
		return Result{NotRun: "there is no entry point"}
	}
	e := c.newExplorer(entries, colours)
	return e.result(e.explore(min(mostEntryWork, max(leastWork, entryWorkPerLine*lines)), leastPatience+20*len(entries)+lines/10))
}

// addressesTaken names the functions that a module may hand to code outside. No pass has assumed anything of their callers.
func addressesTaken(module *ir.Module) map[string]bool {
	isTaken := map[string]bool{}
	var note func(c *ir.Constant)
	note = func(c *ir.Constant) {
		if c == nil {
			return
		}
		if c.Form == ir.Address {
			isTaken[c.Global.Name] = true
		}
		for _, element := range c.Elements {
			note(element)
		}
	}
	for _, g := range module.Globals {
		note(g.Value)
	}
	for _, f := range module.Functions() {
		body, err := f.Body()
		if err != nil {
			continue
		}
		for in := range body.All {
			for i, operand := range in.Operands {
				if in.Call == nil || i < len(in.Operands)-1 {
					note(operand.Constant)
				}
			}
		}
	}
	return isTaken
}

// Exercised returns, for each block of one of the winner's functions, whether a run that was compared has entered it.
// It leaves out the blocks that no defined behaviour reaches.
func (c *Check) Exercised(name string) (exercised []bool) {
	source := c.winner.module.Definition(name)
	body, err := source.Body()
	if err != nil {
		return []bool{false}
	}
	f := c.winner.function(source)
	for i, block := range body.Blocks {
		if block.Code[0].Op != ir.Unreachable {
			exercised = append(exercised, f.exercised[i])
		}
	}
	return exercised
}

func compareSignatures(before, after *ir.Function) (d *Difference) {
	isAlike := func(a, b ir.Parameter) bool { return a.Type.Size == b.Type.Size && (a.Flags^b.Flags)&ir.ABI == 0 }
	if before.Convention == after.Convention && isAlike(before.Result, after.Result) &&
		slices.EqualFunc(before.Parameters, after.Parameters, isAlike) {
		return nil
	}
	return &Difference{Function: before.Name, What: "it takes its arguments or gives its result in another way"}
}

func (c *Check) newRun(w *world, other winner, functions []*ir.Function) *run {
	compare := comparer{reference: newInterpreter(c.reference, w), winner: other, world: w, sameConstants: map[[2]uint64]bool{}}
	return &run{comparer: compare, functions: functions, confirm: func() {}}
}

func (c *Check) newExplorer(functions []*ir.Function, colours *palette) *explorer {
	w := newWorld(c.reference.module.Layout, colours)
	e := &explorer{
		winner: newInterpreter(c.winner, w), obstacles: map[string]int{},
		rng: rand.New(rand.NewPCG(hashOfText(functions[0].Name), 0)),
	}
	e.run = c.newRun(w, e.winner, functions)
	e.run.confirm = func() {
		e.run.reference.calculator.tracer.confirm()
		e.winner.calculator.tracer.confirm()
	}
	e.isReal = func(in input) bool { return c.agreesWithItself(w, functions, in) }
	c.reference.forgetRuns()
	c.winner.forgetRuns()
	return e
}

// agreesWithItself reports whether the reference does the same on an input wherever its objects lie, and whatever
// strcmp returns beside the sign. If not, the winner may differ too.
func (c *Check) agreesWithItself(w *world, functions []*ir.Function, in input) bool {
	for _, variant := range c.variants {
		w.rewind()
		if v := c.newRun(w, newInterpreter(variant, w), functions).do(in); v.difference != nil {
			return false
		}
	}
	return true
}

func (e *explorer) result(d *Difference) Result {
	if d != nil {
		return Result{Difference: d}
	}
	if e.compared > 0 || e.unrunnable != "" {
		return Result{NotRun: e.unrunnable}
	}
	commonest := "it depends on its addresses"
	for _, reason := range slices.Sorted(maps.Keys(e.obstacles)) {
		if e.obstacles[reason] > e.obstacles[commonest] {
			commonest = reason
		}
	}
	return Result{NotRun: commonest}
}

// describe returns a line for each of the first variables.
func describe(variables []variable) (lines []string) {
	const most = 60
	for _, v := range variables {
		text := value{bits: v.bits}.String()
		if v.kind == ir.Float {
			text = fmt.Sprint(toFloat(v.bits, v.width))
		}
		switch {
		case len(lines) == most, v.role == asChoice:
		case v.role == asArgument:
			lines = append(lines, fmt.Sprintf("argument %d is %s", v.place+1, text))
		case v.role == asResult:
			lines = append(lines, fmt.Sprintf("call or access %d gives %s", v.place+1, text))
		case v.place>>63 != 0:
			lines = append(lines, fmt.Sprintf("%d bits that a callee wrote at offset %d are %s", v.width, v.place%maxObject, text))
		default:
			lines = append(lines, fmt.Sprintf("%d bits at %#x are %s", v.width, v.place%addressEnd, text))
		}
	}
	return lines
}
