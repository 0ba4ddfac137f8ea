package mlga_test

import (
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/search"
	"github.com/attune/attune/internal/toy"
	"github.com/attune/attune/strategies/mlga"
)

// families has targets such as "a1". Each letter likes another x, each digit another
// y, and the digit scales the costs. Those that end in 9 are held out.
func families(names string, values int64, grouped bool) *toy.Several {
	space := core.SpaceDef{Params: []core.Param{{Name: "x", Range: &core.Range{Min: 1, Max: values}}, {Name: "y", Range: &core.Range{Min: 1, Max: values}}}}
	s := &toy.Several{Metrics: func(target string, p core.Point) core.Metrics {
		x, y, digit := float64(p.Params["x"].Int), float64(p.Params["y"].Int), float64(target[1]-'0')
		return core.Metrics{"value": digit * (50 + 5*math.Abs(x-float64(10*(target[0]-'a')+2)) + math.Abs(y-digit))}
	}}
	for name := range strings.FieldsSeq(names) {
		target := core.Target{Name: name, Space: space, Baseline: core.Metrics{"value": 100 * float64(name[1]-'0')}, HeldOut: name[1] == '9'}
		if grouped {
			target.Group = name[:1]
		}
		s.Targets = append(s.Targets, target)
	}
	return s
}

func members(r *search.Relative) string {
	return strings.Join(slices.Sorted(maps.Keys(r.Targets)), " ")
}

func TestEachLevelFindsItsOptimum(t *testing.T) {
	s := families("a1 a2 a3 a9 b1 b2 b3 c1 c2 c3", 25, true)
	result, trials := toy.Tune(t, s.Config(mlga.New(), 500))
	for _, target := range result.Targets {
		if want := target.Baseline.Objective / 2; target.Trials > 500 || !target.HeldOut && target.Best.Objective != want {
			t.Errorf("%s: got %v in %d trials, want %v", target.Name, target.Best.Objective, target.Trials, want)
		}
	}
	// The median is the best for a sum of distances.
	for i, want := range []struct {
		group, tuned string
		x            int64
	}{{"a", "a1 a2 a3", 2}, {"b", "b1 b2 b3", 12}, {"c", "c1 c2 c3", 22}, {"", "a1 a2 a3 b1 b2 b3 c1 c2 c3", 12}} {
		got, mean := result.Shared[i], 0.0
		for name := range strings.FieldsSeq(want.tuned) {
			mean += s.Metrics(name, got.Point)["value"] / (100 * float64(name[1]-'0')) / float64(len(got.Tuned.Targets))
		}
		if got.Group != want.group || members(got.Tuned) != want.tuned || got.Point.Params["x"].Int != want.x || got.Point.Params["y"].Int != 2 || math.Abs(got.Tuned.Objective-mean) > 1e-9 {
			t.Errorf("got %+v with %+v, want %+v and the mean %v", got, got.Tuned, want, mean)
		}
		if judged := got.HeldOut != nil; judged != (i == 0 || i == 3) || judged && got.HeldOut.Objective != s.Metrics("a9", got.Point)["value"]/900 {
			t.Errorf("%q has the held-out result %+v", got.Group, got.HeldOut)
		}
	}
	if held := result.Targets[3]; len(trials["a9"]) > 0 || held.Best.Objective != 9*57 {
		t.Errorf("the held-out target had %d trials, and the best %v", len(trials["a9"]), held.Best)
	}
}

func TestTargetsThatRespondAlikeAreClustered(t *testing.T) {
	result, _ := toy.Tune(t, families("a1 b1 c1 a2 b2 c2 c3", 25, false).Config(mlga.New(), 200))
	var got []string
	for _, shared := range result.Shared[:len(result.Shared)-1] {
		got = append(got, shared.Group+": "+members(shared.Tuned))
	}
	if want := []string{"cluster-1: a1 a2", "cluster-2: b1 b2", "cluster-3: c1 c2 c3"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAnyBudgetGivesSharedPoints(t *testing.T) {
	for _, values := range []int64{2, 25} {
		for _, budget := range []int{1, 2, 3, 7, 30} {
			result, _ := toy.Tune(t, families("a1 a2 b1", values, true).Config(mlga.New(), budget))
			if last := len(result.Shared) - 1; last < 0 || result.Shared[last].Group != "" || budget > 3 && last != 2 || result.Targets[0].Trials > budget {
				t.Errorf("%d values, budget %d: %+v", values, budget, result)
			}
		}
	}
}

func TestALevelEndsWhenItsCostsAgree(t *testing.T) {
	for deviation, want := range map[float64]core.Stop{0.01: core.StopConverged, 0: core.StopBudget} {
		s, strategy := families("a1", 1000, true), mlga.New()
		s.Metrics = func(_ string, p core.Point) core.Metrics {
			return core.Metrics{"value": 1e6 + float64(p.Params["x"].Int)}
		}
		strategy.Deviation = deviation
		if result, _ := toy.Tune(t, s.Config(strategy, 1000)); result.Targets[0].Stop != want {
			t.Errorf("a deviation of %v: %s after %d trials", deviation, result.Targets[0].Stop, result.Targets[0].Trials)
		}
	}
}

func TestSharedSequencesAreReduced(t *testing.T) {
	result, _ := toy.Tune(t, new(toy.Compiler).Config(mlga.New(), 600, 2))
	global := result.Shared[len(result.Shared)-1].Point
	size := toy.Oracle(global)["size"]
	for i := range global.Sequence {
		shorter := global.Clone()
		shorter.Sequence = slices.Delete(shorter.Sequence, i, i+1)
		if metrics := toy.Oracle(shorter); metrics != nil && metrics["size"] == size {
			t.Errorf("%v does not need its phase %d", global.Sequence, i)
		}
	}
}
