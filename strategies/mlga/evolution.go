package mlga

import (
	"cmp"
	"math"
	oldrand "math/rand"
	"slices"

	"github.com/MaxHalford/eaopt"
	"gonum.org/v1/gonum/stat"

	"github.com/attune/attune/core"
)

const (
	// A searchLevel has a population small enough for so many generations.
	generations = 5
	// reduceShare of a level's trials are kept for reducing its winner.
	reduceShare = 0.15
	// seedRate is the least chance to change, for a parameter of a seed's offspring.
	seedRate = 0.15
)

// An evolution is the search of one level on one run.
type evolution struct {
	*Strategy
	run      core.Run
	evaluate func([]core.Point) ([]core.Trial, error)
	share    func(core.Point) error
	length   int
	// floor is the run's Remaining at which this level must end.
	floor int
	best  genome
	// proposed holds the points that this level has bred.
	proposed map[core.Hash]bool
	// ended says that a generation brought nothing new.
	ended bool
}

// left returns the trials that this level may still make.
func (e *evolution) left() int { return e.run.Remaining() - e.floor }

// search evolves the seeds, and reduces the best genome.
func (e *evolution) search(seeds []genome) error {
	kept := min(e.length, int(reduceShare*float64(e.left())))
	e.proposed = map[core.Hash]bool{}
	e.floor += kept
	if err := e.evolve(seeds); err != nil {
		return err
	}
	e.floor -= kept
	if err := e.reduce(); err != nil {
		return err
	}
	if math.IsInf(e.best.cost, 1) {
		return e.evolve(nil)
	}
	// What reducing did not need goes back to the search.
	if e.left() > 0 && e.left() <= kept {
		return e.evolve([]genome{e.best})
	}
	return nil
}

func (e *evolution) evolve(seeds []genome) error {
	size := max(4, min(e.Population, e.left()/generations))
	first, err := e.score(e.firstGeneration(seeds, size))
	if err != nil || len(first) < 2 {
		return err
	}
	slices.SortStableFunc(first, byCost)
	ga, err := eaopt.GAConfig{
		NPops: 1, PopSize: uint(min(size, len(first))), NGenerations: math.MaxUint, HofSize: 1, Model: e,
		RNG:       oldrand.New(oldrand.NewSource(e.run.Rand().Int64())),
		EarlyStop: func(*eaopt.GA) bool { return e.ended || e.left() <= 0 },
	}.NewGA()
	if err != nil {
		return err
	}
	e.ended = false
	return ga.Minimize(func(*oldrand.Rand) eaopt.Genome {
		next := first[0]
		first = first[1:]
		return next
	})
}

func byCost(a, b genome) int { return cmp.Compare(a.cost, b.cost) }

// firstGeneration holds the seeds, then their offspring or, without any, random genomes.
func (e *evolution) firstGeneration(seeds []genome, size int) []genome {
	space, rng := e.run.Space(), e.run.Rand()
	all := slices.Clone(seeds)
	for _, seed := range seeds {
		e.proposed[seed.point().Hash()] = true
	}
	for i := len(seeds); i < size; i++ {
		g := genome{genes: make([]string, e.length), params: space.Sample(rng).Params}.mutate(space, rng, 1, 0)
		if len(seeds) > 0 {
			g = seeds[i%len(seeds)].mutate(space, rng, 2*e.Mutation, max(seedRate, e.Mutation))
		}
		all = append(all, e.makeNew(g))
	}
	return all
}

// makeNew mutates a genome until its point is new, and at last draws one.
func (e *evolution) makeNew(g genome) genome {
	space := e.run.Space()
	for try := 0; ; try++ {
		p := g.point()
		if !e.proposed[p.Hash()] && !e.run.Tried(p) && !e.run.Pruned(p) {
			break
		}
		if try < 20 {
			rate := 1 / float64(len(g.genes)+len(g.params))
			g = g.mutate(space, e.run.Rand(), rate, rate)
			continue
		}
		if p, ok := e.run.Draw(); ok && len(p.Sequence) <= e.length {
			g = genomeOf(p, e.length)
		}
		break
	}
	e.proposed[g.point().Hash()] = true
	return g
}

