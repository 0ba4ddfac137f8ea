package space

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"
	"pgregory.net/rapid"
)

// The oracle tries every swap, and keeps the first order that it meets.
func TestNormalFormIsTheFirstReachableOrder(t *testing.T) {
	phase := rapid.SampledFrom(strings.Split("abcd", ""))
	rapid.Check(t, func(t *rapid.T) {
		space := SpaceDef{}
		for range rapid.IntRange(0, 5).Draw(t, "pairs") {
			space.Independent = append(space.Independent, [2]string{phase.Draw(t, "first"), phase.Draw(t, "second")})
		}
		index, err := New(space)
		if err != nil {
			t.Fatal(err)
		}
		sequence := rapid.SliceOfN(phase, 0, 7).Draw(t, "sequence")
		orders := []string{strings.Join(sequence, "")}
		for n := 0; n < len(orders); n++ {
			for i, order := 1, orders[n]; i < len(order); i++ {
				a, b := order[i-1:i], order[i:i+1]
				if swapped := order[:i-1] + b + a + order[i+1:]; index.independent[[2]string{a, b}] && !slices.Contains(orders, swapped) {
					orders = append(orders, swapped)
				}
			}
		}
		if got := strings.Join(index.Normalize(Point{Sequence: sequence}).Sequence, ""); got != slices.Min(orders) {
			t.Fatalf("got %s, want %s", got, slices.Min(orders))
		}
	})
}

func TestOperatorsStayInTheSpace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		space, err := New(SpaceDef{
			Phases:    []Phase{{Name: "a"}, {Name: "b", WholeOnly: true}, {Name: "inline:f", Part: "f"}},
			MaxLength: rapid.IntRange(0, 9).Draw(t, "length"),
			Params:    []Param{{Name: "x", Values: []Value{{Int: 1}, {Int: 2}}}, {Name: "y", Values: []Value{{Name: "on"}}}},
		})
		if err != nil {
			t.Fatal(err)
		}
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		a, b := space.Sample(rng), space.Sample(rng)
		before := a.Hash()
		for _, p := range []Point{a, space.Mutate(rng, a, 0.5), space.Cross(rng, a, b)} {
			if err := space.Check(p); err != nil || slices.Contains(p.Sequence, "inline:f") {
				t.Fatalf("%v: %v", p, err)
			}
		}
		if a.Hash() != before {
			t.Fatal("an operator changed its argument")
		}
	})
}

func TestDistinctPointsHashApart(t *testing.T) {
	seen := map[Hash]Point{}
	for _, p := range []Point{
		{},
		{Sequence: []string{"a", "b"}},
		{Sequence: []string{"ab"}},
		{Parts: map[string][]string{"a": {"b"}}},
		{Parts: map[string][]string{"a": {"b", "c", "d"}}},
		{Parts: map[string][]string{"a": {"b"}, "c": {"d"}}},
		{Params: map[string]Value{"a": {Int: 1}}},
		{Params: map[string]Value{"a": {Name: "1"}}},
	} {
		if other, ok := seen[p.Hash()]; ok {
			t.Errorf("%v and %v have one hash", p, other)
		}
		seen[p.Hash()] = p
	}
	if (Point{Parts: map[string][]string{"a": {}}}).Hash() != (Point{}).Hash() {
		t.Error("an empty part changes the hash")
	}
}

// Stores are keyed by these hashes, so they must stay those of the reference algorithm.
func TestHashesAreXXH3(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := bytes.Repeat(rapid.SliceOf(rapid.Byte()).Draw(t, "text"), rapid.IntRange(0, 200).Draw(t, "copies"))
		want := xxh3.Hash128(append(binary.AppendUvarint(nil, uint64(len(text))), text...)).Bytes()
		if got := HashOf(text); got != want {
			t.Fatalf("got %x, want %x", got, want)
		}
	})
}
