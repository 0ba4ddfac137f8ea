package search

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/space"
	"github.com/attune/attune/core/usage"
)

const (
	// heatSize is the most points that race the leader at once.
	heatSize = 8
	// firstDepth is how many instances are in play at first. One more comes in with each pointsPerInstance points.
	// A small budget begins with fewer, so that it is enough for fewestPoints.
	firstDepth, pointsPerInstance, fewestPoints = 5, 10, 8
	// From firstTest instances on, a point is dropped once its mean is behind the leader's by dropAt standard
	// errors. That is hasty, because a point that is merely as good is of no use. The last heat has time for lastDropAt.
	firstTest          = 3
	dropAt, lastDropAt = 0.5, 2
)

// An instanceRace is the [Run] of a problem with instances. Each new point runs on one instance after
// another, until it is clearly behind the best point so far or has beaten it on all that are in play.
// That is the elitist race of irace (López-Ibáñez and others, 2016), under any strategy.
type instanceRace struct {
	*runBase
	// inner has the instance as a parameter. Its trials are the runs that the budget counts.
	inner      *targetRun
	instances  []space.Value
	runsAll    bool
	firstDepth int

	runners map[space.Hash]*runner
	// raced has them in order. leaders has each that has led and not failed since, the latest last.
	raced, leaders []*runner
	// leads has each change of the lead.
	leads []lead
	// repeats counts the calls in a row that had no new point.
	repeats int
}

// A runner is a point with its costs, by the place of each instance that it has run on.
type runner struct {
	eval.Trial
	costs map[int]float64
}

// A lead began after so many runs.
type lead struct {
	point space.Point
	runs  int
}

func newInstanceRace(inner *targetRun, t *targetState) *instanceRace {
	r := &instanceRace{inner: inner, runsAll: t.instances.RunAll, runners: map[space.Hash]*runner{}}
	r.runBase = newRunBase(t.pointSpace, inner.seed[0], inner.targets, inner.group, math.NaN())
	r.firstDepth = min(firstDepth, max(1, inner.Remaining()/fewestPoints))
	inner.isJoint = true // It then gives the trials of a batch that uses up the budget, as it does for a joint strategy.
	for _, i := range inner.rng.Perm(len(t.instances.Training)) {
		r.instances = append(r.instances, t.instances.Training[i])
	}
	return r
}

// search calls a strategy. If that ends before the budget does, the best points race once more, on all instances.
func (r *instanceRace) search(ctx context.Context, strategy Strategy) error {
	if r.runsAll && r.Remaining() < len(r.instances) {
		const format = "each point then takes %d runs, which is more than the budget; raise that, or let them race"
		return usage.KeyErrorf("instances.race", format, len(r.instances))
	}
	r.runs = r.inner.runs
	r.tried.done = ctx.Done()
	defer r.tried.close()
	// The first start is the baseline, and so leads at first.
	_, err := r.Evaluate(ctx, r.space.Starts[:min(1, len(r.space.Starts))]...)
	if err == nil {
		err = strategy.Search(ctx, r)
	}
	if r.inner.err != nil || err != nil && !isStopError(err) {
		return err
	}
	best := slices.SortedStableFunc(slices.Values(r.raced), byEstimate)
	return r.runHeat(ctx, best[:min(len(best), heatSize)], len(r.instances), lastDropAt)
}

func byEstimate(a, b *runner) int { return cmp.Compare(a.Cost, b.Cost) }

func (r *instanceRace) Remaining() int              { return r.inner.Remaining() }
func (r *instanceRace) Over(...string) (Run, error) { return r, nil }

// Estimate has no answer, since a model would be about one instance.
func (r *instanceRace) Estimate(context.Context, ...space.Point) ([]float64, error) { return nil, nil }

// Evaluate gives each point the leader's cost, plus the mean by which it differed from the leader.
func (r *instanceRace) Evaluate(ctx context.Context, points ...space.Point) ([]eval.Trial, error) {
	var asked, fresh []*runner
	for _, p := range points {
		if err := r.checkProposal(p); err != nil {
			return nil, err
		}
		p = r.space.Normalize(p)
		if r.runners[p.Hash()] == nil {
			r.runners[p.Hash()] = &runner{Trial: eval.Trial{Point: p, Cost: math.Inf(1)}, costs: map[int]float64{}}
			fresh = append(fresh, r.runners[p.Hash()])
		}
		asked = append(asked, r.runners[p.Hash()])
	}
	r.repeats++
	size := heatSize
	if r.runsAll {
		size = max(1, heatSize/len(r.instances)) // An interrupt then loses little.
	}
	for heat := range slices.Chunk(fresh, size) {
		r.repeats = 0
		if err := r.raceNew(ctx, heat); err != nil {
			return nil, err
		}
	}
	if points, _ := r.space.Size(); float64(len(r.raced)) >= points {
		return nil, stopError{StopConverged}
	}
	if r.repeats >= maxRepeats {
		return nil, ErrRepeats
	}
	var trials []eval.Trial
	for _, one := range asked {
		trials = append(trials, one.Trial)
	}
	return trials, cmp.Or(r.inner.err, context.Cause(ctx))
}

