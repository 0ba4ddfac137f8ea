package hazard

import (
	"fmt"
	"time"

	"golang.org/x/sys/unix"

	"github.com/attune/attune/core"
)

// checks is how often within its limit a step is looked at.
const checks = 10

// Watch does some work, and gives it up if one step takes more than a limit of the processor's time.
// Nothing can stop LLVM, so the process must then end, which the host sees to after any timeout.
func (l *Log) Watch(limit time.Duration, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	ticker := time.NewTicker(limit / checks)
	defer ticker.Stop()
	var (
		steps int
		since time.Duration
	)
	for {
		select {
		case err := <-done:
			return err
		case <-ticker.C:
		}
		l.mu.Lock()
		if l.steps != steps {
			steps = l.steps
			since = processorTime()
		}
		what := l.what
		hangs := what != "" && processorTime()-since > limit
		if hangs {
			l.write(deathsToBan)
		}
		l.mu.Unlock()
		if hangs {
			return &core.Failure{Cause: core.CauseTimeout, Message: fmt.Sprintf("%s did not end in %v", what, limit)}
		}
	}
}

// processorTime is this process's. Unlike the clock's, it does not grow on a busy or a suspended machine.
func processorTime() time.Duration {
	var usage unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_SELF, &usage) // It fails only for wrong arguments.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
