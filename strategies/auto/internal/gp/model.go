package gp

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/attune/attune/core"
)

// A Model predicts scores, which should have a mean near 0 and a variance near 1.
// Its kernel has two terms: the product of the parameters' similarities, for
// what they do together, and their mean, for what each does alone.
type Model struct {
	axes []axis
	// The variances of the kernel's terms, of the noise and of the overall level.
	joint, additive, noise float64
	fitter                 fitter

	// factor holds the rows of the Cholesky factor of the points' covariance, and
	// alpha the covariance's inverse times their scores.
	factor [][]float64
	alpha  []float64
	sum    []float64
}

// level is the variance of the scores' mean, which the trials bias.
const level = 1.0

// New returns a model that knows nothing.
func New(space *core.Space) *Model {
	m := &Model{axes: newAxes(space)}
	m.fitter = newFitter(m.axes, len(space.Params))
	m.forget()
	m.adopt()
	return m
}

func (m *Model) forget() {
	for k := range m.axes {
		m.axes[k].memo = memo{values: map[int]*value{}}
	}
	m.factor = nil
}

// covariances returns those of the first n points with one whose value on each
// axis is given.
func (m *Model) covariances(n int, on func(*axis) *value) []float64 {
	product := make([]float64, n, n+8)
	sum := append(m.sum[:0], make([]float64, n)...)
	for k := range m.axes {
		column := m.axes[k].column(on(&m.axes[k]))[:n]
		if k == 0 {
			copy(product, column)
		} else {
			for j, s := range column {
				product[j] *= s
			}
		}
		floats.Add(sum, column)
	}
	share := m.additive / float64(len(m.axes))
	for j, s := range sum {
		product[j] = level + m.joint*product[j] + share*s
	}
	m.sum = sum
	return product
}

func (m *Model) variance() float64 { return level + m.joint + m.additive }

// whiten solves factor·x = v in place.
func (m *Model) whiten(v []float64) []float64 {
	for i := range v {
		row := m.factor[i]
		v[i] = (v[i] - floats.Dot(row[:i], v[:i])) / row[i]
	}
	return v
}

// Observe sets the points and their scores. The points must begin with those of
// the last call, or of the last Fit.
func (m *Model) Observe(points [][]int, scores []float64) {
	for k := range m.axes {
		for _, at := range points[len(m.axes[k].slots):] {
			m.axes[k].add(at)
		}
	}
	for i := len(m.factor); i < len(points); i++ {
		row := m.covariances(i+1, func(a *axis) *value { return a.seen[a.slots[i]] })
		known := m.whiten(row[:i])
		row[i] = math.Sqrt(max(m.variance()+m.noise-floats.Dot(known, known), m.noise))
		m.factor = append(m.factor, row)
	}
	m.alpha = m.whiten(append(m.alpha[:0], scores...))
	for i := len(points) - 1; i >= 0; i-- {
		m.alpha[i] /= m.factor[i][i]
		floats.AddScaled(m.alpha[:i], -m.alpha[i], m.factor[i][:i])
	}
}

// A Belief is what the model expects of one combination.
type Belief struct {
	At             []int
	Mean, Variance float64
	values         []*value
	// whitened holds its covariances with the points, whitened once it is exact.
	whitened []float64
}

// Guess is quick: its mean is exact, and its variance an upper bound, from the
// nearest point alone.
func (m *Model) Guess(at []int) *Belief {
	values := make([]*value, 0, len(m.axes))
	k := m.covariances(len(m.alpha), func(a *axis) *value {
		values = append(values, a.value(at))
		return values[len(values)-1]
	})
	nearest := floats.Max(k)
	return &Belief{
		At:       at,
		Mean:     floats.Dot(k, m.alpha),
		Variance: m.variance() - nearest*nearest/(m.variance()+m.noise),
		values:   values,
		whitened: k,
	}
}

// Refine makes the variance of a guess exact.
func (m *Model) Refine(b *Belief) {
	m.whiten(b.whitened)
	b.Variance = max(0, m.variance()-floats.Dot(b.whitened, b.whitened))
}

// Suppose narrows a refined belief as a trial of chosen would, if it came out as
// expected. That keeps the points of a batch apart.
func (m *Model) Suppose(chosen, b *Belief) {
	product, sum := 1.0, 0.0
	for k := range m.axes {
		s := m.axes[k].similarity(&b.values[k].traits, &chosen.values[k].traits)
		product *= s
		sum += s
	}
	covariance := level + m.joint*product + m.additive*sum/float64(len(m.axes))
	shared := (covariance - floats.Dot(b.whitened, chosen.whitened)) / math.Sqrt(chosen.Variance+m.noise)
	b.whitened = append(b.whitened, shared)
	b.Variance = max(0, b.Variance-shared*shared)
}

// Improvement returns how far below best the score is expected to fall.
func (b *Belief) Improvement(best float64) float64 {
	deviation := math.Sqrt(b.Variance) + 1e-9
	z := (best - b.Mean) / deviation
	return deviation * (z*math.Erfc(-z/math.Sqrt2)/2 + math.Exp(-z*z/2)/math.Sqrt(2*math.Pi))
}
