package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/attune/attune/core/usage"
)

// A team is the runs that one call of Search may reach: one for each target, and
// one for each set of them that it has asked for.
type team struct {
	members []Run
	groups  map[string]*group
	share   func(group string, targets []string, p Point) error
}

// runOver ties the runs of single targets together, and returns the run over all.
func runOver(members []Run, share func(string, []string, Point) error) (Run, *team, error) {
	t := &team{members: members, groups: map[string]*group{}, share: share}
	var names []string
	for _, member := range members {
		member.book().team, names = t, append(names, member.Targets()...)
	}
	run, err := t.over(names)
	return run, t, err
}

func (t *team) close() {
	for _, g := range t.groups {
		g.close()
	}
}

func (t *team) over(targets []string) (Run, error) {
	var (
		members    []Run
		all, names []string
	)
	for _, member := range t.members {
		if all = append(all, member.Targets()...); slices.Contains(targets, member.Targets()[0]) {
			members, names = append(members, member), append(names, member.Targets()...)
		}
	}
	if i := slices.IndexFunc(targets, func(name string) bool { return !slices.Contains(all, name) }); i >= 0 {
		return nil, fmt.Errorf("this search has no target %q, and only a joint strategy sees them all%s", targets[i], usage.Suggest(targets[i], all))
	}
	key := strings.Join(names, "\x00")
	switch {
	case len(members) == 0:
		return nil, errors.New("a run needs at least one target")
	case len(members) == 1:
		return members[0], nil
	case t.groups[key] == nil:
		space, err := commonSpace(members)
		if err != nil {
			return nil, err
		}
		seed, _ := members[0].Seed()
		g := &group{ledger: newLedger(space, seed, key, 0, 0), members: members}
		g.targets, g.team, g.halt, g.group = names, t, members[0].book().halt, members[0].Group()
		for _, member := range members {
			g.baseline += relative(member.Baseline(), member.Baseline()) / float64(len(members))
		}
		t.groups[key] = g
	}
	return t.groups[key], nil
}

// relative leaves a cost as it is where there is no baseline to divide by.
func relative(cost, baseline float64) float64 {
	if scale := math.Abs(baseline); scale > 0 {
		return cost / scale
	}
	return cost
}

// A group is the [Run] over several targets. Its trials are theirs too.
type group struct {
	*ledger
	members []Run
}

func (g *group) Remaining() int {
	return slices.MinFunc(g.members, func(a, b Run) int { return cmp.Compare(a.Remaining(), b.Remaining()) }).Remaining()
}

func (g *group) Evaluate(ctx context.Context, points ...Point) (trials []Trial, err error) {
	for _, p := range points {
		if err := g.space.Check(p); err != nil {
			return nil, outside(err)
		}
		trials = append(trials, Trial{Point: g.space.normal(p)})
	}
	// A target whose budget ends does not keep the points from the others.
	for m, member := range g.members {
		own, failure := member.Evaluate(ctx, points...)
		err = cmp.Or(err, failure)
		for i, t := range own {
			trials[i].Cost += relative(t.Cost, member.Baseline()) / float64(len(g.members))
			trials[i].Failure = cmp.Or(trials[i].Failure, t.Failure)
			trials[i].Trace = joinTraces(trials[i], t, m == 0)
		}
	}
	if err != nil {
		return nil, err
	}
	for _, t := range trials {
		if key := t.Point.Hash(); !g.has(key) {
			err = cmp.Or(err, g.enter(key, t))
		}
	}
	return trials, err
}

// joinTraces gives a trace in which a phase is active if it is in either. A
// target that put independent phases in another order leaves no common trace.
func joinTraces(all, one Trial, first bool) Trace {
	if !slices.Equal(all.Point.Sequence, one.Point.Sequence) || !first && len(all.Trace) != len(one.Trace) {
		return nil
	}
	joined := slices.Clone(one.Trace)
	for i := range all.Trace {
		joined[i] = HashOf(all.Trace[i][:], one.Trace[i][:])
	}
	return joined
}

func (g *group) Estimate(ctx context.Context, nodes ...Point) (mean []float64, err error) {
	mean = make([]float64, len(nodes))
	for _, member := range g.members {
		costs, err := member.Estimate(ctx, nodes...)
		if costs == nil || err != nil {
			return nil, err
		}
		for i, cost := range costs {
			mean[i] += relative(cost, member.Baseline()) / float64(len(g.members))
		}
	}
	return mean, nil
}
