package gp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A fitter holds the logarithms of the weights: each axis's, then the joint,
// additive and noise variances. It climbs their posterior by the sign of its
// gradient, with a step for each that grows while the sign holds.
type fitter struct {
	logs, priors, steps, last []float64
}

// The usual weights of the ways, and the usual variances. They were chosen on
// measured GPU kernels, where doubling or halving any one changed little.
var (
	usualWeights   = [ways]float64{unequal: 0.1, apart: 0.5, powerOfTwo: 0.1, alignment: 0.1}
	usualVariances = [...]float64{1, 1, 0.03}
)

const (
	// spread is the deviation of each logarithm from the usual one.
	spread = 1.2
	// productShare scales the usual weights for a product of parameters.
	productShare = 0.3
	// A function of real numbers or log scales is expected to have detail in as many ways as scaleDetail
	// in all, and so more on each of few axes. It has fewer quirks, and so only scaleNoise.
	scaleDetail, scaleNoise = 24, 0.003
)

func newFitter(axes []axis, params int) (f fitter) {
	for _, a := range axes {
		// Among many parameters, each is expected to matter less.
		scale := min(1, 7/float64(params))
		if len(a.of) > 1 {
			scale *= productShare
		}
		for way, prior := range usualWeights {
			// Among so many values, quirks of single ones are too many to learn.
			if a.wide() && (way != apart || len(a.of) > 1) {
				prior *= 0.1
			}
			if way == apart && a.isScale() {
				prior *= max(1, scaleDetail/float64(params))
			}
			f.priors = append(f.priors, math.Log(prior*scale))
		}
	}
	for _, prior := range usualVariances {
		f.priors = append(f.priors, math.Log(prior))
	}
	if slices.ContainsFunc(axes, func(a axis) bool { return a.isScale() }) {
		f.priors[len(f.priors)-1] = math.Log(scaleNoise)
	}
	f.logs = append(f.logs, f.priors...)
	f.last = make([]float64, len(f.priors))
	for range f.logs {
		f.steps = append(f.steps, 0.3)
	}
	return f
}

func (m *Model) adopt() {
	logs := m.fitter.logs
	for k := range m.axes {
		m.axes[k].reweigh(logs)
		logs = logs[ways:]
	}
	m.joint = math.Exp(logs[0])
	m.additive = math.Exp(logs[1])
	m.noise = math.Exp(logs[2]) + 1e-6
	m.factor = nil
}

// Fit takes some steps towards the weights that best explain the scores, and
// then observes them.
func (m *Model) Fit(points [][]int, scores []float64, steps int) {
	f := &m.fitter
	m.forget()
	for k := range m.axes {
		m.axes[k].mark(points)
	}
	m.Observe(points, scores)
	for range steps {
		for i, slope := range m.gradient() {
			slope -= (f.logs[i] - f.priors[i]) / (spread * spread)
			if slope*f.last[i] > 0 {
				f.steps[i] = min(f.steps[i]*1.3, 0.7)
			} else if slope*f.last[i] < 0 {
				f.steps[i] = max(f.steps[i]*0.5, 0.08)
			}
			f.last[i] = slope
			if slope != 0 {
				f.logs[i] += math.Copysign(f.steps[i], slope)
			}
		}
		m.adopt()
		m.Observe(points, scores)
	}
}

// gradient is that of the log likelihood, by the fitter's logarithms.
func (m *Model) gradient() []float64 {
	n := len(m.alpha)
	gradient := make([]float64, len(m.fitter.logs))
	variances := gradient[ways*len(m.axes):]
	// Column i of the factor's inverse is zero above its diagonal.
	inverse := make([][]float64, n)
	for i := range inverse {
		column := make([]float64, n)
		column[i] = 1
		for r := i; r < n; r++ {
			column[r] = (column[r] - floats.Dot(m.factor[r][i:r], column[i:r])) / m.factor[r][r]
		}
		inverse[i] = column
	}
	// pulls holds, by axis, the slope by the logarithm of each pair of values' similarity.
	pulls := make([][]float64, len(m.axes))
	for k, a := range m.axes {
		pulls[k] = make([]float64, len(a.seen)*len(a.seen))
	}
	share := m.additive / float64(len(m.axes))
	for i := range n {
		// pull[j] is the slope by the covariance of i and j.
		pull := make([]float64, i+1)
		joint := make([]float64, i+1)
		for j := range pull {
			pull[j] = m.alpha[i]*m.alpha[j] - floats.Dot(inverse[i][i:], inverse[j][i:])
		}
		pull[i] /= 2
		floats.ScaleTo(joint, m.joint, pull)
		for k := range m.axes {
			a := &m.axes[k]
			floats.Mul(joint, a.column(a.seen[a.slots[i]])[:i+1])
		}
		variances[0] += floats.Sum(joint)
		variances[2] += pull[i] * m.noise
		for k := range m.axes {
			a := &m.axes[k]
			column := a.column(a.seen[a.slots[i]])[:i+1]
			row := pulls[k][a.slots[i]*len(a.seen):]
			variances[1] += share * floats.Dot(pull, column)
			for j, slot := range a.slots[:i+1] {
				row[slot] += joint[j] + share*pull[j]*column[j]
			}
		}
	}
	for k, a := range m.axes {
		for pair, pull := range pulls[k] {
			for way, d := range differences(&a.seen[pair/len(a.seen)].traits, &a.seen[pair%len(a.seen)].traits) {
				gradient[ways*k+way] -= pull * d * a.weights[way]
			}
		}
	}
	return gradient
}
