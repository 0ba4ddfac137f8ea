package cluster

import (
	"maps"

	"github.com/attune/attune/core"
)

// recentPoints is how many of its last points a slot is taken to hold the states of.
const recentPoints = 8

type slotID struct {
	worker string
	index  int
}

// A slot is one evaluator of a worker, as the coordinator knows it.
type slot struct {
	slotID
	// target is that of its last trial, and recent has its last points of that target.
	target string
	recent []core.Point
}

func (s *slot) remember(request core.Request) {
	if s.target != request.Target {
		s.target = request.Target
		s.recent = nil
	}
	if len(s.recent) == recentPoints {
		s.recent = s.recent[1:]
	}
	s.recent = append(s.recent, request.Point)
}

// savedPhases returns how many of a point's phases need not run again in this slot.
func (s *slot) savedPhases(p core.Point) int {
	most := 0
	for _, q := range s.recent {
		shared := commonPrefix(p.Sequence, q.Sequence)
		cannotWin := shared <= most && len(p.Parts) == 0
		if cannotWin || !maps.Equal(p.Params, q.Params) {
			continue
		}
		if shared == len(p.Sequence) && shared == len(q.Sequence) {
			for name, sequence := range p.Parts {
				shared += commonPrefix(sequence, q.Parts[name])
			}
		}
		most = max(most, shared)
	}
	return most
}

func commonPrefix(a, b []string) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
