// Package conformance checks what must be true of every strategy, on spaces of
// parameters and of sequences. It does not judge how well a strategy searches.
package conformance

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/attune/attune/core"
)

// caseTimeout is how long one case may take. It is only there to end a hang.
const caseTimeout = time.Minute

// Check runs the cases, and yields the name of each with its fault, or nil.
func Check(ctx context.Context, strategy core.Strategy) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for _, c := range cases {
			if ctx.Err() != nil || !yield(c.name, attempt(ctx, strategy, c.check)) {
				return
			}
		}
	}
}

// Test reports each fault to t, which may be a *testing.T.
func Test(t interface {
	Context() context.Context
	Errorf(format string, args ...any)
}, strategy core.Strategy) {
	for name, err := range Check(t.Context(), strategy) {
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func attempt(ctx context.Context, strategy core.Strategy, check func(*subject) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, caseTimeout,
		fmt.Errorf("it did not end within %v; a strategy must return the first error from Evaluate", caseTimeout))
	defer cancel()
	done := make(chan error, 1)
	go func() {
		s := &subject{ctx: ctx, strategy: strategy}
		if err := check(s); s.err == nil {
			done <- err
		} else {
			done <- s.err
		}
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	// A strategy that heeds its context has more to say than the clock.
	select {
	case err := <-done:
		return errors.Join(context.Cause(ctx), err)
	case <-time.After(5 * time.Second):
		return context.Cause(ctx)
	}
}
