package regions

// This file chooses the sizes at which a region is timed, and those at which it is checked.

import (
	"github.com/dustin/go-humanize"

	"github.com/attune/attune/evaluators/internal/setting"
	"github.com/attune/attune/evaluators/loopnest/internal/expr"
	"github.com/attune/attune/evaluators/loopnest/internal/scop"
)

const (
	// A size that only repeats work on the same data, as the number of time steps does, is cut while there
	// are over enoughWork instances. It keeps minRepeats for each thread, so that tiles in time can show their gain.
	enoughWork, minRepeats = 1e8, 32
	// Past maxWork instances, all large sizes are cut.
	maxWork, largeSize = 8.2e9, 256
)

func isValid(m *scop.Model, sizes expr.Values) bool {
	m.ISL.Begin(0)
	return m.Holds(sizes) && m.CheckBounds(sizes) == nil
}

func timedSizes(m *scop.Model, threads int) expr.Values {
	sizes := m.Sizes
	work := m.Work(sizes)
	// try takes other sizes if they are valid, and have less work.
	try := func(smaller expr.Values) bool {
		less := m.Work(smaller)
		if less > 0.99*work || !isValid(m, smaller) {
			return false
		}
		sizes, work = smaller, less
		return true
	}
	for _, repeats := range m.Params {
		smaller := m.Resized(sizes, func(p *scop.Param, value int64) int64 {
			if p != repeats {
				return value
			}
			return min(value, max(int64(minRepeats*threads), int64(float64(value)*enoughWork/work)))
		})
		if m.Bytes(smaller) > 0.999*m.Bytes(sizes) {
			try(smaller)
		}
	}
	cutLarge := func(_ *scop.Param, value int64) int64 { return max(min(value, largeSize), value-value/16) }
	for work > maxWork {
		if !try(m.Resized(sizes, cutLarge)) {
			break
		}
	}
	return sizes
}

func (t *target) largestSize() int64 {
	largest := int64(1)
	for _, size := range t.Sizes {
		largest = max(largest, t.timed[size.Symbol])
	}
	return largest
}

// scaledSizes maps all into a range, and keeps their order. It returns nil if the tuned code would not run at those.
func (t *target) scaledSizes(least, most int64) expr.Values {
	sizes := t.model.Resized(t.timed, func(_ *scop.Param, value int64) int64 {
		return min(value, least+value*(most-least)/t.largestSize())
	})
	if !isValid(t.model, sizes) {
		return nil
	}
	return sizes
}

// smallSizes returns those at which a finalist is checked too, the largest last.
func (t *target) smallSizes() (all []expr.Values) {
	for _, limits := range [][2]int64{{3, 7}, {9, 37}, {21, 211}} {
		if sizes := t.scaledSizes(limits[0], limits[1]); sizes != nil && t.model.Work(sizes) < enoughWork {
			all = append(all, sizes)
		}
	}
	return all
}

// checkMemory allows for the harness's copy of what is written, and for expansions.
func checkMemory(t *target, limit int64) error {
	most := 0.0
	for _, v := range t.variants {
		most = max(most, v.Bytes(t.timed)-t.model.Bytes(t.timed))
	}
	for _, v := range t.model.Used() {
		first, last := t.model.Span(v, t.timed)
		bytes := (last - min(0, first) + 1) * float64(v.Type.Size)
		most += bytes
		if t.model.IsWritten(v) {
			most += 1.2 * bytes
		}
	}
	if most <= 0.8*float64(limit) {
		return nil
	}
	return setting.Errorf("sizes", "the arrays of %s and the check's copy of its results take %s, "+
		"and may have 80%% of the memory cap of %s; make them smaller, or raise memory",
		t.name, humanize.Bytes(uint64(most)), humanize.Bytes(uint64(limit)))
}
