package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"
)

const (
	// Tools such as timeout send one signal twice: to attune, and to its group. Two within
	// sameSignal count as one.
	sameSignal = 200 * time.Millisecond
	// Whatever heeds no context must not keep the user waiting for longer than exitDelay. Plugins follow.
	exitDelay = 3 * time.Second
)

// catchSignals returns an interruptCtx that ends with the first Ctrl-C or SIGTERM, and
// a ctx that ends with the second.
func catchSignals(parent context.Context) (ctx, interruptCtx context.Context, release func()) {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	ctx, abandon := context.WithCancelCause(parent)
	interruptCtx, interrupt := context.WithCancelCause(ctx)
	go func() {
		var firstAt time.Time
		for range signals {
			if firstAt.IsZero() {
				firstAt = time.Now()
				interrupt(errors.New("interrupted"))
			} else if time.Since(firstAt) > sameSignal {
				abandon(errors.New("interrupted twice; the same command carries on from here"))
				time.AfterFunc(exitDelay, func() { os.Exit(exitNoResult) })
			}
		}
	}()
	release = func() {
		signal.Stop(signals)
		close(signals)
		abandon(nil)
	}
	return ctx, interruptCtx, release
}
