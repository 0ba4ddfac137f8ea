package screening

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/attune/attune/core"
)

// An edit gives a part a switch, or takes that away.
type edit struct {
	name string
	isOn bool
}

// A partSearch is a greedy descent in all parts of one kind at once. Each trial has one group of edits for each part,
// and the part's own cost judges that. Only the cost of the whole decides what is kept.
type partSearch struct {
	run  core.Run
	kind core.PartKind
	// best is the best trial of the whole, and here is its point with the edits that have gained since.
	best core.Trial
	here core.Point
	// pending has the groups that each part is still to try.
	pending map[string][][]edit
}

func newPartSearch(run core.Run, kind core.PartKind, from core.Trial) *partSearch {
	return &partSearch{run: run, kind: kind, best: from, here: from.Point, pending: map[string][][]edit{}}
}

// descend makes at most so many rounds, each of here and so many other trials.
func (s *partSearch) descend(ctx context.Context, rounds, width int) error {
	for range rounds {
		var groups []map[string][]edit
		for range width {
			if taken := s.takeGroups(); len(taken) > 0 {
				groups = append(groups, taken)
			}
		}
		if groups == nil {
			break
		}
		if err := s.round(ctx, groups); err != nil {
			return err
		}
	}
	// A second try is without the parts that have spoilt the first.
	for range 2 {
		if s.here.Hash() == s.best.Point.Hash() {
			break
		}
		if err := s.round(ctx, nil); err != nil {
			return err
		}
	}
	return nil
}

// takeGroups returns the next of each part.
func (s *partSearch) takeGroups() map[string][]edit {
	taken := map[string][]edit{}
	for part, queue := range s.pending {
		isMade := func(e edit) bool { return slices.Contains(s.here.Parts[part], e.name) == e.isOn }
		for len(queue) > 0 && taken[part] == nil {
			if group := slices.DeleteFunc(queue[0], isMade); len(group) > 0 {
				taken[part] = group
			}
			queue = queue[1:]
		}
		s.pending[part] = queue
	}
	return taken
}

func (s *partSearch) round(ctx context.Context, groups []map[string][]edit) error {
	points := []core.Point{s.here}
	for _, byPart := range groups {
		points = append(points, s.edited(s.here, byPart))
	}
	trials, err := s.run.Evaluate(ctx, points...)
	if err != nil {
		return err
	}
	var costs []partCosts
	for _, t := range trials {
		costs = append(costs, costsOf(t))
	}
	var spoilers []string
	if trials[0].Cost <= s.best.Cost {
		s.best = trials[0]
	} else {
		spoilers = s.spoilers(costs[0])
	}
	gains := map[string][]edit{}
	for part := range s.pending {
		var tried []outcome
		for i, byPart := range groups {
			if group := byPart[part]; group != nil {
				tried = append(tried, outcome{group, costs[i+1].of(part) - costs[0].of(part)})
			}
		}
		if slices.Contains(spoilers, part) || math.IsInf(costs[0].of(part), 1) {
			for _, o := range tried {
				s.pending[part] = append(s.pending[part], o.group)
			}
			continue
		}
		gains[part] = s.learn(part, tried)
	}
	s.here = s.edited(s.here, gains)
	for _, part := range spoilers {
		s.here.Parts[part] = s.best.Point.Parts[part]
	}
	return nil
}

// spoilers takes the costs of here, which is worse than the best. It returns the parts that have changed and not
// gained or, if there are none, all that have changed.
func (s *partSearch) spoilers(costs partCosts) (worse []string) {
	var changed []string
	before := costsOf(s.best)
	for _, part := range slices.Sorted(maps.Keys(s.here.Parts)) {
		if slices.Equal(s.here.Parts[part], s.best.Point.Parts[part]) {
			continue
		}
		changed = append(changed, part)
		if costs.of(part) >= before.of(part) {
			worse = append(worse, part)
		}
	}
	if worse == nil {
		return changed
	}
	return worse
}

// An outcome is what a group of edits has added to the cost of its part.
type outcome struct {
	group []edit
	loss  float64
}

// gains is also true of a group that only takes switches away, and loses nothing.
func (o outcome) gains() bool {
	return o.loss < 0 || o.loss == 0 && !slices.ContainsFunc(o.group, func(e edit) bool { return e.isOn })
}

// learn returns the group that has gained most in a part, or nil, and queues those that need another trial.
func (s *partSearch) learn(part string, tried []outcome) []edit {
	var best outcome
	var others []edit
	for _, o := range tried {
		switch {
		case !o.gains():
			s.pending[part] = append(halves(o.group), s.pending[part]...)
		case best.group == nil || o.loss < best.loss:
			others = append(others, best.group...)
			best = o
		default:
			others = append(others, o.group...)
		}
	}
	// The others that have gained mostly still do, and so are tried together.
	s.pending[part] = slices.Insert(s.pending[part], 0, others)
	for _, e := range best.group {
		if e.isOn && len(best.group) > 1 {
			s.pending[part] = append(s.pending[part], []edit{{e.name, false}}) // It may be of no use.
		}
	}
	return best.group
}

// edited returns a point after some edits of each part.
func (s *partSearch) edited(p core.Point, byPart map[string][]edit) core.Point {
	p = p.Clone()
	if p.Parts == nil {
		p.Parts = map[string][]string{}
	}
	for part, group := range byPart {
		for _, e := range group {
			isReplaced := func(name string) bool { return name == e.name || e.isOn && s.excludes(name, e.name) }
			p.Parts[part] = slices.DeleteFunc(p.Parts[part], isReplaced)
			if e.isOn {
				p.Parts[part] = append(p.Parts[part], e.name)
			}
		}
		slices.Sort(p.Parts[part])
	}
	return p
}

// excludes reports whether two switches override one parameter.
func (s *partSearch) excludes(a, b string) bool {
	ofA, _ := s.kind.Overridden(a)
	ofB, _ := s.kind.Overridden(b)
	return len(s.kind.Switches) == 0 && ofA == ofB
}

// partCosts has those of a trial, by name.
type partCosts map[string]float64

func costsOf(t core.Trial) partCosts {
	costs := partCosts{}
	for _, part := range t.Parts {
		costs[part.Name] = part.Cost
	}
	return costs
}

// of returns +Inf for a part that the trial lacks.
func (c partCosts) of(part string) float64 {
	if cost, isKnown := c[part]; isKnown {
		return cost
	}
	return math.Inf(1)
}
