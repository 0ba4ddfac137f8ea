package eval

import "fmt"

// A Recording is what was measured of a target before, at every point of its space. Each
// list has an entry for each of the space's Rows, in their order.
type Recording struct {
	// Metrics holds what a build gives, and NaN where it gives no such metric. A point that fails has none.
	Metrics map[string][]float64
	// Repeats holds the single measurements behind some metrics. A row may have none.
	Repeats map[string][][]float64
	// BuildSeconds and RunSeconds are how long the trials took. Both are empty if that is not known.
	BuildSeconds, RunSeconds []float64
}

// HasTimes reports whether it is known how long the trials took.
func (r *Recording) HasTimes() bool { return r != nil && len(r.RunSeconds) > 0 }

// Check returns an error unless every list has an entry for each of so many rows.
func (r *Recording) Check(rows int) error {
	lengths := []int{}
	for _, values := range r.Metrics {
		lengths = append(lengths, len(values))
	}
	for _, repeats := range r.Repeats {
		lengths = append(lengths, len(repeats))
	}
	if r.HasTimes() {
		lengths = append(lengths, len(r.BuildSeconds), len(r.RunSeconds))
	}
	for _, length := range lengths {
		if length != rows {
			return fmt.Errorf("the evaluator's recording has a list of %d entries, but its space has %d rows", length, rows)
		}
	}
	return nil
}
