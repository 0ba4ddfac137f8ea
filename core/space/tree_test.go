package space_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/expr-lang/expr"
	"pgregory.net/rapid"

	"github.com/attune/attune/core"
)

// drawTruth writes a constraint that never divides by zero.
func drawTruth(t *rapid.T, names []string, depth int) string {
	var number func(depth int) string
	number = func(depth int) string {
		if depth == 0 {
			return rapid.SampledFrom(append([]string{"2", "5", "K"}, slices.Repeat(names, 2)...)).Draw(t, "atom")
		}
		forms := []string{"(%s + %s)", "(%s - %s)", "(%s * %s)", "min(%s, %s)", "max(%s, %s)", "(%s %% (abs(%s) + 1))", "(%s > 1 ? %s : 3)"}
		return fmt.Sprintf(rapid.SampledFrom(forms).Draw(t, "form"), number(rapid.IntRange(0, depth-1).Draw(t, "left")), number(depth-1))
	}
	if depth > 0 && rapid.Bool().Draw(t, "join") {
		return fmt.Sprintf(rapid.SampledFrom([]string{"(%s || %s)", "(%s and not (%s))"}).Draw(t, "join"), drawTruth(t, names, depth-1), drawTruth(t, names, depth-1))
	}
	forms := []string{"%s <= %s", "%s != %s", "%s == %s", "%s / 2 > %s", "-3 < %s < %s", "%s in [1, 4, %s]"}
	return fmt.Sprintf(rapid.SampledFrom(forms).Draw(t, "comparison"), number(rapid.IntRange(0, 2).Draw(t, "depth")), number(1))
}

func drawSpace(t *rapid.T) core.SpaceDef {
	def := core.SpaceDef{Constants: map[string]float64{"K": 3}}
	names := strings.Fields("a b c d")[:rapid.IntRange(1, 4).Draw(t, "params")]
	for _, name := range names {
		p := core.Param{Name: name, Level: rapid.SampledFrom([]string{"", "one", "two"}).Draw(t, "level")}
		if low := rapid.Int64Range(-3, 3).Draw(t, "low"); rapid.Bool().Draw(t, "range") {
			p.Range = &core.Range{Min: low, Max: low + rapid.Int64Range(0, 9).Draw(t, "width"), Step: rapid.Int64Range(2, 3).Draw(t, "step")}
		} else {
			for _, x := range rapid.SliceOfNDistinct(rapid.Int64Range(-4, 8), 1, 5, rapid.ID).Draw(t, "values") {
				p.Values = append(p.Values, core.Value{Int: x})
			}
		}
		def.Params = append(def.Params, p)
	}
	for range rapid.IntRange(0, 3).Draw(t, "constraints") {
		def.Constraints = append(def.Constraints, drawTruth(t, names, 1))
	}
	for range rapid.SampledFrom([]int{0, 0, 0, 30}).Draw(t, "rows") {
		var row []int
		for _, p := range def.Params {
			row = append(row, rapid.IntRange(0, p.Len()-1).Draw(t, "cell"))
		}
		def.Rows = append(def.Rows, row)
	}
	return def
}

// bruteForce tries every combination on expr's own machine.
func bruteForce(t *rapid.T, def core.SpaceDef) map[string]bool {
	accepted := map[string]bool{}
	var try func(at []int)
	try = func(at []int) {
		if len(at) < len(def.Params) {
			for i := range def.Params[len(at)].Len() {
				try(append(at, i))
			}
			return
		}
		env, values := map[string]any{"K": 3}, map[string]core.Value{}
		for k, p := range def.Params {
			values[p.Name], env[p.Name] = p.At(at[k]), int(p.At(at[k]).Int)
		}
		holds, err := expr.Eval(strings.Join(append([]string{"true"}, def.Constraints...), " && "), env)
		if err != nil {
			t.Fatal(err)
		}
		if holds == true && (def.Rows == nil || slices.ContainsFunc(def.Rows, func(row []int) bool { return slices.Equal(row, at) })) {
			accepted[fmt.Sprint(values)] = true
		}
	}
	try(nil)
	return accepted
}

