package cluster

import (
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/attune/attune/core"
)

// transmit returns a message as the other side reads it.
func transmit[T any](t *testing.T, conn *connection, message T) (received T) {
	t.Helper()
	data, err := conn.encode(t.Context(), message)
	if err == nil {
		err = conn.decode(t.Context(), data, &received)
	}
	if err != nil {
		t.Fatal(err)
	}
	return received
}

func TestACallCrossesUnchanged(t *testing.T) {
	point := core.Point{
		Sequence: []string{"a", "b"},
		Parts:    map[string][]string{"f": {"c"}},
		Params:   map[string]core.Value{"x": {Int: -4}, "y": {Name: "fast"}},
	}
	sent := call{kind: measureCall, request: core.Request{Target: "t", Point: point, Timing: true}}
	o, err := sent.toOrder()
	if err != nil {
		t.Fatal(err)
	}
	got, err := callFromOrder(transmit(t, listen(t).conn, o))
	if diff := cmp.Diff(sent, got, cmp.AllowUnexported(call{})); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestResultsCrossUnchanged(t *testing.T) {
	conn := listen(t).conn
	hash := core.HashOf("state")
	for kind, results := range map[callKind][]result{
		buildCall: {
			{build: &core.Build{}},
			{build: &core.Build{Trace: core.Trace{hash, hash}, Code: hash, Metrics: core.Metrics{"a": 1}}},
			{failure: &core.Failure{Cause: core.CauseBuild, Message: "no", Command: []string{"cc"}, Output: "why"}},
		},
		measureCall: {{}, {metrics: core.Metrics{"a": math.Inf(1)}}, {failure: &core.Failure{}}},
	} {
		for _, sent := range results {
			r, err := sent.toReport()
			if err != nil {
				t.Fatal(err)
			}
			got, err := resultFromReport(transmit(t, conn, r), kind)
			if diff := cmp.Diff(sent, got, cmp.AllowUnexported(result{})); err != nil || diff != "" {
				t.Error(err, diff)
			}
		}
	}
}
