package surrogate

// This file searches for several objectives as ParEGO does (Knowles, 2006): each point is proposed for another
// weighting of them. The model's points stay the same, so a new weighting costs little.

import (
	"math"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/pareto"
)

// sumShare is that of the weighted sum beside the worst weighted cost. It breaks the ties of the latter.
const sumShare = 0.05

// proposeForFront returns up to so many points.
func (s *search) proposeForFront(batch int) (points []core.Point) {
	for range batch {
		s.reweigh()
		for _, p := range s.propose(s.observe(0), 1) {
			s.taken[combinationOf(s.grid.Indices(p))] = true
			points = append(points, p)
		}
	}
	return points
}

// reweigh gives each sample its distance from the best of all objectives, along a random direction.
func (s *search) reweigh() {
	front := pareto.Front(slices.DeleteFunc(slices.Clone(s.samples), sample.hasFailed), sample.allCosts)
	if front == nil {
		return
	}
	ideal := slices.Clone(front[0].costs)
	var frontCosts [][]float64
	for _, x := range front {
		frontCosts = append(frontCosts, x.costs)
		for k, cost := range x.costs {
			ideal[k] = min(ideal[k], cost)
		}
	}
	weights := s.drawWeights()
	for k, worst := range pareto.Reference(frontCosts) {
		weights[k] /= worst - ideal[k]
	}
	for i, x := range s.samples {
		if x.hasFailed() {
			continue
		}
		worst, sum := 0.0, 0.0
		for k, cost := range x.costs {
			worst = max(worst, weights[k]*(cost-ideal[k]))
			sum += weights[k] * (cost - ideal[k])
		}
		s.samples[i].cost = worst + sumShare*sum
	}
}

// drawWeights favours the ends of the front, since those decide how long it is.
func (s *search) drawWeights() []float64 {
	const leastWeight = 0.001
	rng := s.run.Rand()
	weights := make([]float64, s.run.Objectives())
	for k := range weights {
		weights[k] = leastWeight + math.Pow(rng.NormFloat64(), 2)
	}
	return weights
}

// rankByFront gives each sample the number of those that dominate it, which says what the model is to keep.
func (s *search) rankByFront() {
	for i, x := range s.samples {
		if x.hasFailed() {
			continue
		}
		s.samples[i].cost = 0
		for _, other := range s.samples {
			if !other.hasFailed() && pareto.Dominates(other.costs, x.costs) {
				s.samples[i].cost++
			}
		}
	}
}

func (x sample) hasFailed() bool     { return math.IsInf(x.cost, 1) }
func (x sample) allCosts() []float64 { return x.costs }