// score tries the genomes that the level has trials left for, and returns those.
func (e *evolution) score(genomes []genome) (scored []genome, err error) {
	var points []core.Point
	added := map[core.Hash]bool{}
	for _, g := range genomes {
		p := g.point()
		if !e.run.Tried(p) && !added[p.Hash()] {
			if len(added) >= e.left() {
				continue
			}
			added[p.Hash()] = true
		}
		points = append(points, p)
		scored = append(scored, g)
	}
	if points == nil {
		return nil, nil
	}
	trials, err := e.evaluate(points)
	if err != nil {
		return nil, err
	}
	for i, t := range trials {
		scored[i].cost = t.Cost
		if slices.Equal(t.Point.Sequence, points[i].Sequence) {
			scored[i].trace = t.Trace
		}
	}
	if best := slices.MinFunc(scored, byCost); best.cost < e.best.cost {
		err = e.setBest(best)
	}
	return scored, err
}

func (e *evolution) setBest(g genome) error {
	e.best = g
	if e.share == nil {
		return nil
	}
	return e.share(core.Point{Sequence: g.trace.ActiveOnly(g.point().Sequence), Params: g.params})
}

// Validate implements [eaopt.Model].
func (e *evolution) Validate() error { return nil }

// Apply implements [eaopt.Model]. The best of parents and children live on.
func (e *evolution) Apply(population *eaopt.Population) error {
	space := e.run.Space()
	rng := e.run.Rand()
	before := e.run.Remaining()
	var parents, children []genome
	for _, individual := range population.Individuals {
		parents = append(parents, individual.Genome.(genome))
	}
	// Rank selection: the best of n is drawn n times as often as the worst.
	draw := func() genome {
		n := len(parents)
		return parents[n-1-int((math.Sqrt(float64(8*rng.IntN(n*(n+1)/2)+1))-1)/2)]
	}
	for len(children) < len(parents) {
		a, b := draw(), draw()
		if rng.Float64() < e.Crossover {
			a, b = cross(space, rng, a, b, e.Swap)
		}
		for _, child := range []genome{a, b} {
			children = append(children, e.makeNew(child.mutate(space, rng, e.Mutation, e.Mutation)))
		}
	}
	children, err := e.score(children)
	e.ended = e.run.Remaining() == before || e.converged(children)
	survivors := slices.SortedStableFunc(slices.Values(append(parents, children...)), byCost)
	for i := range population.Individuals {
		population.Individuals[i] = eaopt.NewIndividual(survivors[i], population.RNG)
	}
	return err
}

// converged is the paper's stop rule. A generation that is small, or holds a
// failure, never meets it.
func (e *evolution) converged(generation []genome) bool {
	var costs []float64
	for _, g := range generation {
		costs = append(costs, g.cost)
	}
	return len(costs) >= min(10, e.Population) && stat.StdDev(costs, nil) < e.Deviation*math.Abs(e.best.cost)
}

// reduce empties each active gene of the best whose loss costs nothing, from the last
// to the first, as far as the trials reach. Dormant genes stay, since another target
// may need them.
func (e *evolution) reduce() error {
	for end := e.length; e.left() > 0; {
		places := slices.DeleteFunc(e.best.active(), func(place int) bool { return place >= end })
		if len(places) == 0 {
			return nil
		}
		end = places[len(places)-1]
		shorter := genome{genes: slices.Clone(e.best.genes), params: e.best.params}
		shorter.genes[end] = ""
		scored, err := e.score([]genome{shorter})
		if err == nil && scored[0].cost == e.best.cost {
			err = e.setBest(scored[0])
		}
		if err != nil {
			return err
		}
	}
	return nil
}
