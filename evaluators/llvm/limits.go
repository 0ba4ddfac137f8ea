package llvm

import (
	"math"
	"time"

	"github.com/attune/attune/internal/overtime"
)

// This file has the limits and estimates that follow from the size of a target, and from its baseline's compile time.

const (
	// largeSource is the lines of untouched IR, about 10,000 of C, above which a trial of many phases takes too long.
	largeSource = 60_000
	// startTime is about that of one run of opt on nothing.
	startTime = 20 * time.Millisecond
	// checkTime is about that of the built-in check, in compiles.
	checkTime = 5
)

func (t *target) compileTime() (total time.Duration) {
	for _, s := range t.sources {
		total += s.CompileTime
	}
	return total
}

// stepTimeout is the time after which one phase is taken to hang.
func (t *target) stepTimeout() time.Duration {
	return (10*time.Second + 10*t.compileTime()).Round(time.Second)
}

// buildTimeout is enough for a first trial, which has no earlier work to lean on.
func (t *target) buildTimeout() time.Duration { return 40 * t.compileTime() }

// extendTimeout has the host wait so long for the call under way, unless the user has set a timeout.
func (e *evaluator) extendTimeout(timeout time.Duration) error {
	if _, isSet := e.setup.Settings["timeout"]; isSet || timeout <= e.setup.Timeout {
		return nil
	}
	return overtime.Ask(timeout)
}

// exportTime estimates that of building a winner as the user will.
func (e *evaluator) exportTime(t *target) (total time.Duration) {
	for _, s := range t.sources {
		total += 2 * s.CompileTime
		if !e.buildsInProcess(s) {
			// The Makefile has a run of opt for each step, and functions share more steps the more there are.
			steps := 20 + 4*math.Sqrt(float64(len(s.Guards.Functions)))
			total += time.Duration(steps * float64(startTime+s.CompileTime/25))
		}
	}
	return total
}

// examineTime estimates that of the built-in check.
func (t *target) examineTime() time.Duration {
	if !t.program.Settings.Verify {
		return 0
	}
	estimate := checkTime * t.compileTime()
	if t.program.Image == nil {
		// A small source may take three times that. Among the many of a project, it evens out.
		estimate += min(2*estimate, 3*time.Second)
	}
	return estimate
}

// memoryCap is the user's, or else enough for the largest source.
func (e *evaluator) memoryCap() int64 {
	const base, perLine = 600e6, 2500
	limit := e.setup.Memory
	if _, isSet := e.setup.Settings["memory"]; isSet {
		return limit
	}
	for _, s := range e.allSources() {
		limit = max(limit, base+perLine*int64(s.Lines))
	}
	return limit
}
