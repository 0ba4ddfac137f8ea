package conformance

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/usage"
)

func onOff(name string) core.Param {
	return core.Param{Name: name, Values: []core.Value{core.BoolValue(false), core.BoolValue(true)}}
}

// unlessRefused passes a strategy that is clearly refused a space, as a plugin is that knows only the plain kinds.
func (s *subject) unlessRefused(err error) error {
	if _, isRefused := usage.AsKeyError(s.err); isRefused {
		s.err = nil
		return nil
	}
	return err
}

func everyKind(s *subject) (err error) {
	mixed := core.SpaceDef{
		Params: []core.Param{
			{Name: "depth", Range: &core.Range{Min: 1, Max: 1 << 20}, Log: true, When: "fuse && rate < 0.1"},
			{Name: "rate", Real: &core.Real{Min: 1e-6, Max: 1}, Log: true},
			onOff("fuse"),
			{Name: "order", Permutation: []string{"i", "j", "k", "l", "m"}},
			{Name: "share", Real: &core.Real{Min: -1, Max: 1}, When: `order[0] != "i"`},
		},
		Constraints: []string{`position(order, "j") < position(order, "k")`, "share + rate <= 1", "depth != 2"},
	}
	both := phases("a b c", 4)
	both.Params = mixed.Params
	both.Constraints = mixed.Constraints
	for _, space := range []core.SpaceDef{mixed, both} {
		first := s.run(problem{space, hashedCost}, 80)
		again := s.run(problem{space, hashedCost}, 80, workers(4))
		err = cmp.Or(err, first.ends(core.StopBudget, 80), again.repeats(first, "with 4 workers"))
	}
	return s.unlessRefused(err)
}

func inactiveIsOne(s *subject) error {
	depth := span("depth", 1, 3)
	depth.When = "fuse"
	order := core.Param{Name: "order", Permutation: []string{"i", "j", "k"}, When: "depth == 2"}
	space := core.SpaceDef{Params: []core.Param{onOff("fuse"), depth, order}}
	return s.unlessRefused(s.run(problem{space, hashedCost}, 100).ends(core.StopExhausted, 1+2+6))
}

// isJoint is true of a strategy that is refused several objectives, and instances.
func (s *subject) isJoint() bool { return recovering{s.strategy}.Joint() }

func wholeFront(s *subject) error {
	if s.isJoint() {
		return nil
	}
	o := s.run(onX(0, 20, func(x float64) (float64, error) { return x, nil }), 100, func(c *core.Config) {
		c.Objective.Others = []core.Objective{{Expression: "abs(value - 3)"}}
	})
	var got []float64
	for _, p := range cmp.Or(o.Pareto, &core.Front{}).Points {
		got = append(got, p.Objectives...)
	}
	if want := []float64{0, 3, 1, 2, 2, 1, 3, 0}; !slices.Equal(got, want) {
		return fmt.Errorf("the front is %v after %d trials, and should be %v", got, o.Trials, want)
	}
	return nil
}

func instances(s *subject) error {
	if s.isJoint() {
		return nil
	}
	space := core.SpaceDef{Params: []core.Param{span("x", 1, 12), span(core.InstanceParam, 1, 8)}}
	cost := func(p core.Point) (float64, error) {
		return (number(p, "x")-7)*(number(p, "x")-7) + 10*number(p, core.InstanceParam), nil
	}
	return s.run(problem{space, cost}, 200, func(c *core.Config) {
		c.Instances = &core.Instances{HeldOut: []core.Value{{Int: 8}}}
		for i := range int64(7) {
			c.Instances.Training = append(c.Instances.Training, core.Value{Int: i + 1})
		}
	}).hasBest(80)
}
