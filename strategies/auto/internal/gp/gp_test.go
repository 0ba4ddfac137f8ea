package gp

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/attune/attune/core"
)

func observed(n int) (m *Model, points [][]int, scores []float64) {
	space, _ := core.NewSpace(core.SpaceDef{Params: []core.Param{
		{Name: "a", Range: &core.Range{Min: 1, Max: 16}}, {Name: "b", Range: &core.Range{Min: 8, Max: 800, Step: 8}},
		{Name: "c", Values: []core.Value{{Name: "x"}, {Name: "y"}, {Name: "z"}}},
	}})
	m = New(space)
	rng := rand.New(rand.NewPCG(1, 2))
	for range n {
		points, scores = append(points, []int{rng.IntN(16), rng.IntN(100), rng.IntN(3)}), append(scores, rng.NormFloat64())
	}
	m.Fit(points, scores, 2)
	return m, points, scores
}

// dense is the textbook's covariance, with nothing remembered.
func dense(m *Model, points [][]int) (*mat.SymDense, *mat.Cholesky) {
	k := mat.NewSymDense(len(points), nil)
	for i, p := range points {
		for j, q := range points {
			product, sum := 1.0, 0.0
			for _, a := range m.axes {
				s := a.similarity(new(a.traits(p)), new(a.traits(q)))
				product, sum = product*s, sum+s
			}
			k.SetSym(i, j, level+m.joint*product+m.additive*sum/float64(len(m.axes)))
		}
	}
	for i := range points {
		k.SetSym(i, i, k.At(i, i)+m.noise)
	}
	var factor mat.Cholesky
	factor.Factorize(k)
	return k, &factor
}

func TestGradientIsThatOfTheLikelihood(t *testing.T) {
	m, points, scores := observed(30)
	y := mat.NewVecDense(len(scores), scores)
	likelihood := func(i int, nudge float64) float64 {
		m.fitter.logs[i] += nudge
		defer func() { m.fitter.logs[i] -= nudge }()
		m.adopt()
		_, factor := dense(m, points)
		var alpha mat.VecDense
		if err := factor.SolveVecTo(&alpha, y); err != nil {
			t.Fatal(err)
		}
		return -(mat.Dot(y, &alpha) + factor.LogDet()) / 2
	}
	for i, got := range m.gradient() {
		if want := (likelihood(i, 1e-5) - likelihood(i, -1e-5)) / 2e-5; math.Abs(got-want) > 1e-3*(1+math.Abs(want)) {
			t.Errorf("slope %d is %v, want %v", i, got, want)
		}
	}
}

func TestSupposingEqualsObserving(t *testing.T) {
	m, points, scores := observed(20)
	chosen, other := m.Guess([]int{3, 50, 1}), m.Guess([]int{4, 47, 1})
	bound := other.Variance
	m.Refine(chosen)
	m.Refine(other)
	exact := other.Variance
	m.Suppose(chosen, other)

	// The last pivot of a Cholesky factor is the variance given all that went before.
	_, factor := dense(m, append(points, chosen.At, other.At))
	pivot := factor.RawU().At(21, 21)
	m.Observe(append(points, chosen.At), append(scores, chosen.Mean))
	after := m.Guess(other.At)
	if want := pivot*pivot - m.noise; math.Abs(other.Variance-want) > 1e-9 || math.Abs(after.Mean-other.Mean) > 1e-9 || bound < exact || exact <= want {
		t.Errorf("variances %v, %v and %v, the last to be %v; means %v and %v", bound, exact, other.Variance, want, other.Mean, after.Mean)
	}
}
