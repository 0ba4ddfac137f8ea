package surrogate

import (
	"math"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/strategies/auto/internal/gp"
)

// A failureModel learns where trials fail, apart from what they cost. If failures counted as bad costs,
// the points next to them would look bad too, and the best is often one of those.
type failureModel struct {
	model *gp.Model
	// points have the labels 1 for a failure and -1 for a success.
	points [][]int
	labels []float64
	// isFitted is false until both have been seen.
	isFitted bool
}

func newFailureModel(space *core.Space) *failureModel { return &failureModel{model: gp.New(space)} }

func (f *failureModel) add(at []int, hasFailed bool) {
	label := -1.0
	if hasFailed {
		label = 1
	}
	f.points = append(f.points, at)
	f.labels = append(f.labels, label)
}

// learn updates the model. A fit keeps only the latest points, which are near to where the search is.
func (f *failureModel) learn(fit bool) {
	if f.isFitted && !fit {
		f.model.Observe(f.points, f.labels)
		return
	}
	old := max(0, len(f.points)-modelSize)
	f.points = f.points[old:]
	f.labels = f.labels[old:]
	f.isFitted = slices.Contains(f.labels, 1) && slices.Contains(f.labels, -1)
	if f.isFitted {
		f.model.Fit(f.points, f.labels, 2)
	}
}

// chanceOfSuccess takes a model that may be nil.
func (f *failureModel) chanceOfSuccess(at []int) float64 {
	if f == nil || !f.isFitted {
		return 1
	}
	// The mean label lies between -1 and 1. This is steep where it changes its sign.
	const steepness = 4
	return 1 / (1 + math.Exp(steepness*f.model.Guess(at).Mean))
}
