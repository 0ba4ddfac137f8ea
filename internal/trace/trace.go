// Package trace learns which files the programs of an evaluator use.
//
// On Linux, a seccomp filter stops a program at each system call that takes a path. The host
// notes the path, and lets the call go on. Unlike ptrace, this leaves debuggers and sanitizers
// working, and unlike LD_PRELOAD it sees static programs. It is no sandbox.
//
// There are three kinds of process:
//
//   - The host has a [Tracer], which listens to the filters. It must be an ancestor of the
//     programs, because many systems let no other process read their memory.
//   - An evaluator installs a filter, and sends its listener to the host. A built-in one does so
//     on one thread, from which [Start] starts programs, and is free to start others untraced. A
//     plugin is traced as a whole, by way of [Tracer.Wrap].
//   - A keeper waits beside each listener, and answers it once the host is gone. Without one, a
//     daemon that a build has left behind, such as a compiler's cache, could open no more files.
package trace

import (
	"sync/atomic"
	"time"

	"github.com/attune/attune/core/inputs"
)

// A Tracer notes the accesses of a host's evaluators in a log.
type Tracer struct {
	log   *inputs.Log
	calls atomic.Int64
	// disabled is set once a program has been met that must not be traced.
	disabled atomic.Bool
	system
}

// Calls returns how many system calls have been delayed so far.
func (t *Tracer) Calls() int64 { return t.calls.Load() }

// Delay is about what tracing adds to one system call.
const Delay = 20 * time.Microsecond

// Disable gives up tracing, for a reason that goes into the log.
func (t *Tracer) Disable(why string) {
	t.log.Unknown(why)
	t.disabled.Store(true)
}

// Disabled reports whether a program has been met that does not work as usual while it is
// traced, such as sudo. Evaluators that start from now on are not traced, and the others
// should be replaced.
func (t *Tracer) Disabled() bool { return t.disabled.Load() }

// CannotStart is the exit status of a wrapped command whose program could not be started.
const CannotStart = 126
