package exhaustive

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies/internal/states"
)

// A walk goes through the graph of the states that sequences reach, nearest first. So it
// knows the shortest way to each, and misses none that is within the longest length.
type walk struct {
	run    core.Run
	params map[string]core.Value
	graph  states.Graph
	// ended has the states that a trial has ended in, and so has a cost for.
	ended map[core.Hash]bool
}

type node struct {
	state    core.Hash
	sequence []string
}

func walkStates(ctx context.Context, run core.Run, params map[string]core.Value) error {
	w := &walk{run: run, params: params, graph: states.New(), ended: map[core.Hash]bool{}}
	traces, err := w.evaluate(ctx, [][]string{nil})
	if err != nil {
		return err
	}
	level := []node{{state: traces[0][0]}}
	reached := map[core.Hash]bool{traces[0][0]: true}
	for depth := 0; len(level) > 0; depth++ {
		var deeper []node
		for nodes := range slices.Chunk(level, statesAtOnce) {
			if err := w.explore(ctx, nodes); err != nil {
				return err
			}
			for i := 0; i < len(nodes) && depth < run.Space().MaxLength; i++ {
				for _, phase := range run.Space().Phases {
					to := w.graph.Next[states.Step{From: nodes[i].state, Phase: phase.Name}]
					if !reached[to] {
						reached[to] = true
						deeper = append(deeper, node{to, append(slices.Clip(nodes[i].sequence), phase.Name)})
					}
				}
			}
		}
		level = deeper
	}
	return nil
}

// explore learns the cost of some states, and where every phase leads from them.
func (w *walk) explore(ctx context.Context, nodes []node) error {
	// A trace cannot follow a probe whose phases the run has put in another order. A
	// probe of one phase needs only its end.
	singly := map[core.Hash]bool{}
	for {
		var (
			probes [][]string
			probed []node
		)
		for _, n := range nodes {
			if probe, needed := w.probe(n, singly[n.state]); needed {
				probes = append(probes, probe)
				probed = append(probed, n)
			}
		}
		if probes == nil {
			return nil
		}
		before := make([]int, len(probed))
		for i, n := range probed {
			before[i] = len(w.unknown(n))
		}
		traces, err := w.evaluate(ctx, probes)
		if err != nil {
			return err
		}
		for i, n := range probed {
			switch added := probes[i][len(n.sequence):]; {
			case len(added) == 0:
				w.ended[n.state] = true
			case len(added) == 1:
				w.graph.Next[states.Step{From: n.state, Phase: added[0]}] = traces[i].End()
			case len(w.unknown(n)) == before[i]:
				singly[n.state] = true
			}
		}
	}
}

// unknown returns the phases for which it is not yet known where they lead from a state.
func (w *walk) unknown(n node) (phases []string) {
	if len(n.sequence) >= w.run.Space().MaxLength {
		return nil
	}
	for _, phase := range w.run.Space().Phases {
		if _, known := w.graph.Next[states.Step{From: n.state, Phase: phase.Name}]; !known {
			phases = append(phases, phase.Name)
		}
	}
	return phases
}

// probe returns the next sequence to try for a state. Most phases are dormant, and one
// trace can show that of many: those least likely to be active go first, up to one that is
// likely to be.
func (w *walk) probe(n node, singly bool) (sequence []string, needed bool) {
	phases, last := w.unknown(n), ""
	if len(phases) == 0 {
		return n.sequence, !w.ended[n.state]
	}
	if len(n.sequence) > 0 {
		last = n.sequence[len(n.sequence)-1]
	}
	chance := func(phase string) float64 { return w.graph.Chance(last, phase) }
	slices.SortStableFunc(phases, func(a, b string) int { return cmp.Compare(chance(a), chance(b)) })
	count := 1
	most := min(len(phases), w.run.Space().MaxLength-len(n.sequence))
	for !singly && count < most && chance(phases[count-1]) < 0.5 {
		count++
	}
	return slices.Concat(n.sequence, phases[:count]), true
}

// evaluate returns the traces. A trial without one is taken to end in a state of its own.
func (w *walk) evaluate(ctx context.Context, sequences [][]string) ([]core.Trace, error) {
	points := make([]core.Point, len(sequences))
	for i, sequence := range sequences {
		points[i] = core.Point{Sequence: sequence, Params: maps.Clone(w.params)}
	}
	trials, err := w.run.Evaluate(ctx, points...)
	traces := make([]core.Trace, len(trials))
	for i, t := range trials {
		w.graph.Learn(t)
		traces[i] = t.Trace
		if len(t.Trace) == 0 {
			traces[i] = core.Trace{t.Point.Hash()}
		}
		w.ended[traces[i].End()] = true
	}
	return traces, err
}
