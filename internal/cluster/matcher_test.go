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
	a := m.slot("a", 0)
	b := m.slot("b", 0)
	m.noteStart(a, request("f", "abcd"))
	m.noteStart(b, request("f", "xyz"))
	m.enqueue(&lease{request: request("g", "abcd")})
	for _, phases := range []string{"q", "abx", "xyq", "abcx"} {
		m.enqueue(&lease{request: request("f", phases)})
	}
	taken := []*lease{m.takeBestFor(a), m.takeBestFor(b), m.takeLeastServed(), m.takeBestFor(b), m.takeBestFor(b)}
	var got []string
	for _, l := range taken {
		got = append(got, l.request.Target+":"+strings.Join(l.request.Point.Sequence, ""))
	}
	if want := "f:abcx f:xyq g:abcd f:q f:abx"; strings.Join(got, " ") != want || m.takeLeastServed() != nil {
		t.Errorf("got %q, want %q", got, want)
	}

	m.addIdle(&assignment{slot: a})
	m.addIdle(&assignment{slot: b})
	other := m.takeIdle(request("g", "xy"))
	first := m.takeIdle(request("f", "xy"))
	second := m.takeIdle(request("f", "xy"))
	if other != nil || first.slot != b || second.slot != a {
		t.Error("a trial did not go to the slot that holds it")
	}
}
