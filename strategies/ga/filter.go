package ga

import (
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies/internal/states"
)

// A phaseFilter steers sequences away from dormant phases, by the evaluator's tables and by what
// this run's own trials have shown.
type phaseFilter struct {
	*Strategy
	run core.Run
	// phases are those that can be drawn, and enables the evaluator's table.
	phases  []string
	enables map[[2]string]bool
	// starts has the first state for each choice of parameters.
	starts map[core.Hash]core.Hash
	graph  states.Graph
}

func newPhaseFilter(s *Strategy, run core.Run) *phaseFilter {
	f := &phaseFilter{
		Strategy: s,
		run:      run,
		enables:  map[[2]string]bool{},
		starts:   map[core.Hash]core.Hash{},
		graph:    states.New(),
	}
	for _, phase := range run.Space().Phases {
		if phase.Part == "" {
			f.phases = append(f.phases, phase.Name)
		}
	}
	for _, pair := range run.Space().Enables {
		f.enables[pair] = true
	}
	return f
}

func (f *phaseFilter) learn(t core.Trial) {
	if len(t.Trace) > 1 {
		f.starts[core.Point{Params: t.Point.Params}.Hash()] = t.Trace[0]
	}
	f.graph.Learn(t)
}

// draw picks one of some phases, to follow another.
func (f *phaseFilter) draw(from []string, last string) string {
	weights := make([]float64, len(from))
	total := 0.0
	for i, phase := range from {
		weights[i] = 1
		if f.Guided {
			weights[i] = f.graph.Chance(last, phase)
		}
		total += weights[i]
	}
	total *= f.run.Rand().Float64()
	for i, weight := range weights {
		total -= weight
		if total < 0 {
			return from[i]
		}
	}
	return from[0]
}

// redrawMutated draws again the phases that a mutation has changed.
func (f *phaseFilter) redrawMutated(before, after core.Point) core.Point {
	if !f.Guided {
		return after
	}
	last := ""
	for i := range after.Sequence {
		if after.Sequence[i] != before.Sequence[i] {
			after.Sequence[i] = f.draw(f.phases, last)
		}
		last = after.Sequence[i]
	}
	return after
}

// repair replaces each phase that is prohibited where it stands, unless all are.
func (f *phaseFilter) repair(p core.Point) core.Point {
	p = p.Clone()
	state, known := f.starts[core.Point{Params: p.Params}.Hash()]
	// spent has the phases that were dormant or have run, and that nothing has enabled since.
	spent, last := map[string]bool{}, ""
	dormant := func(phase string) bool {
		to, tried := f.graph.Next[states.Step{From: state, Phase: phase}]
		return known && tried && to == state
	}
	prohibited := func(phase string) bool {
		return f.ProhibitImpossible && slices.Contains(f.run.Space().Impossible, phase) ||
			f.ProhibitDormant && dormant(phase) ||
			f.ProhibitUnenabled && len(f.enables) > 0 && spent[phase]
	}
	for i, phase := range p.Sequence {
		_, tried := f.graph.Next[states.Step{From: state, Phase: phase}]
		seenActive := known && tried && !dormant(phase)
		if prohibited(phase) && !seenActive {
			if allowed := slices.DeleteFunc(slices.Clone(f.phases), prohibited); len(allowed) > 0 {
				phase = f.draw(allowed, last)
			}
		}
		p.Sequence[i] = phase
		if dormant(phase) {
			continue
		}
		if f.ProhibitUnenabled {
			for _, other := range f.phases {
				enabled := f.enables[[2]string{phase, other}]
				spent[other] = !enabled && (spent[other] || other == phase || dormant(other))
			}
		}
		to, tried := f.graph.Next[states.Step{From: state, Phase: phase}]
		state = to
		known = known && tried
		last = phase
	}
	return p
}
