package stats_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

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
	draw := func(n int, hasTies bool) []float64 {
		values := make([]float64, n)
		for i := range values {
			values[i] = rng.NormFloat64() + 0.4 + float64(i%3)/5
			if hasTies {
				values[i] = math.Round(2 * values[i])
			}
		}
		return values
	}
	var samples [][]float64
	for _, n := range []int{6, 7, 9, 12, 17, 20, 30, 50, 51, 80, 200} {
		samples = append(samples, draw(n, false), draw(n, true))
	}
	var blocks [][][]float64
	for i, shape := range [][2]int{{4, 3}, {6, 5}, {20, 10}, {11, 4}} {
		blocks = append(blocks, slices.Collect(slices.Chunk(draw(shape[0]*shape[1], i%2 == 1), shape[1])))
	}

	type sampleFigures struct {
		P, Median, Confidence, Shift float64
		Interval, Mean, Share        [2]float64
	}
	type blockFigures struct {
		ChiSquared, P, Critical float64
		Ranks                   []float64
	}
	var got, want struct {
		Samples []sampleFigures
		Blocks  []blockFigures
	}
	for _, s := range samples {
		f := sampleFigures{Median: stats.Median(s), Interval: stats.MedianInterval(s), Confidence: stats.MedianConfidence(len(s)), Mean: stats.MeanInterval(s)}
		f.P, _ = stats.SignedRank(s)
		f.Shift, _ = stats.HodgesLehmann(s)
		f.Share = stats.ShareInterval(floats.Count(func(x float64) bool { return x > 0 }, s), floats.Count(func(x float64) bool { return x < 0 }, s))
		got.Samples = append(got.Samples, f)
	}
	for _, b := range blocks {
		f := blockFigures{Ranks: stats.MeanRanks(b), Critical: stats.CriticalDifference(len(b[0]), len(b))}
		f.ChiSquared, f.P = stats.Friedman(b)
		got.Blocks = append(got.Blocks, f)
	}
	input, _ := json.Marshal(map[string]any{"samples": samples, "blocks": blocks})
	if err := json.Unmarshal([]byte(need.Output(t, "", need.Python(t, "scipy"), "testdata/oracle.py", string(input))), &want); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(1e-6, 0)); diff != "" {
		t.Error(diff)
	}
}

func TestTheIntervalOfAShiftIsWhatTheTestDoesNotReject(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 1))
		sample := make([]float64, rapid.IntRange(6, 50).Draw(t, "n"))
		for i := range sample {
			sample[i] = rng.ExpFloat64()
		}
		rejects := func(shift float64) bool {
			shifted := slices.Clone(sample)
			floats.AddConst(-shift, shifted)
			p, _ := stats.SignedRank(shifted)
			return p <= stats.Alpha
		}
		const step = 1e-11
		_, ends := stats.HodgesLehmann(sample)
		if !rejects(ends[0]-step) || rejects(ends[0]+step) || rejects(ends[1]-step) || !rejects(ends[1]+step) {
			t.Errorf("got %v", ends)
		}
	})
}

func TestFewSamplesClaimNothing(t *testing.T) {
	if estimate, ends := stats.HodgesLehmann([]float64{1, 2, 3, 4, 5}); estimate != 3 || !math.IsNaN(ends[0]) {
		t.Error(estimate, ends)
	}
	// The normal approximation would give 0.046.
	if p, _ := stats.SignedRank(append(make([]float64, 20), 1, 1, 1, 1)); p != 0.125 {
		t.Error(p)
	}
	if chiSquared, p := stats.Friedman([][]float64{{1, 1, 1}, {2, 2, 2}}); chiSquared != 0 || p != 1 {
		t.Error(chiSquared, p)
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
