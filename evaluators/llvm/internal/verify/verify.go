// Package verify is the built-in check. It takes the stages of one build of a winner, and has package equiv compare them.
package verify

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/llvm/internal/capi"
	"github.com/attune/attune/evaluators/llvm/internal/equiv"
	"github.com/attune/attune/evaluators/llvm/internal/ir"
	"github.com/attune/attune/evaluators/llvm/internal/irtext"
	"github.com/attune/attune/evaluators/llvm/internal/recipe"
)

// Stages are the files of one build.
type Stages struct {
	// First is the IR that the phases start from, Middle that after the last phase on the whole module, and Last
	// what Object is made of.
	First, Middle, Last, Object string
	// Baseline is "", or the IR of the compiler's own object.
	Baseline string
	// Recipe has the phases that lead from one stage to the next.
	Recipe recipe.Object
}

// A Report says what the check has found, and how much of the code it has run.
type Report struct {
	// Functions counts those that differ from the baseline's, and InMachineCode those whose object code has run too.
	Functions, InMachineCode int
	// Blocks counts theirs. Exercised counts those that have run, and FromEntries those that have from an entry point.
	Blocks, Exercised, FromEntries int
	// NotRun says, for each function that passes of its own have changed, why the check could not run it.
	NotRun map[string]string
	// NotReached does so for those that only the phases on the whole module have changed.
	NotReached map[string]string
	// Differences holds one for each function that has any, or else one for the whole module.
	Differences []Difference
}

// A Difference is one between two stages.
type Difference struct {
	equiv.Difference
	// IsOfWhole says that it has come about before the middle stage, or shows only from an entry point.
	IsOfWhole bool
}

// A Checker remembers its results, so that the next build of a source costs only the functions that have changed.
type Checker struct {
	Library *capi.Library
	// RunOpt has the stock opt take some IR with some arguments, and returns what that prints.
	RunOpt func(text string, arguments ...string) (string, error)
	// Wanted is nil, or says which functions to check, given their stamps in the middle stage.
	Wanted func(name string, stamp core.Hash) bool

	known map[core.Hash]result
}

// A result is that of one function.
type result struct {
	equiv.Result
	exercised []bool
}

// A stage is one that has been read.
type stage struct {
	text   string
	module *ir.Module
	stamps irtext.Stamps
}

// Text returns some IR as the check reads it: without debug information, and with all that LLVM knows of the C library.
func Text(library *capi.Library, path string) (string, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	m, err := library.Parse(content)
	if err != nil {
		return "", err
	}
	defer m.Close()
	return textOf(m)
}

func textOf(m *capi.Module) (string, error) {
	m.StripDebugInfo()
	err := m.Normalize("inferattrs")
	return m.Text(), err
}

// Stamps returns those of a file of IR, as [Checker.Wanted] gets them.
func Stamps(library *capi.Library, path string) (irtext.Stamps, error) {
	text, err := Text(library, path)
	if err != nil {
		return irtext.Stamps{}, err
	}
	return stampsOf(text)
}

func stampsOf(text string) (irtext.Stamps, error) {
	pieces, err := irtext.Parse(text)
	if err != nil {
		return irtext.Stamps{}, err
	}
	return pieces.Stamps(), nil
}

func (c *Checker) read(path string) (*stage, error) {
	text, err := Text(c.Library, path)
	if err != nil {
		return nil, err
	}
	return newStage(text)
}

func newStage(text string) (_ *stage, err error) {
	s := &stage{text: text}
	s.module, _ = ir.Parse(text) // Where the check cannot read the module, it runs none of its functions.
	s.stamps, err = stampsOf(text)
	return s, err
}

