package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/evaluators/llvm/internal/equiv"
	"github.com/attune/attune/evaluators/llvm/internal/ir"
	"github.com/attune/attune/evaluators/llvm/internal/irtext"
	"github.com/attune/attune/evaluators/llvm/internal/phases"
	"github.com/attune/attune/evaluators/llvm/internal/recipe"
	"github.com/attune/attune/internal/proc"
)

// A reduction is the least that shows a difference.
type reduction struct {
	Difference
	// before and after are IR, and phases lead from the one to the other.
	before, after string
	phases        []*phases.Phase
}

// Reduce finds the phase that is at fault in a difference, and returns the files of a bug report for a version of LLVM.
func (c *Checker) Reduce(d Difference, stages Stages, version string) (core.Fault, error) {
	o := stages.Recipe
	whole, rest := o.Steps().Split()
	r := reduction{Difference: d, phases: slices.Concat(rest, o.Parts[d.Function])}
	from := stages.Middle
	switch {
	case d.InMachineCode:
		from, r.phases = stages.Last, nil
	case d.IsOfWhole:
		from, r.phases = stages.First, slices.Concat([]*phases.Phase{prologue}, whole, rest)
	}
	var err error
	r.before, err = Text(c.Library, from)
	if err != nil {
		return core.Fault{}, err
	}
	r.after, err = Text(c.Library, stages.Last)
	if err != nil {
		return core.Fault{}, err
	}
	if !d.InMachineCode {
		r = c.toOnePhase(r, cflags.OfLLVM(o.Flags.Own))
	}
	return r.fault(o, version), nil
}

// toOnePhase takes the phases one at a time, first on the function alone. It returns the first that makes a difference
// by itself, or else all.
func (c *Checker) toOnePhase(r reduction, flags []string) reduction {
	starts := []string{r.before}
	if piece := pieceOf(r.before, r.Function); !r.IsOfWhole && piece != "" {
		starts = slices.Insert(starts, 0, piece)
	}
	for _, before := range starts {
		for _, phase := range r.phases {
			after, err := c.applySuspect(before, flags, phase)
			if err != nil {
				break
			}
			function := r.Function
			if phase.WholeOnly {
				function = ""
			}
			// What cannot be compared shows no difference.
			if result, _ := Compare(before, after, function); result.Difference != nil {
				return reduction{Difference{*result.Difference, phase.WholeOnly}, before, after, []*phases.Phase{phase}}
			}
			before = after
		}
	}
	return r
}

// pieceOf returns a module with one function of another, or "".
func pieceOf(text, function string) string {
	module, err := irtext.Parse(text)
	if err != nil {
		return ""
	}
	pieces, rest, err := module.Split()
	if err != nil {
		return ""
	}
	i := slices.IndexFunc(rest.Functions, func(f irtext.Function) bool { return f.Name == function })
	if i < 0 {
		return ""
	}
	return pieces[i]
}

// applySuspect runs a plain pass in a process of its own, since one that makes wrong code may also crash.
func (c *Checker) applySuspect(text string, flags []string, phase *phases.Phase) (string, error) {
	if len(phase.Runs) != 1 || phase.Attribute != nil || phase.Runs[0].Calls != nil {
		return c.apply(text, flags, phase)
	}
	run := phase.Runs[0]
	after, err := c.RunOpt(text, slices.Concat([]string{"-S", "-passes=" + run.Pipeline}, flags, run.Flags)...)
	if err != nil {
		return "", err
	}
	return c.apply(after, nil)
}

// OptAt returns a [Checker.RunOpt] for the program at a path.
func OptAt(ctx context.Context, path string) func(text string, arguments ...string) (string, error) {
	return func(text string, arguments ...string) (string, error) {
		return proc.Command{Args: append([]string{path}, arguments...), Stdin: strings.NewReader(text)}.Output(ctx)
	}
}

// apply runs some phases as opt would.
func (c *Checker) apply(text string, flags []string, sequence ...*phases.Phase) (string, error) {
	m, err := c.Library.Parse([]byte(text))
	if err != nil {
		return "", err
	}
	defer m.Close()
	if err := m.UseOwnMachine(); err != nil {
		return "", err
	}
	for _, phase := range sequence {
		if err := cmp.Or(phase.ApplyAsOpt(m, flags), m.Reload()); err != nil {
			return "", err
		}
	}
	return textOf(m)
}

// Compare takes two modules as [Text] returns them. It runs one function alone or, for "", the entry points.
func Compare(before, after, function string) (equiv.Result, error) {
	first, err := ir.Parse(before)
	if err != nil {
		return equiv.Result{}, err
	}
	second, err := ir.Parse(after)
	if err != nil {
		return equiv.Result{}, err
	}
	if function == "" {
		return equiv.Entries(first, second).All(), nil
	}
	if first.Definition(function) == nil || second.Definition(function) == nil {
		return equiv.Result{}, fmt.Errorf("both must define %s", function)
	}
	return equiv.Functions(first, second).Function(function), nil
}

func (r reduction) culprit() string {
	switch {
	case r.InMachineCode:
		return "the code generator"
	case len(r.phases) == 1:
		return "the phase " + r.phases[0].Name
	}
	return "the sequence"
}

// commands returns those that show the fault with stock tools.
func (r reduction) commands(o recipe.Object) (lines []string) {
	if r.InMachineCode {
		words := slices.Concat([]string{"clang", o.Flags.Search}, o.Flags.OfCode(), []string{"-Xclang", "-disable-llvm-passes"})
		for _, option := range o.Options {
			words = append(words, "-mllvm", option)
		}
		return []string{shellescape.QuoteCommand(append(words, "-S", "before.ll"))}
	}
	input := "before.ll"
	for _, phase := range r.phases {
		for _, run := range phase.Runs {
			words := slices.Concat([]string{"opt", "-S", "-passes=" + run.Pipeline}, cflags.OfLLVM(o.Flags.Own), run.Flags)
			lines = append(lines, shellescape.QuoteCommand(append(words, input, "-o", "after.ll")))
			input = "after.ll"
		}
	}
	return lines
}

func (r reduction) fault(o recipe.Object, version string) core.Fault {
	message := fmt.Sprintf("%s changes what %s does: %s", r.culprit(), r.Function, r.What)
	indented := func(lines ...string) string { return "    " + strings.Join(lines, "\n    ") + "\n" }
	var report strings.Builder
	fmt.Fprintf(&report, "# Wrong code from %s\n\nWith %s:\n\n%s\n", r.culprit(), version, indented(r.commands(o)...))
	fmt.Fprintf(&report, "The function `%s` then behaves differently: %s.\n\n", r.Function, r.What)
	if r.Instruction != "" {
		fmt.Fprintf(&report, "The last instruction that it runs is:\n\n%s\n", indented(r.Instruction))
	}
	if r.Input != nil {
		fmt.Fprintf(&report, "`before.ll` has no undefined behaviour on this input, which shows the difference:\n\n%s\n", indented(r.Input...))
	}
	files := map[string][]byte{"before.ll": []byte(r.before)}
	if !r.InMachineCode {
		files["after.ll"] = []byte(r.after)
		again := []string{"attune", "equiv", "before.ll", "after.ll"}
		if !r.IsOfWhole {
			again = append(again, "--function", r.Function)
		}
		fmt.Fprintf(&report, "To compare the two again:\n\n%s", indented(shellescape.QuoteCommand(again)))
	}
	files["README.md"] = []byte(report.String())
	return core.Fault{Part: r.Function, Message: message, Files: files}
}
