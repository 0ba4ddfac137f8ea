package ranking

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/interp"
)

type fitPoint struct{ x, y float64 }

// baggedFit returns, at each x, the mean of a falling fit for each run. Each is to a random
// share 1/√runs of the points, which are in the order of x.
func baggedFit(rng *rand.Rand, points []fitPoint, runs int, xs []float64) []float64 {
	size := max(1, int(float64(len(points))/math.Sqrt(float64(runs))))
	weights := make([]float64, len(points))
	sums := make([]float64, len(xs))
	for range runs {
		clear(weights)
		for range size {
			weights[rng.IntN(len(points))]++
		}
		floats.Add(sums, mapSlice(xs, fitFalling(points, weights)))
	}
	floats.Scale(1/float64(runs), sums)
	return sums
}

// A block is a stretch of x in which a fit is level.
type block struct{ first, last, mean, weight float64 }

func (b block) joined(next block) block {
	weight := b.weight + next.weight
	return block{b.first, next.last, (b.mean*b.weight + next.mean*next.weight) / weight, weight}
}

// fitFalling is isotonic regression, by pooling adjacent violators. The points are in the order of x.
// The fit is linear between its blocks, and level beyond them.
func fitFalling(points []fitPoint, weights []float64) func(x float64) float64 {
	var blocks []block
	for _, next := range blocksOfEqualX(points, weights) {
		for len(blocks) > 0 && blocks[len(blocks)-1].mean <= next.mean {
			next = blocks[len(blocks)-1].joined(next)
			blocks = blocks[:len(blocks)-1]
		}
		blocks = append(blocks, next)
	}
	if len(blocks) == 1 {
		return interp.Constant(blocks[0].mean).Predict
	}
	var xs, ys []float64
	for _, b := range blocks {
		for _, x := range slices.Compact([]float64{b.first, b.last}) {
			xs = append(xs, x)
			ys = append(ys, b.mean)
		}
	}
	var line interp.PiecewiseLinear
	_ = line.Fit(xs, ys) // It always returns nil.
	return line.Predict
}

func blocksOfEqualX(points []fitPoint, weights []float64) []block {
	var blocks []block
	for i, p := range points {
		next := block{p.x, p.x, p.y, weights[i]}
		last := len(blocks) - 1
		switch {
		case next.weight == 0:
		case last >= 0 && blocks[last].last == p.x:
			blocks[last] = blocks[last].joined(next)
		default:
			blocks = append(blocks, next)
		}
	}
	return blocks
}