func TestLeavesAreThePointsThatBruteForceAccepts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		def := drawSpace(t)
		want := bruteForce(t, def)
		space, err := core.NewSpace(def)
		if len(want) == 0 && err != nil && strings.Contains(err.Error(), "no point satisfies") {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		var leaves []string
		var walk func(node core.Point, depth int)
		walk = func(node core.Point, depth int) {
			if space.IsPoint(node) != (depth == len(space.Levels)) {
				t.Fatalf("%v lies at depth %d of %d", node, depth, len(space.Levels))
			} else if space.IsPoint(node) {
				leaves = append(leaves, fmt.Sprint(node.Params))
			}
			whole := space.Complete(node, space.Start)
			if maps.Copy(whole.Params, node.Params); !want[fmt.Sprint(whole.Params)] {
				t.Fatalf("%v is completed to %v", node, whole)
			}
			for child := range space.Children(node) {
				walk(child, depth+1)
			}
		}
		walk(core.Point{}, 0)
		if slices.Sort(leaves); !slices.Equal(leaves, slices.Sorted(maps.Keys(want))) {
			t.Fatalf("got %v, want %v", leaves, want)
		}

		census := space.Census()
		left := census.Combinations
		for _, level := range census.Levels {
			for _, cut := range level.Cuts {
				left -= cut.Removed
			}
		}
		if size, exact := space.Size(); size != float64(len(want)) || !exact || census.Valid != size || left != size || census.Levels[len(census.Levels)-1].Nodes != size {
			t.Fatalf("there are %d points, but the size is %v and the census %+v", len(want), size, census)
		}

		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		a, b := space.Sample(rng), space.Sample(rng)
		moved := []core.Point{a, space.Mutate(rng, a, 0.5), space.Cross(rng, a, b)}
		for _, level := range space.Levels {
			moved = slices.AppendSeq(moved, space.Neighbours(rng, a, level))
		}
		for _, p := range moved {
			if !want[fmt.Sprint(p.Params)] {
				t.Fatalf("a move gave %v", p)
			}
		}
	})
}

func ranges(names string, high int64, constraints ...string) core.SpaceDef {
	def := core.SpaceDef{Constraints: constraints}
	for name := range strings.FieldsSeq(names) {
		def.Params = append(def.Params, core.Param{Name: name, Range: &core.Range{Min: 1, Max: high}})
	}
	return def
}

func newSpace(t *testing.T, def core.SpaceDef) *core.Space {
	t.Helper()
	space, err := core.NewSpace(def)
	if err != nil {
		t.Fatal(err)
	}
	return space
}

