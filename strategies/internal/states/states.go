// Package states keeps what a run's own trials have shown of where phases lead.
package states

import "github.com/attune/attune/core"

// A Step is a phase applied to a state.
type Step struct {
	From  core.Hash
	Phase string
}

// A Graph has the steps that are known.
type Graph struct {
	// Next has where each leads.
	Next map[Step]core.Hash
	// seen counts, for a phase that follows an active one, when it was dormant and when active.
	seen map[[2]string]counts
}

type counts struct{ dormant, active float64 }

// New returns a graph that knows nothing.
func New() Graph { return Graph{Next: map[Step]core.Hash{}, seen: map[[2]string]counts{}} }

// Learn adds the steps of a trial's trace.
func (g Graph) Learn(t core.Trial) {
	last := ""
	for i := 0; i+1 < len(t.Trace); i++ {
		step := Step{From: t.Trace[i], Phase: t.Point.Sequence[i]}
		if _, known := g.Next[step]; !known {
			g.Next[step] = t.Trace[i+1]
			g.count(last, step.Phase, t.Trace.Active(i))
		}
		if t.Trace.Active(i) {
			last = step.Phase
		}
	}
}

func (g Graph) count(last, phase string, active bool) {
	pair := [2]string{last, phase}
	seen := g.seen[pair]
	if active {
		seen.active++
	} else {
		seen.dormant++
	}
	g.seen[pair] = seen
}

// Chance estimates how likely a phase is to be active after the last active one.
func (g Graph) Chance(last, phase string) float64 {
	seen := g.seen[[2]string{last, phase}]
	return (seen.active + 0.5) / (seen.dormant + seen.active + 1)
}
