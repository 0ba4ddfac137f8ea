package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// onSignals returns a context that ends with the first Ctrl-C or SIGTERM, and
// one that ends with the second.
func onSignals(ctx context.Context) (first, second context.Context, release func()) {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	second, abandon := context.WithCancelCause(ctx)
	first, interrupt := context.WithCancelCause(second)
	go func() {
		// Tools such as timeout send one signal twice: to attune, and to its group.
		const echo = 200 * time.Millisecond
		var firstAt time.Time
		for range signals {
			if firstAt.IsZero() {
				firstAt = time.Now()
				interrupt(errors.New("interrupted"))
			} else if time.Since(firstAt) > echo {
				abandon(errors.New("interrupted twice; the same command carries on from here"))
				// Whatever heeds no context must not keep the user waiting. Plugins follow.
				time.AfterFunc(3*time.Second, func() { os.Exit(exitNoResult) })
			}
		}
	}()
	return first, second, func() {
		signal.Stop(signals)
		close(signals)
		abandon(nil)
	}
}
