package cluster

import (
	"strings"
	"testing"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
)

func request(target, phases string) core.Request {
	return core.Request{Target: target, Point: core.Point{Sequence: strings.Split(phases, "")}}
}

func TestAWorkerGetsWhatItHoldsMostOf(t *testing.T) {
	m := newMatcher()
	a, b := m.slot("a"), m.slot("b")
	m.seat(a, request("f", "abcd"))
	m.seat(b, request("f", "xyz"))
	for _, r := range []core.Request{request("g", "abcd"), request("f", "q"), request("f", "abx"), request("f", "xyq"), request("f", "abcx")} {
		m.wait(&lease{request: r})
	}
	var got []string
	for _, l := range []*lease{m.bestOwn(a), m.bestOwn(b), m.neediest(), m.bestOwn(b), m.bestOwn(b)} {
		got = append(got, l.request.Target+":"+strings.Join(l.request.Point.Sequence, ""))
	}
	if want := "f:abcx f:xyq g:abcd f:q f:abx"; strings.Join(got, " ") != want || m.neediest() != nil {
		t.Errorf("got %q, want %q", got, want)
	}
	m.lingering = []*seat{{slot: a}, {slot: b}}
	if m.bestSeat(request("g", "xy")) != nil || m.bestSeat(request("f", "xy")).slot != b || m.bestSeat(request("f", "xy")).slot != a {
		t.Error("a trial did not go to the seat that holds it")
	}
}

func TestAMessagePastTheServersLimit(t *testing.T) {
	c, err := Listen(t.Context(), "127.0.0.1:0", Access{Name: "n", Token: "t"}, hclog.NewNullLogger())
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	var got report
	sent := report{Build: &core.Build{Trace: make(core.Trace, c.conn.MaxPayload()/16)}}
	data, err := c.seal(t.Context(), sent)
	if err == nil {
		err = c.unseal(t.Context(), data, &got)
	}
	if err != nil || len(data) > 100 || len(got.Build.Trace) != len(sent.Build.Trace) {
		t.Errorf("got %d bytes and %v", len(data), err)
	}
}
