package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/attune/attune/core"
)

// A lease is a trial's claim on a seat.
type lease struct {
	desk    *desk
	request core.Request
	place   int64
	seat    *seat
	since   time.Time
	seated  chan struct{}
	results chan report
	// doubted says that a worker has been sent away over it.
	doubted bool
}

func (l *lease) call(ctx context.Context, o order) (r report, err error) {
	d, s := l.desk, l.seat
	d.mu.Lock()
	o.Call = s.call.Call + 1
	s.call, s.pending = o, true
	d.send(s)
	d.mu.Unlock()
	select {
	case r = <-l.results:
	case <-ctx.Done():
		return r, context.Cause(ctx)
	case <-d.broken.Done():
		return r, context.Cause(d.broken)
	}
	if r.Error != "" {
		return r, fmt.Errorf("the worker on %s: %s", r.Host, r.Error)
	}
	r, objection, err := d.judge.review(ctx, o, r)
	if objection != "" {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.dismiss(r, objection)
	}
	if err == nil && r.Failure != nil {
		return r, r.Failure
	}
	return r, err
}

func (l *lease) Build(ctx context.Context, request core.Request) (*core.Build, error) {
	r, err := l.call(ctx, order{Request: request})
	if err == nil && r.Build == nil {
		err = errors.New("a worker gave no build")
	}
	return r.Build, err
}

func (l *lease) Measure(ctx context.Context, request core.Request) (core.Metrics, error) {
	r, err := l.call(ctx, order{Request: request, Measure: true})
	return r.Metrics, err
}

// A worker waits for its target's next point for a share of the time that the last one took, within limits.
const lingerShare, leastLinger, mostLinger = 4, 5 * time.Millisecond, 500 * time.Millisecond

// Release keeps the worker on its target if that has another trial, or gets one soon.
func (l *lease) Release() {
	d := l.desk
	d.mu.Lock()
	defer d.mu.Unlock()
	s := l.seat
	if s == nil {
		d.forget(l)
		return
	}
	s.lease = nil
	if d.unseat(l.request); s.asking == nil || d.unfit[s.slot.worker] != "" {
		d.vacate(s)
	} else if next := d.bestOwn(s.slot); next != nil {
		d.bind(s, next)
	} else {
		d.lingering = append(d.lingering, s)
		call := s.call.Call
		time.AfterFunc(min(mostLinger, leastLinger+time.Since(l.since)/lingerShare), func() {
			d.mu.Lock()
			defer d.mu.Unlock()
			if s.lease == nil && s.call.Call == call {
				d.vacate(s)
			}
		})
	}
}
