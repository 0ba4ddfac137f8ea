// Package mend gives other phases to the functions of a winner that break a guard or fail the built-in check, so
// that one function does not cost all the others their gain.
package mend

import (
	"fmt"
	"maps"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject/guard"
	"github.com/attune/attune/evaluators/llvm/internal/phases"
	"github.com/attune/attune/evaluators/llvm/internal/recipe"
	"github.com/attune/attune/evaluators/llvm/internal/survey"
	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
	"github.com/attune/attune/evaluators/llvm/internal/verify"
)

// A Built is one source of a point.
type Built struct {
	*survey.Code
	Recipe recipe.Object
	Guards *guard.Baseline
	// BaselineIR is the file of that.
	BaselineIR string
}

// A Builder builds the sources of a point.
type Builder func(p core.Point) ([]Built, error)

// A Mender works on one point.
type Mender struct {
	// Fallbacks are the sequences that a function is given in turn, the safest first. Without any, nothing is mended.
	Fallbacks [][]string
	// Checker is nil if there is to be no built-in check.
	Checker *verify.Checker
	// IsCovered says that the user's own check runs the program, so that a function which the built-in one cannot run may stay.
	IsCovered bool
	// Version is LLVM's, for bug reports.
	Version string

	// Point is the one so far. Examination is nil, or what the check has said of it and of those before it.
	Point       core.Point
	Examination *core.Examination
	// given counts the fallbacks that each function has had.
	given map[string]int
}

// Fallbacks returns those for size. After the baseline's passes, the safest is to leave the code as it is.
// Otherwise it is the core of clang's own sequence.
func Fallbacks(machine toolchain.Machine, afterBaseline bool) [][]string {
	tails := phases.SizeTails(machine)[1:]
	if afterBaseline {
		return slices.Insert(tails, 0, nil)
	}
	return tails
}

// Mend changes the point until it keeps the guards and passes the check, and returns its last build. If that cannot
// be done, the failure says why.
func (m *Mender) Mend(build Builder) ([]Built, *core.Failure, error) {
	for {
		built, err := build(m.Point)
		if err != nil {
			return nil, nil, err
		}
		faulty, failure := checkGuards(built)
		if failure == nil && m.Checker != nil {
			faulty, failure, err = m.check(built)
		}
		if err != nil || failure == nil || !m.fallBack(faulty, built) {
			return built, failure, err
		}
	}
}

func checkGuards(built []Built) (faulty []string, failure *core.Failure) {
	for _, b := range built {
		for _, violation := range b.Guards.Check(b.Functions) {
			faulty = append(faulty, violation.Functions...)
			if failure == nil {
				failure = &core.Failure{Cause: core.CauseGuard, Message: violation.Message}
			}
		}
	}
	return faulty, failure
}

// check returns the functions that are to get other phases.
func (m *Mender) check(built []Built) (faulty []string, failure *core.Failure, err error) {
	x := &core.Examination{Unchecked: map[string]string{}}
	if m.Examination != nil {
		x.Faults = m.Examination.Faults
	}
	m.Examination = x
	for _, b := range built {
		stages := verify.Stages{First: b.First, Middle: b.Middle, Last: b.IR, Object: b.Object, Baseline: b.BaselineIR, Recipe: b.Recipe}
		report, err := m.Checker.Check(stages)
		if err != nil {
			return nil, nil, err
		}
		add(x, report)
		for _, d := range report.Differences {
			fault, err := m.Checker.Reduce(d, stages, m.Version)
			if err != nil {
				return nil, nil, err
			}
			if !slices.ContainsFunc(x.Faults, func(known core.Fault) bool { return known.Part == fault.Part }) {
				x.Faults = append(x.Faults, fault)
			}
			failure = &core.Failure{Cause: core.CauseMiscompile, Message: fault.Message}
			if d.IsOfWhole {
				return nil, failure, nil
			}
			faulty = append(faulty, d.Function)
		}
		for _, name := range slices.Sorted(maps.Keys(report.NotRun)) {
			if !m.IsCovered && report.Differences == nil && !m.hasFallback(name, b) {
				faulty = append(faulty, name)
				message := fmt.Sprintf("the built-in check cannot run %s: %s", name, report.NotRun[name])
				failure = &core.Failure{Cause: core.CauseGuard, Message: message}
			}
		}
	}
	return faulty, failure, nil
}

func add(x *core.Examination, report *verify.Report) {
	x.Parts += report.Functions
	x.PartsAsMachineCode += report.InMachineCode
	x.Blocks += report.Blocks
	x.BlocksRun += report.Exercised
	x.BlocksRunInWhole += report.FromEntries
	maps.Copy(x.Unchecked, report.NotRun)
	maps.Copy(x.Unchecked, report.NotReached)
}

// hasFallback reports whether a function has the first one, or has had to move on from that.
func (m *Mender) hasFallback(name string, b Built) bool {
	_, rest := b.Recipe.Steps().Split()
	return m.given[name] > 0 || m.Fallbacks != nil && len(rest) == 0 && slices.Equal(m.Point.Parts[name], m.Fallbacks[0])
}

// fallBack gives some functions their next fallbacks, and reports whether any had one left.
func (m *Mender) fallBack(faulty []string, built []Built) (isChanged bool) {
	if m.given == nil {
		m.given = map[string]int{}
	}
	p := withOwnSequences(m.Point, built)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(faulty))) {
		if m.given[name] < len(m.Fallbacks) {
			p.Parts[name] = m.Fallbacks[m.given[name]]
			m.given[name]++
			isChanged = true
		}
	}
	if isChanged {
		m.Point = p
	}
	return isChanged
}

// withOwnSequences returns a point in which each function has, in its own sequence, the phases that ended the whole's.
func withOwnSequences(p core.Point, built []Built) core.Point {
	end := len(p.Sequence)
	for end > 0 && !built[0].Recipe.Sequence[end-1].WholeOnly {
		end--
	}
	moved := core.Point{Sequence: p.Sequence[:end:end], Params: p.Params, Parts: map[string][]string{}}
	maps.Copy(moved.Parts, p.Parts)
	for _, b := range built {
		for _, f := range b.Definitions {
			if end < len(p.Sequence) {
				moved.Parts[f.Name] = slices.Concat(p.Sequence[end:], p.Parts[f.Name])
			}
		}
	}
	return moved
}
