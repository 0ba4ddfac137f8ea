package mlga

import (
	"math/rand/v2"
	"slices"

	oldrand "math/rand"

	"github.com/MaxHalford/eaopt"

	"github.com/attune/attune/core"
)

// emptyShare is the chance that a gene which is drawn is empty.
const emptyShare = 0.3

// A genome has a fixed number of genes. Each is a phase or empty, so its sequence
// has any length, and the genes of relatives stay in line.
type genome struct {
	genes  []string
	params map[string]core.Value
	// cost and trace are those of its trial.
	cost  float64
	trace core.Trace
}

func (g genome) point() core.Point {
	sequence := slices.DeleteFunc(slices.Clone(g.genes), func(gene string) bool { return gene == "" })
	return core.Point{Sequence: sequence, Params: g.params}
}

// active returns the places of the genes that changed the code.
func (g genome) active() (places []int) {
	step := 0
	for i, gene := range g.genes {
		if gene == "" {
			continue
		}
		if g.trace.Active(step) {
			places = append(places, i)
		}
		step++
	}
	return places
}

// genomeOf lays a point out with its empty genes evenly among its phases.
func genomeOf(p core.Point, length int) genome {
	g := genome{genes: make([]string, length), params: p.Params}
	for i, phase := range p.Sequence {
		g.genes[(2*i+1)*length/(2*len(p.Sequence))] = phase
	}
	return g
}

// mutate draws each gene again, and moves each parameter, at their rates.
func (g genome) mutate(space *core.Space, rng *rand.Rand, geneRate, paramRate float64) genome {
	params := space.Mutate(rng, core.Point{Params: g.params}, paramRate).Params
	child := genome{genes: slices.Clone(g.genes), params: params}
	for i := range child.genes {
		if rng.Float64() >= geneRate {
			continue
		}
		child.genes[i] = ""
		if rng.Float64() >= emptyShare {
			child.genes[i] = space.DrawPhase(rng)
		}
	}
	return child
}

// cross is uniform crossover.
func cross(space *core.Space, rng *rand.Rand, a, b genome, swap float64) (genome, genome) {
	x := genome{genes: slices.Clone(a.genes)}
	y := genome{genes: slices.Clone(b.genes)}
	for i := range x.genes {
		if rng.Float64() < swap {
			x.genes[i], y.genes[i] = y.genes[i], x.genes[i]
		}
	}
	at := space.Grid.Indices(a.point())
	other := space.Grid.Indices(b.point())
	for k := range at {
		if rng.Float64() < swap {
			at[k], other[k] = other[k], at[k]
		}
	}
	x.params = space.Grid.Point(space.Grid.Nearest(at)).Params
	y.params = space.Grid.Point(space.Grid.Nearest(other)).Params
	return x, y
}

// eaopt would evaluate and change genomes one at a time. The model breeds and
// evaluates a generation as a batch, so these only give it the result.

func (g genome) Evaluate() (float64, error) { return g.cost, nil }
func (g genome) Clone() eaopt.Genome        { return g }
func (genome) Mutate(*oldrand.Rand)         { panic("mlga: genomes change only in evolution.Apply") }
func (genome) Crossover(eaopt.Genome, *oldrand.Rand) {
	panic("mlga: genomes change only in evolution.Apply")
}
