package cache

import (
	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/space"
)

// A future is a measurement that is done, or that one goroutine is making.
type future struct {
	// done is closed once the other fields are set.
	done        chan struct{}
	measurement Measurement
	err         error
}

// alreadyDone is the channel of every future that was loaded from a store.
var alreadyDone = func() chan struct{} {
	done := make(chan struct{})
	close(done)
	return done
}()

// Measure returns the measurement of a build: from the tiers that go by its code, or else by
// calling measure. If equal code is being measured, it calls beforeWaiting, and waits for that.
func (c *Cache) Measure(
	p space.Point, build *eval.Build, measure func() (Measurement, error), beforeWaiting func(),
) (Measurement, Tier, error) {
	f, tier := c.findFuture(p, build)
	switch tier {
	case Inferred:
		f.measurement.Metrics = build.Inferred
		close(f.done)
	case Measured:
		f.measurement, f.err = measure()
		close(f.done)
		return f.measurement, tier, f.err
	}
	select {
	case <-f.done:
	default:
		beforeWaiting()
		<-f.done
	}
	if f.err != nil {
		// The other measurement was cut short by the end of the search. The winner may still need it.
		measurement, err := measure()
		return measurement, Measured, err
	}
	return f.measurement, tier, nil
}

// findFuture returns the measurement of equal code. If the tier is Inferred or Measured
// there is none, and the caller must complete the new future.
func (c *Cache) findFuture(p space.Point, build *eval.Build) (*future, Tier) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if f, ok := c.byCode[build.Code]; ok {
		if _, ok := c.leaves[leafOf(p, build)]; ok && !c.off[Active] {
			return f, Active
		}
		if !c.off[Identical] {
			return f, Identical
		}
	}
	if f, ok := c.byCanonicalCode[build.Canonical]; ok && !c.off[Equivalent] {
		c.indexByCode(build.Code, space.Hash{}, f)
		return f, Equivalent
	}
	f := &future{done: make(chan struct{})}
	c.indexByCode(build.Code, build.Canonical, f)
	if build.Inferred != nil && !c.off[Inferred] {
		return f, Inferred
	}
	return f, Measured
}

func (c *Cache) indexByCode(code, canonical space.Hash, f *future) {
	if !code.IsZero() {
		c.byCode[code] = f
	}
	if !canonical.IsZero() {
		c.byCanonicalCode[canonical] = f
	}
}
