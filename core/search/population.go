package search

import (
	"math"
	"math/rand/v2"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/space"
	"github.com/attune/attune/core/stats"
)

// A Population is the points of one target that random search draws from: all of them, or a random sample.
type Population struct {
	// Costs has each point's, which is +Inf for one that fails. Seconds has the time of its trial.
	Costs, Seconds []float64
	// IsWhole says that these are the true costs of all points.
	IsWhole bool
	// Seen gives the cost that a search might see for a point. It is nil if that is always the true one.
	Seen func(point int, rng *rand.Rand) float64
	// Noise is how far two measurements of a point are apart, where that blurs Costs themselves.
	Noise float64
}

// RecordedPopulations returns that of each target which is searched, or nil unless all have a recording.
// With means, a search sees the recorded metrics and not their repeats.
func RecordedPopulations(config Config, means bool) ([]Population, error) {
	var populations []Population
	for i := range config.Description.Targets {
		target := &config.Description.Targets[i]
		if target.HeldOut {
			continue
		}
		if target.Recording == nil || !config.HasPopulations() {
			return nil, nil
		}
		population, err := recordedPopulation(config, target, means)
		if err != nil {
			return nil, err
		}
		populations = append(populations, population)
	}
	return populations, nil
}

func recordedPopulation(config Config, target *eval.Target, means bool) (Population, error) {
	p := Population{IsWhole: true}
	scorer, err := eval.NewScorer(config.Objective, config.Description, target)
	if err != nil {
		return p, err
	}
	r, err := newReplay(target, scorer)
	if err != nil {
		return p, err
	}
	rows, err := r.validRows()
	if err != nil {
		return p, err
	}
	p.Costs = make([]float64, len(rows))
	p.Seconds = make([]float64, len(rows))
	for i, row := range rows {
		p.Costs[i] = r.costOf(row, nil)
		if r.HasTimes() {
			p.Seconds[i] = r.BuildSeconds[row] + r.RunSeconds[row]
		}
	}
	if r.isNoisy() && !means {
		p.Seen = func(point int, rng *rand.Rand) float64 { return r.costOf(rows[point], rng) }
	}
	return p, nil
}

// validRows returns those that meet the constraints.
func (r *replay) validRows() ([]int, error) {
	isValid := func(int) bool { return true }
	if len(r.def.Constraints) > 0 {
		s, err := space.New(*r.def)
		if err != nil {
			return nil, err
		}
		isValid = func(row int) bool { return s.Check(r.point(row)) == nil }
	}
	var rows []int
	for row := range r.def.Rows {
		if isValid(row) {
			rows = append(rows, row)
		}
	}
	return rows, nil
}

// sampledPopulation pools the trials of random runs on one target.
func sampledPopulation(target *targetState, samples []Sample, isNoisy bool) Population {
	var (
		p            Population
		seen, errors []float64
	)
	// Short sequences are likelier than long ones, and their repeats are what says so.
	isUniform := target.space.MaxLength == 0
	isTaken := map[space.Hash]bool{}
	for _, sample := range samples {
		if isUniform && isTaken[sample.Key] {
			continue
		}
		isTaken[sample.Key] = true
		p.Costs = append(p.Costs, sample.Cost)
		p.Seconds = append(p.Seconds, sample.Seconds)
		seen = append(seen, sample.Seen)
		if difference := math.Abs(sample.Cost - sample.Seen); difference > 0 && !math.IsInf(difference, 0) {
			errors = append(errors, difference)
		}
	}
	size, isExact := target.space.Size()
	p.IsWhole = isUniform && isExact && float64(len(p.Costs)) == size && !isNoisy
	if isNoisy {
		p.Seen = func(point int, _ *rand.Rand) float64 { return seen[point] }
	}
	if len(errors) > 0 {
		p.Noise = stats.Median(errors)
	}
	return p
}
