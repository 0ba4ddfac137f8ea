package stats_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/attune/attune/core/stats"
	"github.com/attune/attune/internal/need"
)

func Example() {
	gains := []float64{3, 5, 2, 4, 6, 1, -0.5, 7}
	p, _ := stats.SignedRank(gains)
	fmt.Println(stats.Median(gains), stats.MedianInterval(gains), p)
	// Output: 3.5 [-0.5 7] 0.015625
}

func TestAgainstSciPy(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var samples [][]float64
	for _, n := range []int{6, 7, 9, 12, 17, 20, 30, 50, 51, 80, 200} {
		distinct, tied := make([]float64, n), make([]float64, n)
		for i := range n {
			distinct[i], tied[i] = rng.NormFloat64()+0.4, float64(rng.IntN(9)-3)
		}
		// With ties, SciPy is exact only where it can try every pattern of signs.
		if samples = append(samples, distinct); n <= 12 || n >= 80 {
			samples = append(samples, tied)
		}
	}
	input, _ := json.Marshal(samples)
	var want []struct {
		P, Median float64
		Interval  [2]float64
	}
	if err := json.Unmarshal([]byte(need.Output(t, "", need.Python(t, "scipy"), "testdata/oracle.py", string(input))), &want); err != nil || len(want) != len(samples) {
		t.Fatal(want, err)
	}
	for i, sample := range samples {
		p, _ := stats.SignedRank(sample)
		if math.Abs(p/want[i].P-1) > 1e-9 || stats.Median(sample) != want[i].Median || stats.MedianInterval(sample) != want[i].Interval {
			t.Errorf("%d values: got %v, %v and %v, want %+v", len(sample), p, stats.Median(sample), stats.MedianInterval(sample), want[i])
		}
	}
}

func TestLeanFollowsTheSigns(t *testing.T) {
	for _, c := range []struct {
		differences  []float64
		p, direction float64
	}{{[]float64{0, 0}, 1, 0}, {[]float64{-1, -2, 0, -3}, 0.25, -1}, {[]float64{1, 2, -3}, 1, 0}} {
		if p, direction := stats.SignedRank(c.differences); p != c.p || direction != c.direction {
			t.Errorf("%v: got %v and %v", c.differences, p, direction)
		}
	}
}

// SciPy has no Holm. These are worked by hand: 4, 3, 2 and 1 times the sorted
// values, never falling and never above 1.
func TestHolm(t *testing.T) {
	if got := stats.Holm([]float64{0.5, 0.0625, 0.75, 0.078125}); !slices.Equal(got, []float64{1, 0.25, 1, 0.25}) {
		t.Error(got)
	}
}
