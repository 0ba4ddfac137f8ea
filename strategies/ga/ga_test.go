package ga

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/toy"
)

type bareRun struct {
	core.Run
	space *core.Space
	rng   *rand.Rand
}

func (r bareRun) Space() *core.Space   { return r.space }
func (bareRun) Tried(core.Point) bool  { return false }
func (bareRun) Pruned(core.Point) bool { return false }
func (r bareRun) Rand() *rand.Rand     { return r.rng }

// Every gene of individual i is "i", and a mutation gives "new", so each gene of
// the next generation shows where it came from.
func TestBreedingIsThePapers(t *testing.T) {
	const length, rounds = 40, 300
	space, err := core.NewSpace(core.SpaceDef{Phases: []core.Phase{{Name: "new"}}, MaxLength: length})
	if err != nil {
		t.Fatal(err)
	}
	run := bareRun{space: space, rng: rand.New(rand.NewPCG(1, 1))}
	m := &model{Strategy: New(), length: length, run: run, filter: newPhaseFilter(New(), run)}
	ranked, rank := make([]core.Point, 20), map[string]int{}
	for i := range ranked {
		ranked[i].Sequence, rank[fmt.Sprint(i)] = slices.Repeat([]string{fmt.Sprint(i)}, length), i
	}
	var genes, mutated [2]float64
	children := make([]int, len(ranked))
	for range rounds {
		replaced := 0
		for i, p := range m.breed(ranked) {
			if slices.Contains(p.Sequence, fmt.Sprint(i)) {
				genes[i/10] += length * float64(min(i, 1))
				mutated[i/10] += float64(len(slices.DeleteFunc(slices.Clone(p.Sequence), func(gene string) bool { return gene != "new" })))
				if i == 0 && p.Hash() != ranked[0].Hash() {
					t.Fatal("the best was changed")
				}
				continue
			}
			replaced++
			children[i]++
			// A child that repeats another gives way to a random individual.
			halves := slices.Compact(slices.Clone(p.Sequence))
			if halves[0] != "new" && (len(halves) != 2 || p.Sequence[length/2-1] == p.Sequence[length/2] || rank[halves[0]] >= 10 || rank[halves[1]] >= 10) {
				t.Fatalf("%v is not two halves from the better half", p.Sequence)
			}
		}
		if replaced != 4 {
			t.Fatalf("%d were replaced", replaced)
		}
	}
	if children[19] != rounds || slices.Max(children[:10]) > 0 || slices.Min(children[10:]) == 0 {
		t.Errorf("replacements by rank: %v", children)
	}
	if upper, lower := mutated[0]/genes[0], mutated[1]/genes[1]; math.Abs(upper-0.05) > 0.004 || math.Abs(lower-0.10) > 0.006 {
		t.Errorf("the mutation rates are %.3f and %.3f", upper, lower)
	}
}

func TestGenerationsAndLength(t *testing.T) {
	strategy := New()
	strategy.Generations = 5
	result, trials := toy.Tune(t, new(toy.Compiler).Config(strategy, 0, 1))
	// Each target proposes the baseline's sequence, of whose phases 6 are active.
	if result.Counts.Proposed != 2*(1+5*20) || result.Targets[0].Stop != core.StopConverged || len(trials["one"][1].Point.Sequence) != 8 {
		t.Errorf("got %+v, the stop %s and %v", result.Counts, result.Targets[0].Stop, trials["one"][1].Point)
	}
}

func TestStaleGenerationsEndTheSearch(t *testing.T) {
	proposed := func(stale int) int {
		strategy := New()
		strategy.Generations, strategy.Stale = 100, stale
		result, _ := toy.Tune(t, new(toy.Compiler).Config(strategy, 0, 1))
		return result.Counts.Proposed
	}
	if soon, later, never := proposed(2), proposed(10), proposed(0); soon >= later || later >= never {
		t.Errorf("got %d, %d and %d proposals", soon, later, never)
	}
}

func TestEachProhibitionAloneReplacesItsPhase(t *testing.T) {
	space, err := core.NewSpace(core.SpaceDef{Phases: []core.Phase{{Name: "a"}, {Name: "b"}, {Name: "c"}}, MaxLength: 2, Impossible: []string{"c"}, Enables: [][2]string{{"b", "a"}}})
	if err != nil {
		t.Fatal(err)
	}
	start := core.HashOf("start")
	for i, strategy := range []*Strategy{{ProhibitImpossible: true}, {ProhibitDormant: true}, {ProhibitUnenabled: true}} {
		a := newPhaseFilter(strategy, bareRun{space: space, rng: rand.New(rand.NewPCG(1, 1))})
		a.learn(core.Trial{Point: core.Point{Sequence: []string{"b"}}, Trace: core.Trace{start, start}})
		for j, sequence := range [][]string{{"c"}, {"b"}, {"a", "a"}} {
			if got := a.repair(core.Point{Sequence: sequence}).Sequence; slices.Equal(got, sequence) == (i == j) {
				t.Errorf("%+v makes %v of %v", strategy, got, sequence)
			}
		}
	}
}
