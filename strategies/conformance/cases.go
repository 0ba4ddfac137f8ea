package conformance

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/usage"
)

var cases = []struct {
	name  string
	check func(*subject) error
}{
	{"a failure never ranks first", failureNeverWins},
	{"costs may be negative or zero", costsOfAnySign},
	{"a small space is exhausted", smallSpaces},
	{"constraints are kept", constraintsHold},
	{"constraints that nothing satisfies are refused", unsatisfiable},
	{"the budget is spent exactly", budgetIsExact},
	{"only the seed decides the trials", repeatable},
	{"every trial may fail", allFail},
	{"a space may be too large to list", hugeSpace},
	{"a limit prunes the points that dominate it", limitsPrune},
	{"real numbers, log scales, booleans, permutations and conditions are searched", everyKind},
	{"points that differ only in inactive parameters are one", inactiveIsOne},
	{"several objectives give the whole front", wholeFront},
	{"points race over instances", instances},
}

var errFailed = &core.Failure{
	Cause:   core.CauseRun,
	Message: "this point fails",
	Command: []string{"false"},
	Output:  "no",
}

func span(name string, low, high int64) core.Param {
	return core.Param{Name: name, Range: &core.Range{Min: low, Max: high}}
}

func number(p core.Point, name string) float64 { return float64(p.Params[name].Int) }

func phases(names string, maxLength int) core.SpaceDef {
	space := core.SpaceDef{MaxLength: maxLength}
	for name := range strings.FieldsSeq(names) {
		space.Phases = append(space.Phases, core.Phase{Name: name})
	}
	return space
}

// onX is a function of one parameter.
func onX(low, high int64, cost func(x float64) (float64, error)) problem {
	space := core.SpaceDef{Params: []core.Param{span("x", low, high)}}
	return problem{space, func(p core.Point) (float64, error) { return cost(number(p, "x")) }}
}

// onSequences is a function of the 15 sequences of up to three of two phases,
// which it numbers from 0.
func onSequences(cost func(x float64) (float64, error)) problem {
	return problem{phases("a b", 3), func(p core.Point) (float64, error) {
		x := 0
		for _, phase := range p.Sequence {
			x = 2*x + 1 + strings.Count(phase, "b")
		}
		return cost(float64(x))
	}}
}

// hashedCost gives every point a cost of its own, and fails one in sixteen.
func hashedCost(p core.Point) (float64, error) {
	hash := p.Hash()
	if hash[0] < 16 {
		return 0, errFailed
	}
	return float64(len(p.Sequence)) + number(p, "a") + float64(hash[1])/16, nil
}

// largeProblems returns spaces that no case exhausts: of parameters, of sequences, and of both.
func largeProblems() []problem {
	params := core.SpaceDef{
		Params: []core.Param{
			span("a", 1, 40),
			span("b", -20, 20),
			{Name: "c", Values: []core.Value{{Name: "x"}, {Name: "y"}, {Name: "z"}}},
		},
		Constraints: []string{`a + b <= 45 || c == "x"`},
	}
	both := phases("a b c d", 6)
	both.Params = params.Params
	both.Constraints = params.Constraints
	both.Starts = []core.Point{{Sequence: []string{"b", "a", "d"}}}
	return []problem{{params, hashedCost}, {phases("a b c d e", 8), hashedCost}, {both, hashedCost}}
}

func failureNeverWins(s *subject) error {
	upTo7 := func(x float64) (float64, error) {
		if x > 7 {
			return 0, errFailed
		}
		return x, nil
	}
	return cmp.Or(
		s.run(onX(1, 10, upTo7), 100, maximize).hasBest(7),
		s.run(onX(1, 10, upTo7), 100).hasBest(1),
		s.run(onSequences(upTo7), 100, maximize).hasBest(7),
	)
}

func costsOfAnySign(s *subject) (err error) {
	for _, floor := range []float64{-100, 0} {
		bowl := func(x float64) (float64, error) { return (x-3)*(x-3) + floor, nil }
		err = cmp.Or(err, s.run(onX(0, 20, bowl), 100).hasBest(floor), s.run(onSequences(bowl), 100).hasBest(floor))
	}
	return cmp.Or(err, s.run(onX(0, 20, func(float64) (float64, error) { return 0, nil }), 100).hasBest(0))
}

func smallSpaces(s *subject) error {
	same := func(x float64) (float64, error) { return x, nil }
	return cmp.Or(
		s.run(onX(1, 3, same), 100).ends(core.StopExhausted, 3),
		s.run(onX(5, 5, same), 100).ends(core.StopExhausted, 1),
		s.run(onSequences(same), 100).ends(core.StopExhausted, 15),
	)
}

