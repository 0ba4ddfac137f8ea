package search

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/attune/attune/core/cache"
	"github.com/attune/attune/core/inputs"
	"github.com/attune/attune/core/search/internal/pipeline"
	"github.com/attune/attune/core/space"
)

// A NamedStrategy is one of those in a comparison.
type NamedStrategy struct {
	Name     string
	Strategy Strategy
	// SeedOffset is added to each of its seeds.
	SeedOffset uint64
	// Identity, if set, covers the strategy's code and options, and lets a store keep its runs. A plugin
	// also has Inputs, in which a host notes the files that it uses.
	Identity space.Hash
	Inputs   *inputs.Log
}

// A Plan says which runs a comparison makes.
type Plan struct {
	Strategies []NamedStrategy
	// Seeds is the number of runs of each, from the configuration's seed on.
	Seeds int
	// Time, if set, is what one run may spend, as [Event.Spent] counts it. Its targets get equal shares.
	Time time.Duration
	// Means lets strategies see the metrics of a recording, and not one of their repeats.
	Means bool
	// Sampling, if it has Runs, gives the comparison its Populations.
	Sampling Sampling
}

// A Sampling is the runs whose trials stand for the whole space. They have the seeds from 1 on.
type Sampling struct {
	NamedStrategy
	Runs, Budget int
	Time         time.Duration
}

// A Comparison is the runs of several strategies on one problem.
type Comparison struct {
	// Curves are by seed, then by strategy.
	Curves []Curve
	// Populations has one for each target that is searched, if the plan has a Sampling.
	Populations []Population
	// RandomCurves has those of the Sampling in their place, unless [Config.HasPopulations].
	RandomCurves []Curve
	// References has, with several objectives, that of each target's hypervolume. They are in the user's directions.
	References [][]float64
	// IsNoisy says that measurements of one point differ, so that each run made its own.
	IsNoisy bool
	// Faults holds, by its name, the error that put a strategy out. It has no curves.
	Faults map[string]error
	// Failures are those of the first run, for when no trial succeeded.
	Failures []FailureGroup
	Counts   cache.Counts
	// Reused counts the Curves that came from the store.
	Reused int
}

// Compare makes the runs of a plan that the store lacks. They share one cache, unless the objective is
// noisy, and no winner is built or stored. The configuration's Strategy and Time are not used. After an
// interrupt, it returns the seeds that every strategy has finished.
func Compare(ctx context.Context, config Config, plan Plan) (*Comparison, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	config.Time = 0
	recorder, err := newRecorder(config)
	if err != nil {
		return nil, err
	}
	defer recorder.Close()
	s, err := newSession(ctx, config, recorder)
	if err != nil {
		return nil, err
	}
	if err := s.beginJournal(true); err != nil {
		return nil, err
	}
	contexts := newContexts(ctx, s.Interrupt)
	defer contexts.abort(nil)

	c, err := makeRuns(contexts, s, plan, s.isTimed())
	if err == nil && c.foundNoise != "" {
		s.notify(c.foundNoise + ", so each run now measures for itself. If the metric is a time, list it in timed.")
		c, err = makeRuns(contexts, s, plan, true)
	}
	if err != nil {
		return nil, err
	}
	if err := recorder.Finish(nil, isClosed(s.Interrupt)); err != nil {
		return nil, err
	}
	return c.result(), context.Cause(contexts.run)
}

func makeRuns(contexts contexts, s *session, plan Plan, isNoisy bool) (*comparer, error) {
	c, err := newComparer(s, plan, isNoisy)
	if err != nil {
		return nil, err
	}
	limit := math.MaxInt
	if s.isTimed() {
		limit = 1 // One strategy's thinking would disturb another's timing.
	}
	missing := c.missingRuns()
	err = s.forEach(contexts, len(missing), limit, func(i int, evaluators *pipeline.EvaluatorGroup) error {
		return c.makeRun(contexts, missing[i], evaluators)
	})
	return c, err
}

// result leaves out the seeds that are not whole, and the strategies that are out.
func (c *comparer) result() *Comparison {
	result := &Comparison{IsNoisy: c.isNoisy, Faults: map[string]error{}, Failures: c.failures}
	result.Counts = c.session.progress.counts
	var finishers []*entrant
	wholeSeeds := c.plan.Seeds
	for _, e := range c.entrants {
		if e.fault != nil {
			result.Faults[e.Name] = e.fault
			continue
		}
		finishers = append(finishers, e)
		if firstMissing := slices.Index(e.runs, nil); firstMissing >= 0 {
			wholeSeeds = min(wholeSeeds, firstMissing)
		}
	}
	curveOf := func(run *ComparedRun) Curve { return run.Curve }
	if objective := c.session.Objective; objective.HasSeveral() {
		references := c.references()
		curveOf = func(run *ComparedRun) Curve { return hypervolumeCurve(run, references) }
		for _, reference := range references {
			result.References = append(result.References, objective.Values(reference))
		}
	}
	sampled := slices.DeleteFunc(slices.Clone(c.sampler.runs), func(run *ComparedRun) bool { return run == nil })
	switch {
	case c.plan.Sampling.Runs == 0:
	case len(sampled) == 0:
		wholeSeeds = 0
	case c.session.HasPopulations():
		result.Populations = c.populations(sampled)
	default:
		for _, run := range sampled {
			result.RandomCurves = append(result.RandomCurves, curveOf(run))
		}
	}
	for i := range wholeSeeds {
		for _, e := range finishers {
			curve := curveOf(e.runs[i])
			curve.Strategy = e.Name
			result.Curves = append(result.Curves, curve)
			if e.runs[i].isReused {
				result.Reused++
				result.Counts.Add(cache.Counts{Proposed: len(curve.Costs), Attempted: len(curve.Costs)})
			}
		}
	}
	return result
}

// HasPopulations reports whether a run's result is that of one trial. What random search would find then follows
// from the costs of single points. That does not hold for a front, or for a race.
func (c Config) HasPopulations() bool { return !c.Objective.HasSeveral() && c.Instances == nil }

// populations takes the sampler's runs.
func (c *comparer) populations(finished []*ComparedRun) []Population {
	var populations []Population
	for t, target := range c.targets {
		var samples []Sample
		for _, run := range finished {
			samples = append(samples, run.Samples[t]...)
		}
		populations = append(populations, sampledPopulation(target, samples, c.isNoisy))
	}
	return populations
}
