package cluster

import (
	"strings"
	"testing"

	"github.com/attune/attune/core"
)

func request(target, phases string) core.Request {
	return core.Request{Target: target, Point: core.Point{Sequence: strings.Split(phases, "")}}
}

func TestAWorkerGetsWhatItHoldsMostOf(t *testing.T) {
	m := newMatcher()
	a, b := m.slot("a", 0), m.slot("b", 0)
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