// The run refuses a point outside the space, so these need only count.
func constraintsHold(s *subject) error {
	powers := []core.Value{{Int: 1}, {Int: 2}, {Int: 4}, {Int: 8}}
	product := core.SpaceDef{
		Params:      []core.Param{{Name: "a", Values: powers}, {Name: "b", Values: powers}},
		Constraints: []string{"a * b <= 8"},
	}
	sum := phases("a", 1)
	sum.Params = []core.Param{span("p", -2, 2), span("q", -2, 2)}
	sum.Constraints = []string{"p + q == 1"}
	paramsOnly := core.SpaceDef{Params: sum.Params, Constraints: sum.Constraints}
	return cmp.Or(
		s.run(problem{product, hashedCost}, 100).ends(core.StopExhausted, 10),
		s.run(problem{paramsOnly, hashedCost}, 100).ends(core.StopExhausted, 4),
		s.run(problem{sum, hashedCost}, 100).ends(core.StopExhausted, 8),
	)
}

func unsatisfiable(s *subject) error {
	empty := core.SpaceDef{Params: []core.Param{span("x", 1, 9)}, Constraints: []string{"x > 5", "x < 3"}}
	s.run(problem{empty, hashedCost}, 100)
	if refusal, ok := usage.AsKeyError(s.err); !ok || !strings.Contains(refusal.Message, `"x > 5" and "x < 3"`) {
		return errors.New("the run was not refused")
	}
	s.err = nil
	return nil
}

func budgetIsExact(s *subject) (err error) {
	for _, p := range largeProblems() {
		for _, budget := range []int{1, 7, 101} {
			err = cmp.Or(err, s.run(p, budget, workers(4)).ends(core.StopBudget, budget))
		}
	}
	return err
}

func repeatable(s *subject) (err error) {
	twoTargets := func(c *core.Config) {
		c.Description.Targets = append(c.Description.Targets, core.Target{
			Name:  "other",
			Space: c.Description.Targets[0].Space,
		})
	}
	for _, p := range largeProblems() {
		first := s.run(p, 60)
		parallel := s.run(p, 60, workers(4))
		// The winner is measured once more, and sequences also on the way to the shortest.
		if p.space.MaxLength == 0 && parallel.measured > parallel.Trials+1 {
			return fmt.Errorf("%d trials took %d measurements", parallel.Trials, parallel.measured)
		}
		err = cmp.Or(err,
			parallel.repeats(first, "with 4 workers"),
			s.run(p, 60, func(c *core.Config) { c.NoCache = true }).repeats(first, "without the cache"),
		)
		if (recovering{s.strategy}).Joint() {
			first = s.run(p, 60, twoTargets)
		}
		err = cmp.Or(err, s.run(p, 60, workers(2), twoTargets).repeats(first, "beside the search of another target"))
	}
	return err
}

func allFail(s *subject) error {
	for _, p := range largeProblems() {
		p.cost = func(core.Point) (float64, error) { return 0, errFailed }
		o := s.run(p, 50)
		if err := o.ends(core.StopBudget, 50); err != nil {
			return err
		}
		if o.Best != nil || len(o.Failures) != 1 || o.Failures[0].Count != 50 ||
			o.Failures[0].Examples[0].Output != errFailed.Output {
			return fmt.Errorf("the result has the best %v and the failures %v", o.Best, o.Failures)
		}
	}
	return nil
}

func hugeSpace(s *subject) error {
	space := core.SpaceDef{Constraints: []string{"a + b <= 1200", "e % 8 == 0"}}
	for _, name := range strings.Fields("a b c d e") {
		space.Params = append(space.Params, span(name, 1, 1000))
	}
	if err := s.run(problem{space, hashedCost}, 50).ends(core.StopBudget, 50); err != nil {
		return err
	}
	// One limit can prune all of it.
	space.Params = append(space.Params, span("z", 1, 1))
	o := s.run(problem{space, func(core.Point) (float64, error) {
		return 0, &core.Failure{Cause: core.CauseLimit, Limit: []string{"z"}}
	}}, 50)
	return o.ends(core.StopExhausted, 1)
}

func limitsPrune(s *subject) error {
	spills := func(p core.Point) bool { return number(p, "a")*number(p, "b") > 6 }
	space := core.SpaceDef{Params: []core.Param{span("a", 1, 5), span("b", 1, 5), span("c", 1, 2)}}
	o := s.run(problem{space, func(p core.Point) (float64, error) {
		if spills(p) {
			return 0, &core.Failure{Cause: core.CauseLimit, Limit: []string{"a", "b"}}
		}
		return math.Abs(number(p, "c")-2) - number(p, "a")*number(p, "b"), nil
	}}, 100, workers(4))
	for i, t := range o.trials {
		if slices.ContainsFunc(o.trials[:i], func(e core.Trial) bool {
			return spills(e.Point) && number(t.Point, "a") >= number(e.Point, "a") &&
				number(t.Point, "b") >= number(e.Point, "b")
		}) {
			return fmt.Errorf("trial %d, %v, dominates an earlier one that passed the limit", i+1, t.Point)
		}
	}
	return cmp.Or(o.hasBest(-6), o.ends(core.StopExhausted, o.Trials))
}