func (r *instanceRace) raceNew(ctx context.Context, heat []*runner) error {
	depth, dropAt := r.depth(), dropAt
	if r.runsAll {
		dropAt = math.Inf(1)
	}
	err := r.runHeat(ctx, heat, depth, dropAt)
	for _, one := range heat {
		if len(one.costs) > 0 || one.Failure != nil {
			r.raced = append(r.raced, one)
			err = cmp.Or(err, r.tried.add(one.Point.Hash(), one.Trial))
		} else if err == nil {
			// What is left of the budget would not see it through.
			r.inner.err = cmp.Or(r.inner.err, error(stopError{StopBudget}))
		}
	}
	return cmp.Or(err, r.inner.err)
}

// depth is the number of instances in play.
func (r *instanceRace) depth() int {
	if r.runsAll {
		return len(r.instances)
	}
	return min(len(r.instances), r.firstDepth+len(r.raced)/pointsPerInstance)
}

func (r *instanceRace) leader() *runner {
	if len(r.leaders) == 0 {
		return nil
	}
	return r.leaders[len(r.leaders)-1]
}

// runHeat races some points against the leader, on the first instances in an order of their own.
func (r *instanceRace) runHeat(ctx context.Context, heat []*runner, depth int, dropAt float64) error {
	order := r.inner.rng.Perm(depth)
	waiting, err := r.findLeader(ctx, heat, order)
	if err != nil {
		return err
	}
	leader := r.leader()
	isOut := func(one *runner) bool { return one == leader || one.Failure != nil }
	left := slices.DeleteFunc(slices.Clone(waiting), isOut)
	for done := 0; done < depth && len(left) > 0; {
		next := max(done+1, min(depth, firstTest))
		if math.IsInf(dropAt, 1) {
			next = depth
		}
		left = r.affordable(left, next-done, depth-next)
		if err := r.runOn(ctx, left, order[done:next]); err != nil {
			return err
		}
		done = next
		left = slices.DeleteFunc(left, isOut)
		left = slices.DeleteFunc(left, func(one *runner) bool {
			behind, standardError := one.behind(leader, order[:done])
			one.Cost = leader.Cost + behind
			return behind >= dropAt*standardError
		})
	}
	for _, one := range left {
		if one.Cost < r.leader().Cost {
			r.promote(one)
		}
	}
	return nil
}

// affordable returns the best of some runners, as many as can make their next runs
// while the budget still lets one of them make its further runs too.
func (r *instanceRace) affordable(runners []*runner, next, further int) []*runner {
	count := max(0, r.Remaining()-further) / next
	if count >= len(runners) {
		return runners
	}
	slices.SortStableFunc(runners, byEstimate)
	return runners[:count]
}

// findLeader runs the leader on all instances in play. If it fails, the one before it takes over, and without
// any the first of the heat. It returns those of the heat that are still to race.
func (r *instanceRace) findLeader(ctx context.Context, heat []*runner, instances []int) ([]*runner, error) {
	for r.leader() != nil {
		if err := r.runOn(ctx, []*runner{r.leader()}, instances); err != nil || r.leader().Failure == nil {
			return heat, err
		}
		r.leaders = r.leaders[:len(r.leaders)-1]
		if earlier := r.leader(); earlier != nil {
			r.leads = append(r.leads, lead{earlier.Point, r.inner.tried.count()})
		}
	}
	for i, first := range heat {
		if err := r.runOn(ctx, []*runner{first}, instances); err != nil {
			return nil, err
		}
		if first.Failure == nil {
			first.Cost = first.mean()
			r.promote(first)
			return heat[i+1:], nil
		}
	}
	return nil, nil
}

func (r *instanceRace) promote(one *runner) {
	r.leaders = append(r.leaders, one)
	r.leads = append(r.leads, lead{one.Point, r.inner.tried.count()})
}

// runOn makes the runs of some points on some instances that are still missing. A point fails if any of its runs does.
func (r *instanceRace) runOn(ctx context.Context, runners []*runner, instances []int) error {
	type run struct {
		*runner
		instance int
	}
	var (
		runs   []run
		points []space.Point
	)
	for _, one := range runners {
		for _, i := range instances {
			if _, hasRun := one.costs[i]; hasRun || one.Failure != nil {
				continue
			}
			p := one.Point.With(eval.InstanceParam, r.instances[i])
			// A table may lack the row.
			if err := r.inner.space.Check(p); err != nil {
				one.fail(&eval.Failure{Cause: eval.CauseRun, Message: err.Error()})
				continue
			}
			runs = append(runs, run{one, i})
			points = append(points, p)
		}
	}
	if points == nil {
		return nil
	}
	trials, err := r.inner.Evaluate(ctx, points...)
	for i, t := range trials {
		runs[i].costs[runs[i].instance] = t.Cost
		if t.Failure != nil {
			runs[i].fail(t.Failure)
		}
	}
	return err
}

func (one *runner) fail(failure *eval.Failure) {
	one.Cost = math.Inf(1)
	one.Failure = cmp.Or(one.Failure, failure)
}

// behind returns the mean of its differences from another on some instances, and the standard error of that.
func (one *runner) behind(other *runner, instances []int) (mean, standardError float64) {
	var differences []float64
	for _, i := range instances {
		differences = append(differences, one.costs[i]-other.costs[i])
	}
	mean, deviation := stat.MeanStdDev(differences, nil)
	return mean, stat.StdErr(deviation, float64(len(differences)))
}

// mean is for a runner that has run on all instances in play.
func (one *runner) mean() (mean float64) {
	for i := range len(one.costs) {
		mean += one.costs[i] / float64(len(one.costs))
	}
	return mean
}
