// Package nsga2 is the genetic algorithm for several objectives of Deb and others, "A Fast and Elitist
// Multiobjective Genetic Algorithm: NSGA-II" (2002), with their crossover and mutation for real numbers.
package nsga2

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/pareto"
	"github.com/attune/attune/strategies/internal/cube"
)

// The paper's chance of a crossover, and its index for the spread of both crossover and mutation.
const crossoverChance, spreadIndex = 0.9, 20

// Strategy holds the options.
type Strategy struct {
	Population int `json:"population" min:"2" max:"10000" doc:"Points in a generation."`
}

// New returns the default options.
func New() *Strategy { return &Strategy{Population: 20} }

// SearchesFronts implements [core.FrontStrategy].
func (*Strategy) SearchesFronts() bool { return true }

// Search implements [core.Strategy]. If the children hold nothing new for long, random points join them.
func (s *Strategy) Search(ctx context.Context, run core.Run) error {
	c := cube.New(run)
	var population []cube.Member
	for {
		var (
			children []cube.Member
			err      error
		)
		if population == nil || c.IsStuck() {
			children, err = c.Begin(ctx, s.Population)
		} else {
			children, err = c.Evaluate(ctx, s.breed(run.Rand(), population))
		}
		if err != nil || children == nil {
			return err
		}
		population = bestFirst(append(population, children...))
		population = population[:min(len(population), s.Population)]
	}
}

// breed takes a population that has its best first, so that the earlier of two wins a tournament.
func (s *Strategy) breed(rng *rand.Rand, population []cube.Member) (children [][]float64) {
	choose := func() []float64 { return population[min(rng.IntN(len(population)), rng.IntN(len(population)))].X }
	for range s.Population {
		child, other := slices.Clone(choose()), choose()
		crosses := rng.Float64() < crossoverChance
		for k := range child {
			if crosses && rng.IntN(2) == 0 {
				child[k] = cross(rng, child[k], other[k])
			}
			if rng.IntN(len(child)) == 0 {
				child[k] += mutation(rng)
			}
			child[k] = min(max(child[k], 0), 1)
		}
		children = append(children, child)
	}
	return children
}

// cross is simulated binary crossover. It returns one of the two children.
func cross(rng *rand.Rand, a, b float64) float64 {
	spread := math.Pow(1-rng.Float64(), 1.0/(spreadIndex+1))
	if rng.IntN(2) == 0 {
		spread = 1 / spread
	}
	return (a+b)/2 + randomSign(rng)*spread*(a-b)/2
}

// mutation is polynomial.
func mutation(rng *rand.Rand) float64 {
	return randomSign(rng) * (1 - math.Pow(rng.Float64(), 1.0/(spreadIndex+1)))
}

func randomSign(rng *rand.Rand) float64 { return float64(2*rng.IntN(2) - 1) }

// bestFirst sorts by front, and within one by the distance from the neighbours. A member with the
// costs of another is in a later front, and failures are in the last.
func bestFirst(members []cube.Member) (sorted []cube.Member) {
	width := 1
	for _, m := range members {
		width = max(width, len(m.Costs))
	}
	costsOf := func(m *cube.Member) []float64 {
		if m.Costs == nil {
			return slices.Repeat([]float64{m.Cost}, width)
		}
		return m.Costs
	}
	var left []*cube.Member
	for i := range members {
		left = append(left, &members[i])
	}
	for len(left) > 0 {
		front := pareto.Front(left, costsOf)
		distances := crowdingDistances(front, costsOf)
		slices.SortStableFunc(front, func(a, b *cube.Member) int { return cmp.Compare(distances[b], distances[a]) })
		for _, m := range front {
			sorted = append(sorted, *m)
		}
		left = slices.DeleteFunc(left, func(m *cube.Member) bool { return slices.Contains(front, m) })
	}
	return sorted
}

// crowdingDistances sums, over the objectives, the gap between each member's neighbours. The ends have +Inf.
func crowdingDistances(front []*cube.Member, costsOf func(*cube.Member) []float64) map[*cube.Member]float64 {
	distances := map[*cube.Member]float64{}
	for k := range costsOf(front[0]) {
		cost := func(m *cube.Member) float64 { return costsOf(m)[k] }
		byCost := func(a, b *cube.Member) int { return cmp.Compare(cost(a), cost(b)) }
		sorted := slices.SortedStableFunc(slices.Values(front), byCost)
		last := len(sorted) - 1
		span := cost(sorted[last]) - cost(sorted[0])
		for i, m := range sorted {
			if i == 0 || i == last {
				distances[m] = math.Inf(1)
			} else if span > 0 {
				distances[m] += (cost(sorted[i+1]) - cost(sorted[i-1])) / span
			}
		}
	}
	return distances
}
