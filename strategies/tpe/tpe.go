// Package tpe is the tree-structured Parzen estimator of Bergstra and others,
// "Algorithms for Hyper-Parameter Optimization", on goptuna.
//
// goptuna v0.9.0 draws numeric parameters from the global random source, so that
// a seed would not repeat a run. Every gene is therefore a category, and the
// first trials are drawn here.
package tpe

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/c-bata/goptuna"
	"github.com/c-bata/goptuna/tpe"

	"github.com/attune/attune/core"
)

// Strategy holds the options.
type Strategy struct {
	Startup int `json:"startup" min:"1" max:"100000" doc:"Random trials before the first model."`
	History int `json:"history" min:"10" max:"100000" doc:"The most trials in the model: the best, and the latest."`
	Length  int `json:"length" min:"0" max:"100000" doc:"The most phases in a sequence; 0 is 1.25 times the start's active phases."`
	Batch   int `json:"batch" min:"1" max:"1000" doc:"Points tried at once."`
}

// New returns the default options.
func New() *Strategy { return &Strategy{Startup: 10, History: 200, Batch: 2} }

// An observation is a point as genes, and its cost.
type observation struct {
	genes []int
	cost  float64
}

// Search implements [core.Strategy].
func (s *Strategy) Search(ctx context.Context, run core.Run) error {
	trials, err := run.Evaluate(ctx, run.Space().Starts...)
	if err != nil {
		return err
	}
	c := newEncoding(run.Space(), trials, s.Length)
	var history []observation
	for {
		for _, t := range trials {
			history = append(history, observation{c.encode(t), t.Cost})
		}
		if len(history) > s.History {
			history = forget(history, s.History)
		}
		var batch []core.Point
		for len(batch) < s.Batch {
			p := run.Space().SampleLength(run.Rand(), c.length)
			if len(history) >= s.Startup {
				genes, err := suggest(run.Rand(), c, history, batch)
				if err != nil {
					return err
				}
				p = c.decode(genes)
			}
			p, ok := untried(run, p, batch)
			if !ok {
				return nil
			}
			batch = append(batch, p)
		}
		trials, err = run.Evaluate(ctx, batch...)
		if err != nil {
			return err
		}
	}
}

// forget drops the oldest observations that are not among the best tenth.
func forget(history []observation, keep int) []observation {
	var costs []float64
	for _, o := range history {
		costs = append(costs, o.cost)
	}
	slices.Sort(costs)
	extra := len(history) - keep
	return slices.DeleteFunc(history, func(o observation) bool {
		drop := extra > 0 && o.cost >= costs[keep/10]
		if drop {
			extra--
		}
		return drop
	})
}

// genesToSample returns the genes that goptuna is to choose, and values for the others.
// It chooses each gene apart and favours what is untried, which would scramble a
// sequence: so all but two places come from one of the best points.
func genesToSample(rng *rand.Rand, c encoding, history []observation) (which, genes []int) {
	ranked := slices.SortedStableFunc(slices.Values(history), func(a, b observation) int {
		return cmp.Compare(a.cost, b.cost)
	})
	digits := len(c.choices) - c.length
	for i := range digits {
		which = append(which, i)
	}
	for _, place := range rng.Perm(c.length)[:min(2, c.length)] {
		which = append(which, digits+place)
	}
	return which, slices.Clone(ranked[rng.IntN(min(3, len(ranked)))].genes)
}

// suggest asks goptuna for genes. goptuna ignores failed trials, so they are
// told as complete at +Inf, and so are the points that are waiting their turn.
func suggest(rng *rand.Rand, c encoding, history []observation, waiting []core.Point) ([]int, error) {
	study, err := goptuna.CreateStudy("attune", goptuna.StudyOptionLogger(nil))
	if err != nil {
		return nil, err
	}
	which, genes := genesToSample(rng, c, history)
	for _, p := range waiting {
		history = append(slices.Clip(history), observation{c.encode(core.Trial{Point: p}), math.Inf(1)})
	}
	for _, o := range history {
		told := goptuna.FrozenTrial{
			State:          goptuna.TrialStateComplete,
			Value:          o.cost,
			InternalParams: make(map[string]float64, len(which)),
		}
		for _, i := range which {
			told.InternalParams[strconv.Itoa(i)] = float64(o.genes[i])
		}
		if _, err := study.Storage.CloneTrial(study.ID, told); err != nil {
			return nil, err
		}
	}
	// With more candidates than choices, goptuna scores them all and draws nothing.
	sampler := tpe.NewSampler(tpe.SamplerOptionNumberOfStartupTrials(0),
		tpe.SamplerOptionNumberOfEICandidates(math.MaxInt))
	for _, i := range which {
		choices := goptuna.CategoricalDistribution{Choices: make([]string, c.choices[i])}
		gene, err := sampler.Sample(study, goptuna.FrozenTrial{}, strconv.Itoa(i), choices)
		if err != nil {
			return nil, err
		}
		genes[i] = int(gene)
	}
	return genes, nil
}

// untried moves a point that is not new by random steps, since goptuna would
// suggest it again and again.
func untried(run core.Run, p core.Point, waiting []core.Point) (core.Point, bool) {
	space, rng := run.Space(), run.Rand()
	for range 20 {
		isSame := func(w core.Point) bool { return w.Hash() == p.Hash() }
		if !run.Tried(p) && !run.Pruned(p) && !slices.ContainsFunc(waiting, isSame) {
			return p, true
		}
		p = space.Mutate(rng, p, 1/float64(max(1, len(p.Sequence)+len(p.Params))))
	}
	return run.Draw()
}
