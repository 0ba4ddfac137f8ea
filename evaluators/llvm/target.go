package llvm

import (
	"fmt"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/llvm/internal/phases"
	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
)

// revision is part of every fingerprint. Raise it with any change that gives a point other
// states or code. Raise rulesRevision instead where only the metrics or the guards change:
// stored winners are then judged again, and not lost.
const (
	revision      = 1
	rulesRevision = 4
)

// A target is the sources that one point is applied to: one file or, of a
// [[target]] or when speed is tuned, the whole program.
type target struct {
	name    string
	program *program
	sources []*source
	// cold are the program's sources that keep their baselines, but count in the target's metrics.
	cold []*source
	// others is as in [targetTotal].
	others []*source
	// phases holds those that its points may name.
	phases map[string]*phases.Phase
}

func (e *evaluator) listTargets() {
	for _, p := range e.Programs {
		switch {
		case p.Name != "":
			e.targets = append(e.targets, p.asTarget(p.Name))
		case e.dynamic && len(p.Sources) > 1:
			e.targets = append(e.targets, p.asTarget("program"))
		default:
			for _, s := range p.Sources {
				t := &target{name: s.Name, program: p, sources: []*source{s}}
				if p.Image != nil && slices.Contains(e.setup.Needs, stack) {
					t.others = slices.DeleteFunc(slices.Clone(p.Sources), func(other *source) bool { return other == s })
				}
				e.targets = append(e.targets, t)
			}
		}
	}
}

func (p *program) asTarget(name string) *target {
	t := &target{name: name, program: p}
	for _, s := range p.Sources {
		if s.Cold {
			t.cold = append(t.cold, s)
		} else {
			t.sources = append(t.sources, s)
		}
	}
	return t
}

// allSources returns the cold ones too, in the program's order.
func (t *target) allSources() []*source {
	if t.cold == nil {
		return t.sources
	}
	return t.program.Sources
}

func (e *evaluator) target(name string) (*target, error) {
	if i := slices.IndexFunc(e.targets, func(t *target) bool { return t.name == name }); i >= 0 {
		return e.targets[i], nil
	}
	return nil, fmt.Errorf("there is no target %q", name)
}

func (t *target) fingerprint(tools *toolchain.Toolchain, dynamic bool) core.Hash {
	texts := []string{fmt.Sprint(revision, tools.Identity, dynamic)}
	if check := t.program.Expected; check != nil {
		texts = append(texts, check.Fingerprint.String())
	}
	for _, s := range t.allSources() {
		texts = append(texts, fmt.Sprintf("%q %v %v %v", s.Flags.ForBaseline(), s.Machine, s.IRHash, s.ObjectHash))
	}
	return core.HashOf(texts...)
}

// rules covers what the guards and the phases that follow the baseline depend on, beside the fingerprint.
func (t *target) rules() core.Hash {
	texts := []string{fmt.Sprint(rulesRevision)}
	for _, s := range t.sources {
		texts = append(texts, fmt.Sprint(s.BaselineIRHash, s.Guards.Reentries, s.Guards.Unlinkable, s.Guards.Settled, s.Inlined))
	}
	if image := t.program.Image; image != nil {
		texts = append(texts, image.rules(t))
	}
	return core.HashOf(texts...)
}
