package space_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/attune/attune/core/space"
)

func mustSpace(t *testing.T, constraints []string, params ...space.Param) *space.Space {
	t.Helper()
	s, err := space.New(space.SpaceDef{Params: params, Constraints: constraints})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func upTo(name string, high int64, when string) space.Param {
	return space.Param{Name: name, Range: &space.Range{Min: 1, Max: high}, When: when}
}

var fuse = space.Param{Name: "fuse", Values: []space.Value{space.BoolValue(true), space.BoolValue(false)}}

func TestARealKeepsTheNumbersThatPeopleType(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, p := range []space.Param{{Real: &space.Real{Min: -5, Max: 5}}, {Real: &space.Real{Min: 1e-9, Max: 3e4}, Log: true}, {Real: &space.Real{Min: 0, Max: 1e-12}}} {
		for range 2000 {
			i := rng.IntN(p.Len())
			if got := p.Index(p.At(i)); got != i {
				t.Fatalf("%v: the index %d came back as %d", p.Real, i, got)
			}
			typed, _ := strconv.ParseFloat(fmt.Sprintf("%.3g", p.At(i).Number()), 64)
			if math.Abs(typed) > 1e-3*p.Real.Max && p.At(p.Index(space.RealValue(typed))).Number() != typed {
				t.Fatalf("%v: %v is not among its values", p.Real, typed)
			}
		}
	}
}

func TestSamplesFollowScalesAndBranches(t *testing.T) {
	size := space.Param{Name: "size", Range: &space.Range{Min: 1, Max: 10_000}, Log: true}
	rate := space.Param{Name: "rate", Real: &space.Real{Min: 1e-6, Max: 1}, Log: true, When: "fuse"}
	s := mustSpace(t, []string{"size != 7"}, rate, size, fuse)
	rng := rand.New(rand.NewPCG(1, 1))
	var small, active, slow float64
	for range 4000 {
		p := s.Sample(rng).Params
		if _, has := p["rate"]; has != p["fuse"].Bool() {
			t.Fatal(p)
		}
		if p["size"].Int <= 70 {
			small++
		}
		if p["fuse"].Bool() {
			active++
			slow += max(0, math.Copysign(1, 1e-3-p["rate"].Number()))
		}
	}
	for _, share := range []float64{small / 4000, active / 4000, slow / active} {
		if math.Abs(share-0.5) > 0.04 {
			t.Errorf("each should be a half: %v of %v, %v, %v", small, 4000, active, slow)
		}
	}
}

// The oracle walks all combinations in plain Go, and drops the inactive parameters by hand.
func TestConditionsAgreeWithPlainLoops(t *testing.T) {
	order := space.Param{Name: "order", Permutation: []string{"i", "j", "k", "l"}, When: "depth != 2"}
	constraints := []string{"fuse ? depth * a < 9 : a > 1", `order[-1] != "i"`, `position(order, "j") < position(order, "k") || a == 1`, `order != "j,k,i,l"`}
	s := mustSpace(t, constraints, order, upTo("depth", 3, "fuse"), upTo("a", 4, ""), fuse)

	want := map[string]bool{}
	for a := 1; a <= 4; a++ {
		if a > 1 {
			want[fmt.Sprintf("map[a:%d fuse:false]", a)] = true
		}
		for depth := 1; depth <= 3 && depth*a < 9; depth++ {
			if depth == 2 {
				want[fmt.Sprintf("map[a:%d depth:2 fuse:true]", a)] = true
				continue
			}
			for n := range 256 {
				items := []string{string(rune('i' + n%4)), string(rune('i' + n/4%4)), string(rune('i' + n/16%4)), string(rune('i' + n/64))}
				text := strings.Join(items, ",")
				isOrder := len(slices.Compact(slices.Sorted(slices.Values(items)))) == 4
				if isOrder && items[3] != "i" && (strings.Index(text, "j") < strings.Index(text, "k") || a == 1) && text != "j,k,i,l" {
					want[fmt.Sprintf("map[a:%d depth:%d fuse:true order:%s]", a, depth, text)] = true
				}
			}
		}
	}
	listed := 0
	rng := rand.New(rand.NewPCG(1, 1))
	for at := range s.Grid.All() {
		listed++
		p := s.Grid.Point(at)
		moved := slices.Collect(s.Neighbours(rng, p, s.Levels[0]))
		for _, q := range append(moved, p, s.Sample(rng), s.Mutate(rng, p, 0.5), s.Cross(rng, p, s.Sample(rng))) {
			if !want[fmt.Sprint(q.Params)] || s.Check(q) != nil {
				t.Fatalf("%v is no point", q.Params)
			}
		}
	}
	if size, exact := s.Size(); listed != len(want) || int(size) != len(want) || !exact || int(s.Census().Valid) != len(want) {
		t.Errorf("want %d points; listed %d, and counted %v and %v", len(want), listed, size, s.Census().Valid)
	}
	plain := space.Point{Params: map[string]space.Value{"a": {Int: 2}, "fuse": space.BoolValue(false)}}
	if extra := plain.With("depth", space.Value{Int: 3}); s.Check(extra) != nil || s.Normalize(extra).Hash() != plain.Hash() {
		t.Error("an inactive parameter made another point")
	}
}

func TestALongPermutationMeetsItsConstraints(t *testing.T) {
	order := space.Param{Name: "order", Permutation: strings.Split("abcdefghijklmnopqr", "")}
	s := mustSpace(t, []string{`order[0] == "r"`, `order[-1] == "a"`, `position(order, "q") < position(order, "b")`}, order)
	rng := rand.New(rand.NewPCG(1, 1))
	for _, p := range []space.Point{s.Start, s.Sample(rng), s.Mutate(rng, s.Sample(rng), 1)} {
		if text := p.Params["order"].Name; text[0] != 'r' || text[len(text)-1] != 'a' || strings.Index(text, "q") > strings.Index(text, "b") {
			t.Error(text)
		}
	}
}

func TestValuesKeepTheirKindsInJSON(t *testing.T) {
	const text = `[3,"0.5",1.0,1e-06,true,["k","i"],""]`
	var values []space.Value
	err := json.Unmarshal([]byte(text), &values)
	if again, _ := json.Marshal(values); err != nil || string(again) != text || fmt.Sprint(values) != "[3 0.5 1.0 1e-06 true k,i ]" {
		t.Errorf("got %v, %s and %v", values, again, err)
	}
}

func FuzzConditions(f *testing.F) {
	f.Add("fuse && a > 1", `depth in [1, 2] or order[0] == "j"`)
	f.Fuzz(func(t *testing.T, when, constraint string) {
		order := space.Param{Name: "order", Permutation: []string{"i", "j", "k"}}
		s, err := space.New(space.SpaceDef{Params: []space.Param{upTo("depth", 3, when), upTo("a", 3, ""), fuse, order}, Constraints: []string{constraint}})
		if err != nil {
			return
		}
		listed := 0.0
		for at := range s.Grid.All() {
			if s.Check(s.Grid.Point(at)) != nil {
				t.Fatal(at)
			}
			listed++
		}
		if size, exact := s.Size(); exact && size != listed {
			t.Errorf("counted %v, and listed %v", size, listed)
		}
	})
}

// Under a + b + ... <= 1, each of n numbers has the mean 1 / (n + 1).
func TestRealsShareASumFairly(t *testing.T) {
	var params []space.Param
	names := strings.Split("abcdefghi", "")
	for _, name := range names {
		params = append(params, space.Param{Name: name, Real: &space.Real{Max: 1}})
	}
	s := mustSpace(t, []string{strings.Join(names, " + ") + " <= 1"}, params...)
	rng := rand.New(rand.NewPCG(1, 1))
	means := map[string]float64{}
	for range 400 {
		for name, value := range s.Sample(rng).Params {
			means[name] += value.Number() / 400
		}
	}
	for name, mean := range means {
		if math.Abs(mean-0.1) > 0.02 {
			t.Errorf("%s has the mean %v", name, mean)
		}
	}
}
