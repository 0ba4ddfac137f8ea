package constraint

import (
	"fmt"
	"math"
	"testing"

	"pgregory.net/rapid"
)

func drawNumber(t *rapid.T, depth int) string {
	if depth == 0 {
		return rapid.SampledFrom([]string{"a", "a", "b", "b", "0", "3", "0.5"}).Draw(t, "atom")
	}
	forms := []string{
		"(%s + %s)", "(%s - %s)", "(%s * %s)", "(%s / %s)", "(%s %% %s)", "(%s ** %s)", "min(%s, %s)", "max(-%s, %s)", "abs(%s - %s)", "floor(%s / %s)",
		"(%s < %s ? a : 7)", "(%s == 3 || !(%s >= 1) ? 1 : b)", "(%s != 0 && %s <= 2 ? 1 : 0)",
	}
	return fmt.Sprintf(rapid.SampledFrom(forms).Draw(t, "form"), drawNumber(t, rapid.IntRange(0, depth-1).Draw(t, "depth")), drawNumber(t, depth-1))
}

func TestBoundsHoldEveryValue(t *testing.T) {
	scope := Scope{Variables: []Variable{{Name: "a"}, {Name: "b"}}}
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			text := drawNumber(t, rapid.IntRange(1, 3).Draw(t, "depth"))
			truth, err := scope.Compile(text + " < 0")
			if err != nil {
				t.Fatal(err)
			}
			box := make([]Interval, 2)
			for i := range box {
				low := rapid.IntRange(-5, 8).Draw(t, "low")
				box[i] = Interval{float64(low), float64(low + rapid.IntRange(0, 5).Draw(t, "width"))}
			}
			bound := truth.a.bound(box)
			for a := box[0].Low; a <= box[0].High; a++ {
				for b := box[1].Low; b <= box[1].High; b++ {
					if x := truth.a.Eval([]float64{a, b}); !math.IsNaN(x) && (x < bound.Low || x > bound.High) {
						t.Fatalf("%s is %v at %v, %v, outside %v", text, x, a, b, bound)
					}
				}
			}
		}
	})
}
