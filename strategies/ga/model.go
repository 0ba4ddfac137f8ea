package ga

import (
	"cmp"
	oldrand "math/rand"
	"slices"

	"github.com/MaxHalford/eaopt"

	"github.com/attune/attune/core"
)

// A genome is a point whose cost is known. eaopt would evaluate genomes one at
// a time, so the model breeds points and evaluates each generation as a batch.
type genome struct {
	point core.Point
	cost  float64
}

func (g genome) Evaluate() (float64, error) { return g.cost, nil }
func (g genome) Clone() eaopt.Genome        { return g }

// eaopt's own models call these; the paper's needs each individual's rank.
func (genome) Mutate(*oldrand.Rand)                  { panic("ga: genomes change only in model.breed") }
func (genome) Crossover(eaopt.Genome, *oldrand.Rand) { panic("ga: genomes change only in model.breed") }

// A model makes each generation from the one before.
type model struct {
	*Strategy
	run      core.Run
	evaluate func([]core.Point) ([]core.Trial, error)
	length   int
	filter   *phaseFilter
	// stale counts the generations since the best cost last fell.
	stale int
	best  *float64
}

func (m *model) sample() core.Point { return m.run.Space().SampleLength(m.run.Rand(), m.length) }

func (m *model) firstGeneration() ([]genome, error) {
	space := m.run.Space()
	var active []string
	if len(space.Start.Sequence) > 0 && (m.SeedBaseline || m.Length == 0) {
		start, err := m.evaluate([]core.Point{space.Start})
		if err != nil {
			return nil, err
		}
		if m.SeedBaseline {
			m.filter.learn(start[0])
		}
		active = start[0].Trace.ActiveOnly(start[0].Point.Sequence)
	}
	m.length = min(space.MaxLength, cmp.Or(m.Length, (5*len(active)+3)/4, space.MaxLength))
	points := make([]core.Point, m.Population)
	for i := range points {
		points[i] = m.sample()
	}
	for i, start := range space.Starts {
		if m.SeedBaseline && i < len(points) {
			if i == 0 {
				start.Sequence = active
			}
			copy(points[i].Sequence, start.Sequence)
			points[i].Params = start.Params
		}
	}
	for i := range points {
		points[i] = m.filter.repair(points[i])
	}
	return m.score(points)
}

func (m *model) score(points []core.Point) ([]genome, error) {
	trials, err := m.evaluate(points)
	genomes := make([]genome, len(trials))
	m.stale++
	for i, trial := range trials {
		m.filter.learn(trial)
		if m.best == nil || trial.Cost < *m.best {
			m.best = &trial.Cost
			m.stale = 0
		}
		genomes[i] = genome{points[i], trial.Cost}
	}
	return genomes, err
}

// Apply implements [eaopt.Model]. The individuals come sorted, the best first.
func (m *model) Apply(population *eaopt.Population) error {
	ranked := make([]core.Point, len(population.Individuals))
	for i, individual := range population.Individuals {
		ranked[i] = individual.Genome.(genome).point
	}
	genomes, err := m.score(m.breed(ranked))
	for i, g := range genomes {
		population.Individuals[i] = eaopt.NewIndividual(g, population.RNG)
	}
	return err
}

// breed is the paper's step from one generation to the next.
func (m *model) breed(ranked []core.Point) []core.Point {
	space, rng := m.run.Space(), m.run.Rand()
	size, half := len(ranked), len(ranked)/2
	next := slices.Clone(ranked)

	// The worst, and others of the worse half, give way to children of the better half.
	removed := []int{size - 1}
	for _, i := range rng.Perm(size - 1 - half) {
		removed = append(removed, half+i)
	}
	removed = removed[:m.replaced(space)]
	for pair := range slices.Chunk(removed, 2) {
		parents := rng.Perm(half)
		if space.MaxLength == 0 {
			// Runs on parameters last a few generations, and need more pressure: the
			// parents are the best two of four.
			slices.Sort(parents[:min(4, half)])
		}
		for child, i := range pair {
			next[i] = space.Cross(rng, ranked[parents[child]], ranked[parents[1-child]])
		}
	}

	// All but the best and the children mutate.
	for i := 1; i < size; i++ {
		rate := m.MutationLower
		if i < half {
			rate = m.MutationUpper
		}
		if !slices.Contains(removed, i) {
			next[i] = m.filter.redrawMutated(next[i], space.Mutate(rng, next[i], rate))
		}
		next[i] = m.filter.repair(next[i])
	}

	// Without this, the last few points of a small space would never be met.
	if !slices.ContainsFunc(next, func(p core.Point) bool { return !m.run.Tried(p) && !m.run.Pruned(p) }) {
		if p, ok := m.run.Draw(); ok {
			next[size-1] = p
		}
	}

	// A copy of another individual gives way to a random one. Among parameters
	// alone copies are so common that they first get the chance to mutate.
	seen := map[core.Hash]bool{}
	for i, p := range next {
		for try := 0; space.MaxLength == 0 && try < 10 && seen[p.Hash()]; try++ {
			p = space.Mutate(rng, p, 1/float64(len(p.Params)))
		}
		next[i] = p
		if seen[p.Hash()] {
			next[i] = m.filter.repair(m.sample())
		}
		seen[next[i].Hash()] = true
	}
	return next
}
