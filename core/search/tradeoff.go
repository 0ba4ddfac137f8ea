package search

import (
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
