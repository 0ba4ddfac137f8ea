package pareto_test

import (
	"math/rand/v2"
	"testing"

	"github.com/attune/attune/core/pareto"
)

// With whole numbers, the hypervolume is the number of unit cubes that some point dominates.
func TestHypervolumeCountsCubes(t *testing.T) {
	const side = 5
	rng := rand.New(rand.NewPCG(1, 1))
	for round := range 200 {
		dimensions := 2 + round%4
		points := make([][]float64, rng.IntN(12))
		var reference []float64
		cubes := 1
		for range dimensions {
			for i := range points {
				points[i] = append(points[i], float64(rng.IntN(side+2)))
			}
			reference = append(reference, side)
			cubes *= side
		}
		want := 0.0
		for cube := range cubes {
			for _, p := range points {
				isBelow := true
				for k, rest := 0, cube; k < dimensions; k, rest = k+1, rest/side {
					isBelow = isBelow && p[k] <= float64(rest%side)
				}
				if isBelow {
					want++
					break
				}
			}
		}
		if got := pareto.Hypervolume(points, reference); got != want {
			t.Fatalf("%v: got %v, want %v", points, got, want)
		}
	}
}
