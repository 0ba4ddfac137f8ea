// Package mlga is the multi-level genetic algorithm of Alkaaby, Alwan and Fanfakh,
// "Finding a Good Global Sequence Using Multi-Level Genetic Algorithm", on eaopt. It
// finds a point for each target, from those one for each group, and from those one
// for all.
package mlga

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/attune/attune/core"
)

// Strategy holds the options.
type Strategy struct {
	Population   int     `json:"population" min:"4" max:"100000" doc:"Individuals in a generation. A level with few trials has fewer, so that it gets five generations."`
	Length       int     `json:"length" min:"1" max:"100000" doc:"Genes in a chromosome, empty ones included. It grows to 1.25 times the longest start."`
	Crossover    float64 `json:"crossover" min:"0" max:"1" doc:"The chance that two parents are crossed."`
	Swap         float64 `json:"swap" min:"0" max:"1" doc:"A gene's chance to be swapped in a crossover."`
	Mutation     float64 `json:"mutation" min:"0" max:"1" doc:"A gene's chance to change."`
	Deviation    float64 `json:"deviation" min:"0" max:"1000" doc:"A level ends when the standard deviation of a generation's costs is below this share of the best."`
	TargetShare  float64 `json:"target_share" min:"0" max:"1" doc:"The share of each target's budget that its own search gets. Its group and the global search halve the rest."`
	Clusters     int     `json:"clusters" min:"1" max:"1000" doc:"The most groups to make of targets that the problem puts in none."`
	SeedBaseline bool    `json:"seed_baseline" doc:"Breed the first generation from the starting points. The paper draws it at random."`
}

// New returns the paper's settings, with the starts as seeds.
func New() *Strategy {
	return &Strategy{
		Population:   100,
		Length:       60,
		Crossover:    0.9,
		Swap:         0.4,
		Mutation:     0.02,
		Deviation:    0.01,
		TargetShare:  0.5,
		Clusters:     3,
		SeedBaseline: true,
	}
}

// Joint implements [core.JointStrategy].
func (*Strategy) Joint() bool { return true }

// Without a budget, the levels are run again and again from their winners: with
// firstRound trials for each target, then growth times as many.
const (
	firstRound = 24
	growth     = 3
)

// A search holds each run's best so far.
type search struct {
	*Strategy
	all     core.Run
	targets []core.Run
	groups  []group
	best    map[core.Run]genome
	length  int
}

type group struct {
	name    string
	run     core.Run
	members []core.Run
}

// Search implements [core.Strategy].
func (s *Strategy) Search(ctx context.Context, run core.Run) error {
	m := &search{Strategy: s, all: run, best: map[core.Run]genome{}, length: s.Length}
	for _, start := range run.Space().Starts {
		if s.SeedBaseline {
			m.length = max(m.length, (5*len(start.Sequence)+3)/4)
		}
	}
	m.length = min(m.length, run.Space().MaxLength)
	for _, name := range run.Targets() {
		target, err := run.Over(name)
		if err != nil {
			return err
		}
		m.targets = append(m.targets, target)
	}
	if run.Remaining() < math.MaxInt32 {
		return m.round(ctx, run.Remaining())
	}
	for trials := firstRound; trials < math.MaxInt32/growth; trials *= growth {
		if err := m.round(ctx, trials); err != nil {
			return err
		}
	}
	return nil
}

// round runs the three levels on so many trials of each target. What a level
// leaves, the next may use.
func (m *search) round(ctx context.Context, trials int) error {
	shareWithAll := func(p core.Point) error { return m.all.Share("", p) }
	if len(m.targets) == 1 {
		return m.searchLevel(ctx, m.all, trials, nil, shareWithAll)
	}
	reserve := m.all.Remaining() - trials
	for _, target := range m.targets {
		if err := m.searchLevel(ctx, target, int(m.TargetShare*float64(trials)), nil, nil); err != nil {
			return err
		}
	}
	if m.groups == nil {
		if err := m.formGroups(ctx, (m.all.Remaining()-reserve)/4); err != nil {
			return err
		}
	}
	var runs []core.Run
	for _, g := range m.groups {
		share := func(p core.Point) error { return g.run.Share(g.name, p) }
		if err := m.searchLevel(ctx, g.run, (g.run.Remaining()-reserve)/2, g.members, share); err != nil {
			return err
		}
		runs = append(runs, g.run)
	}
	return m.searchLevel(ctx, m.all, m.all.Remaining()-reserve, runs, shareWithAll)
}

// searchLevel evolves a run's point from the winners of the runs below it, reduces it,
// and shares each better one as it is found.
func (m *search) searchLevel(
	ctx context.Context, run core.Run, trials int, below []core.Run, share func(core.Point) error,
) error {
	e := &evolution{
		Strategy: m.Strategy,
		run:      run,
		length:   m.length,
		floor:    run.Remaining() - trials,
		share:    share,
		best:     genome{cost: math.Inf(1)},
	}
	e.evaluate = func(points []core.Point) ([]core.Trial, error) { return run.Evaluate(ctx, points...) }
	var seeds []genome
	for _, other := range append([]core.Run{run}, below...) {
		if winner, ok := m.best[other]; ok && run.Space().Check(winner.point()) == nil {
			seeds = append(seeds, winner)
		}
	}
	// Where there is no room for them all, each has the same chance.
	run.Rand().Shuffle(len(seeds), func(i, j int) { seeds[i], seeds[j] = seeds[j], seeds[i] })
	for _, start := range slices.Backward(run.Space().Starts) {
		if m.SeedBaseline && len(start.Sequence) <= m.length {
			seeds = slices.Insert(seeds, 0, genomeOf(start, m.length))
		}
		if m.SeedBaseline && len(start.Parts) > 0 && trials > 0 {
			if _, err := run.Evaluate(ctx, start); err != nil {
				return err
			}
		}
	}
	err := e.search(seeds)
	if !math.IsInf(e.best.cost, 1) {
		m.best[run] = e.best
	}
	// A target that has met its goal ends only its own level.
	if errors.Is(err, core.StopConverged) && len(m.targets) > 1 {
		return nil
	}
	return err
}
