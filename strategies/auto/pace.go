package auto

import (
	"context"

	"github.com/attune/attune/core"
)

// A batch is this part of the trials so far, and at most widestBatch unless the option asks for more.
const (
	batchDivisor = 4
	widestBatch  = 64
)

// A pacedRun widens its batches as the search goes on. Early trials mostly gain, and each should build on
// the last. Later few do, so little is lost by trying many at once, and they can keep many workers busy.
// The width follows from the trials alone, so the number of workers changes no result.
type pacedRun struct {
	core.Run
	narrowest int
	// budget is what remained at the beginning.
	budget int
}

func (r *pacedRun) batch() int {
	trials := r.budget - r.Remaining()
	return max(r.narrowest, min(trials/batchDivisor, widestBatch))
}

// batchForParts is narrower for a target with so many that a trial takes seconds. The gains of a
// batch are lost if the time ends before they are tried together.
func (r *pacedRun) batchForParts(parts int) int {
	const hundreds = 256
	return max(r.narrowest, r.batch()*hundreds/max(hundreds, min(parts, 4*hundreds)))
}

// try evaluates one point.
func (r *pacedRun) try(ctx context.Context, p core.Point) (core.Trial, error) {
	trials, err := r.Evaluate(ctx, p)
	if err != nil {
		return core.Trial{}, err
	}
	return trials[0], nil
}
