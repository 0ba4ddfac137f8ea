package search

import (
	"cmp"
	"slices"

	"github.com/fxamacker/cbor/v2"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/internal/codec"
	"github.com/attune/attune/core/space"
)

// A Tradeoff is a point with the two [Config.FrontMetrics], as the search measured them.
type Tradeoff struct {
	Metrics eval.Metrics
	// Point is nil for the baseline.
	Point *space.Point
}

// In a store, a Tradeoff is one map, with the point under this key beside the metrics.
const pointKey = "point"

// MarshalCBOR writes a Tradeoff as stores hold it.
func (t Tradeoff) MarshalCBOR() ([]byte, error) {
	fields := map[string]any{pointKey: t.Point}
	for name, value := range t.Metrics {
		fields[name] = value
	}
	return codec.Marshal(fields)
}

// UnmarshalCBOR reads what MarshalCBOR writes.
func (t *Tradeoff) UnmarshalCBOR(data []byte) error {
	var fields map[string]cbor.RawMessage
	if err := codec.Unmarshal(data, &fields); err != nil {
		return err
	}
	if err := codec.Unmarshal(fields[pointKey], &t.Point); err != nil {
		return err
	}
	delete(fields, pointKey)
	t.Metrics = eval.Metrics{}
	for name, field := range fields {
		var value float64
		if err := codec.Unmarshal(field, &value); err != nil {
			return err
		}
		t.Metrics[name] = value
	}
	return nil
}

// A front keeps the points that no other beats in both of two metrics, in the order of the first.
type front struct {
	// metrics are empty if no front is wanted.
	metrics   [2]string
	tradeoffs *[]Tradeoff
}

// add ignores a point that lacks one of the metrics.
func (f *front) add(metrics eval.Metrics, p *space.Point) {
	first, second := f.metrics[0], f.metrics[1]
	_, hasFirst := metrics[first]
	_, hasSecond := metrics[second]
	if first == "" || !hasFirst || !hasSecond {
		return
	}
	isNoWorse := func(a, b eval.Metrics) bool { return a[first] <= b[first] && a[second] <= b[second] }
	kept := *f.tradeoffs
	if slices.ContainsFunc(kept, func(t Tradeoff) bool { return isNoWorse(t.Metrics, metrics) }) {
		return
	}
	kept = slices.DeleteFunc(kept, func(t Tradeoff) bool { return isNoWorse(metrics, t.Metrics) })
	kept = append(kept, Tradeoff{eval.Metrics{first: metrics[first], second: metrics[second]}, p})
	slices.SortFunc(kept, func(a, b Tradeoff) int { return cmp.Compare(a.Metrics[first], b.Metrics[first]) })
	*f.tradeoffs = kept
}