func TestEachConstraintCutsAtItsFirstLevel(t *testing.T) {
	def := ranges("UI TK UJ P", 4, "TK % UI == 0", "UI * UJ <= 4")
	def.Params[0].Level, def.Params[1].Level, def.Params[2].Level = "unroll", "tile", "unroll"
	// 8 of 16 unrollings fit. With UI = 1, 2, 3, 4 there are 4, 2, 1, 1 of them, and 4, 2, 1, 1 tiles.
	const want = "{256 88 true [{{unroll 0 2} 8 [{UI * UJ <= 4  128}]} {{tile 2 3} 22 [{TK % UI == 0  40}]} {{P 3 4} 88 []}]}"
	if got := fmt.Sprint(newSpace(t, def).Census()); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestDependentParametersShareALevel(t *testing.T) {
	def := ranges("a b c d e", 3, "a < c")
	def.Dependent = [][]string{{"b", "e"}}
	if got := fmt.Sprint(newSpace(t, def).Levels); got != "[{a+c 0 2} {b+e 2 4} {d 4 5}]" {
		t.Error(got)
	}
}

func TestSamplesAreUniform(t *testing.T) {
	space, rng, counts := newSpace(t, ranges("a b", 8, "a * b <= 8")), rand.New(rand.NewPCG(1, 1)), map[core.Hash]float64{}
	for range 20_000 {
		counts[space.Sample(rng).Hash()]++
	}
	for _, count := range counts {
		if len(counts) != 20 || math.Abs(count-1000) > 120 {
			t.Fatalf("20 points were drawn so often: %v", slices.Collect(maps.Values(counts)))
		}
	}
}

func TestHugeSpaces(t *testing.T) {
	for _, c := range []struct {
		def   core.SpaceDef
		valid float64
		holds func(a, b, c int64) bool
	}{
		// Five positive numbers sum to at most n in C(n, 5) ways.
		{ranges("a b c d e", 1000, "a + b + c + d + e <= 1000"), 8250291250200, func(a, b, c int64) bool { return a+b+c < 1000 }},
		// The sum of d3(n) up to a million, from OEIS A061201.
		{ranges("a b c", 1e6, "a * b * c <= 1000000"), 106030594, func(a, b, c int64) bool { return a*b*c <= 1e6 }},
		// The sum of d(n) up to a million, from OEIS A006218.
		{ranges("a b c", 1e6, "a % b == 0", "c == 1"), 13970034, func(a, b, _ int64) bool { return a%b == 0 }},
		{ranges("a b c", 1e9, "a + b == c", "c <= 1000000"), 499999500000, func(a, b, c int64) bool { return a+b == c }},
	} {
		space, rng, seen := newSpace(t, c.def), rand.New(rand.NewPCG(1, 1)), map[core.Hash]bool{}
		for range 50 {
			p := space.Mutate(rng, space.Sample(rng), 0.5)
			if seen[p.Hash()] = true; !c.holds(p.Params["a"].Int, p.Params["b"].Int, p.Params["c"].Int) {
				t.Fatalf("%v breaks %v", p, c.def.Constraints)
			}
		}
		census := space.Census()
		if len(seen) < 45 || census.Exact && census.Valid != c.valid || math.Abs(census.Valid/c.valid-1) > 0.2 {
			t.Errorf("%v: %d distinct samples, and %+v where %v are valid", c.def.Constraints, len(seen), census, c.valid)
		}
	}
}

func TestStartsAreCompletedWithinTheConstraints(t *testing.T) {
	def := ranges("a b", 16, "a * b <= 16")
	def.Starts = []core.Point{{Params: map[string]core.Value{"b": {Int: 16}}}, {Params: map[string]core.Value{"a": {Int: 4}}}}
	if got := fmt.Sprint(newSpace(t, def).Starts); got != "[{[] map[] map[a:1 b:16]} {[] map[] map[a:4 b:4]}]" {
		t.Error(got)
	}
}

func TestEveryEditIsANeighbour(t *testing.T) {
	space := newSpace(t, core.SpaceDef{Phases: []core.Phase{{Name: "a"}, {Name: "b"}}, MaxLength: 3})
	var got []string
	for p := range space.Neighbours(rand.New(rand.NewPCG(1, 1)), core.Point{Sequence: []string{"a", "b"}}, space.Levels[0]) {
		got = append(got, strings.Join(p.Sequence, ""))
	}
	if slices.Sort(got); fmt.Sprint(slices.Compact(got)) != "[a aa aab aba abb b ba bab bb]" {
		t.Error(got)
	}
}

func TestMistakesInHugeSpacesAreFoundToo(t *testing.T) {
	for constraint, want := range map[string]string{"a * b * c < 0": "no point satisfies", "a * b % (c - 77) == 0": "divides by zero"} {
		if _, err := core.NewSpace(ranges("a b c", 1e6, constraint)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", constraint, err, want)
		}
	}
}

func FuzzConstraint(f *testing.F) {
	for _, seed := range []string{"a * b <= 8", "a in [1, 2] || !(b % a == 0)", "min(a, b) ** -1 > (a < 2 ? 0.5 : 0)"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, constraint string) {
		if space, err := core.NewSpace(ranges("a b", 4, constraint)); err == nil && space.Check(space.Start) != nil {
			t.Error("the start is outside the space")
		}
	})
}
