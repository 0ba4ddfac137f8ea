package ga

import (
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies/internal/states"
)

// advice steers sequences away from dormant phases, by the evaluator's tables and by what
// this run's own trials have shown.
type advice struct {
	*Strategy
	run core.Run
	// phases are those that can be drawn, and enables the evaluator's table.
	phases  []string
	enables map[[2]string]bool
	// starts has the first state for each choice of parameters.
	starts map[core.Hash]core.Hash
	graph  states.Graph
}

func newAdvice(s *Strategy, run core.Run) *advice {
	a := &advice{Strategy: s, run: run, enables: map[[2]string]bool{}, starts: map[core.Hash]core.Hash{}, graph: states.New()}
	for _, phase := range run.Space().Phases {
		if phase.Part == "" {
			a.phases = append(a.phases, phase.Name)
		}
	}
	for _, pair := range run.Space().Enables {
		a.enables[pair] = true
	}
	return a
}

func (a *advice) learn(t core.Trial) {
	if len(t.Trace) > 1 {
		a.starts[core.Point{Params: t.Point.Params}.Hash()] = t.Trace[0]
	}
	a.graph.Learn(t)
}

// draw picks one of some phases, to follow another.
func (a *advice) draw(from []string, last string) string {
	weights, total := make([]float64, len(from)), 0.0
	for i, phase := range from {
		if weights[i] = 1; a.Guided {
			weights[i] = a.graph.Chance(last, phase)
		}
		total += weights[i]
	}
	total *= a.run.Rand().Float64()
	for i, weight := range weights {
		if total -= weight; total < 0 {
			return from[i]
		}
	}
	return from[0]
}

// guide draws again the phases that a mutation has changed.
func (a *advice) guide(before, after core.Point) core.Point {
	for i, last := 0, ""; a.Guided && i < len(after.Sequence); i++ {
		if after.Sequence[i] != before.Sequence[i] {
			after.Sequence[i] = a.draw(a.phases, last)
		}
		last = after.Sequence[i]
	}
	return after
}

// mend replaces each phase that is prohibited where it stands, unless all are.
func (a *advice) mend(p core.Point) core.Point {
	p = p.Clone()
	state, known := a.starts[core.Point{Params: p.Params}.Hash()]
	// spent has the phases that were dormant or have run, and that nothing has enabled since.
	spent, last := map[string]bool{}, ""
	dormant := func(phase string) bool {
		to, tried := a.graph.Next[states.Step{From: state, Phase: phase}]
		return known && tried && to == state
	}
	prohibited := func(phase string) bool {
		return a.ProhibitImpossible && slices.Contains(a.run.Space().Impossible, phase) || a.ProhibitDormant && dormant(phase) ||
			a.ProhibitUnenabled && len(a.enables) > 0 && spent[phase]
	}
	for i, phase := range p.Sequence {
		if _, tried := a.graph.Next[states.Step{From: state, Phase: phase}]; prohibited(phase) && (!known || !tried || dormant(phase)) {
			if allowed := slices.DeleteFunc(slices.Clone(a.phases), prohibited); len(allowed) > 0 {
				phase = a.draw(allowed, last)
			}
		}
		if p.Sequence[i] = phase; dormant(phase) {
			continue
		}
		for i := 0; a.ProhibitUnenabled && i < len(a.phases); i++ {
			other := a.phases[i]
			spent[other] = (spent[other] || other == phase || dormant(other)) && !a.enables[[2]string{phase, other}]
		}
		to, tried := a.graph.Next[states.Step{From: state, Phase: phase}]
		state, known, last = to, known && tried, phase
	}
	return p
}
