// Package entry writes the entries that a winners file has for the functions of a source, and finds out which of
// them still apply.
package entry

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/evaluators/llvm/internal/capi"
	"github.com/attune/attune/evaluators/llvm/internal/irtext"
	"github.com/attune/attune/evaluators/llvm/internal/phases"
	"github.com/attune/attune/internal/winners"
)

// Stamps returns those of the IR that a winner starts from. They leave out what nothing uses.
func Stamps(library *capi.Library, ir []byte) (irtext.Stamps, error) {
	m, err := library.Parse(ir)
	if err != nil {
		return irtext.Stamps{}, err
	}
	defer m.Close()
	m.StripDebugInfo()
	if err := m.Normalize("globaldce"); err != nil {
		return irtext.Stamps{}, err
	}
	text, err := irtext.Parse(m.Text())
	if err != nil {
		return irtext.Stamps{}, err
	}
	return text.Stamps(), nil
}

// FlagsStamp returns that of the flags which choose a kind of code. A winner is only for those.
func FlagsStamp(flags []string) string {
	_, level, _ := cflags.Clean(flags) // Any fault is the compiler's to report.
	return winners.Stamp(append(cflags.OfCode(flags), level)...)
}

// dataStamp also covers the other flags on which a build in process depends.
func dataStamp(s winners.Source, stamps irtext.Stamps, flags []string) string {
	texts := append(cflags.OfLLVM(flags), stamps.Data.String(), fmt.Sprint(s.AfterBaseline))
	for _, flag := range flags {
		if s.InProcess && strings.HasPrefix(flag, "-g") && !strings.Contains(flag, "/") {
			texts = append(texts, flag)
		}
	}
	return winners.Stamp(texts...)
}

// A stamp also covers the phases. So no entry applies unchecked to phases that a hand or a merge has changed.
func codeStamp(w winners.Winner, f winners.Function, code core.Hash) string {
	return winners.Stamp(code.String(), fmt.Sprintf("%q %q %q %q %v %v", w.Sequence, f.Phases, f.Decisions, f.Inlines, f.Inlined, w.Params))
}

func contextStamp(w winners.Winner, f winners.Function, middle core.Hash) string {
	return winners.Stamp(middle.String(), fmt.Sprintf("%q %q %v", w.Sequence, f.Phases, w.Params))
}

// Write gives each source of a winner its entries, and moves into them what the winner's point has for one function.
func Write(w *winners.Winner, sources []Tuned) {
	var decisions map[string][]string
	if len(sources) == 1 {
		decisions = takeDecisions(w, sources[0])
	}
	for i, t := range sources {
		s := &w.Sources[i]
		s.Flags = FlagsStamp(t.Flags)
		s.Data = dataStamp(*s, t.First, t.Flags)
		s.Functions = map[string]winners.Function{}
		names := slices.AppendSeq(slices.Collect(maps.Keys(t.First.Functions)), maps.Keys(t.Middle.Functions))
		for _, name := range names {
			f := winners.Function{
				Inlined: slices.Contains(t.Inlined.Functions, name), Inlines: slices.Sorted(slices.Values(t.Inlined.Calls[name])),
				Decisions: decisions[name], Saves: t.Saves[name],
			}
			if middle, remains := t.Middle.Functions[name]; remains {
				f.Phases = w.Parts[name]
				f.Context = contextStamp(*w, f, middle)
			}
			if code, isInSource := t.First.Functions[name]; isInSource {
				f.Code = codeStamp(*w, f, code)
			}
			s.Functions[name] = f
		}
	}
	w.Parts = nil
}

// takeDecisions removes those that come just before inline-as-baseline, and returns them by callee. Their order
// matters only for one callee.
func takeDecisions(w *winners.Winner, t Tuned) map[string][]string {
	byCallee := map[string][]string{}
	for i, name := range w.Sequence {
		if name == phases.InlineAsBaselineName {
			w.Sequence = w.Sequence[i:]
			return byCallee
		}
		decision, isDecision := phases.ParseDecision(name)
		if _, hasEntry := t.First.Functions[decision.Callee]; !isDecision || !hasEntry {
			break
		}
		byCallee[decision.Callee] = append(byCallee[decision.Callee], name)
	}
	return nil
}

// Inlined returns what the baseline inlined when a source was tuned.
func Inlined(s winners.Source) phases.Inlined {
	inlined := phases.Inlined{Calls: map[string][]string{}, ByLinker: s.Link}
	for _, name := range slices.Sorted(maps.Keys(s.Functions)) {
		f := s.Functions[name]
		if f.Inlined {
			inlined.Functions = append(inlined.Functions, name)
		}
		if f.Inlines != nil {
			inlined.Calls[name] = f.Inlines
		}
	}
	return inlined
}

// IsAsTuned reports whether a source has just the functions and the data that its winner was checked on.
func IsAsTuned(w winners.Winner, s winners.Source, stamps irtext.Stamps, flags []string) bool {
	count := 0
	for name, f := range s.Functions {
		if f.Code == "" {
			continue
		}
		if f.Code != codeStamp(w, f, stamps.Functions[name]) {
			return false
		}
		count++
	}
	return count == len(stamps.Functions) && s.Flags == FlagsStamp(flags) && s.Data == dataStamp(s, stamps, flags)
}