// Check compares the stages. It runs the entry points only if no single function differs.
func (c *Checker) Check(stages Stages) (*Report, error) {
	middle, err := c.read(stages.Middle)
	if err != nil {
		return nil, err
	}
	last, err := c.read(stages.Last)
	if err != nil {
		return nil, err
	}
	names, others, err := c.changedFunctions(stages, middle, last)
	if err != nil {
		return nil, err
	}
	object, err := os.ReadFile(stages.Object)
	if err != nil {
		return nil, err
	}
	if stages.Recipe.Options == nil {
		others = nil // Their machine code is the baseline's too.
	}
	results := c.checkFunctions(slices.Concat(names, others), middle, last, object, stages.Recipe.Options)

	report := &Report{Functions: len(names), NotRun: map[string]string{}, NotReached: map[string]string{}}
	for _, name := range others {
		if r := results[name]; r.Difference != nil {
			report.Differences = append(report.Differences, Difference{Difference: *r.Difference})
		} else if r.RanMachineCode {
			report.Functions++
			report.InMachineCode++
		}
		delete(results, name)
	}
	for _, name := range names {
		r := results[name]
		if r.Difference != nil {
			report.Differences = append(report.Differences, Difference{Difference: *r.Difference})
		} else if middle.stamps.Functions[name] == last.stamps.Functions[name] {
			report.NotReached[name] = cmp.Or(r.NotRun, "no run from an entry point has reached it")
		} else if r.NotRun != "" {
			report.NotRun[name] = r.NotRun
		}
		if r.RanMachineCode {
			report.InMachineCode++
		}
	}
	if report.Differences != nil || names == nil {
		return report, nil
	}
	first, err := Text(c.Library, stages.First)
	if err != nil {
		return nil, err
	}
	c.checkEntries(first, last, results, report)
	if report.Differences == nil {
		report.Differences, err = c.checkEarlyPasses(first, stages.Recipe)
	}
	return report, err
}

// changedFunctions returns the wanted ones of the last stage whose IR is not as in the baseline, and the others.
func (c *Checker) changedFunctions(stages Stages, middle, last *stage) (changed, others []string, err error) {
	var baseline irtext.Stamps
	if stages.Baseline != "" {
		baseline, err = Stamps(c.Library, stages.Baseline)
		if err != nil {
			return nil, nil, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(last.stamps.Functions)) {
		isWanted := c.Wanted == nil || c.Wanted(name, middle.stamps.Functions[name])
		f := last.function(name)
		isEmitted := f == nil || f.Linkage != "available_externally"
		switch {
		case !isWanted || !isEmitted:
		case last.stamps.Functions[name] == baseline.Functions[name]:
			others = append(others, name)
		default:
			changed = append(changed, name)
		}
	}
	return changed, others, nil
}

// function returns nil unless the stage has been read, and defines it.
func (s *stage) function(name string) *ir.Function {
	if s.module == nil {
		return nil
	}
	return s.module.Definition(name)
}

func (c *Checker) checkFunctions(names []string, middle, last *stage, object []byte, options []string) map[string]result {
	if c.known == nil {
		c.known = map[core.Hash]result{}
	}
	var check *equiv.Check
	if middle.module != nil && last.module != nil {
		check = equiv.Functions(middle.module, last.module)
		defer check.UseObject(object, isHardFloat(last.text))()
	}
	results := map[string]result{}
	for _, name := range names {
		before, after := middle.stamps.Functions[name], last.stamps.Functions[name]
		key := core.HashOf(name, before.String(), after.String(), strings.Join(options, " "))
		r, isKnown := c.known[key]
		switch {
		case isKnown:
		case middle.function(name) == nil || last.function(name) == nil:
			r = result{equiv.Result{NotRun: "the check cannot read its module"}, []bool{false}}
		default:
			r = result{check.Function(name), check.Exercised(name)}
		}
		if before == after {
			// To compare some IR with itself shows nothing, except of its machine code.
			r.exercised = make([]bool, len(r.exercised))
		}
		c.known[key] = r
		results[name] = r
	}
	return results
}

func isHardFloat(text string) bool {
	_, triple, _ := strings.Cut(text, "target triple = ")
	triple, _, _ = strings.Cut(triple, "\n")
	return strings.HasSuffix(triple, `hf"`)
}

// checkEntries also counts the blocks.
func (c *Checker) checkEntries(text string, last *stage, results map[string]result, report *Report) {
	var check *equiv.Check
	if first, err := ir.Parse(text); err == nil && last.module != nil {
		check = equiv.Entries(first, last.module)
		if d := check.All().Difference; d != nil {
			report.Differences = []Difference{{*d, true}}
		}
	}
	for name, r := range results {
		fromEntries := make([]bool, len(r.exercised))
		if check != nil && last.function(name) != nil {
			fromEntries = check.Exercised(name)
		}
		if !slices.Contains(fromEntries, false) {
			delete(report.NotRun, name)
		}
		for i, isExercised := range r.exercised {
			report.Blocks++
			if fromEntries[i] {
				report.FromEntries++
				delete(report.NotReached, name)
			}
			if fromEntries[i] || isExercised {
				report.Exercised++
			}
		}
	}
}
