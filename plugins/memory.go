package plugins

import (
	"context"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/prometheus/procfs"

	"github.com/attune/attune/core"
)

const (
	// Memory is read as seldom as it can be without a process that takes fastestGrowth bytes
	// a second passing the cap unseen, within these limits.
	fastestGrowth       = 2e9
	leastPoll, mostPoll = 20 * time.Millisecond, 500 * time.Millisecond
	// Finding a group means listing all processes, so it is done less often.
	groupScanEvery = 200 * time.Millisecond
)

func nextPoll(held, limit int64) time.Duration {
	return time.Duration(max(leastPoll.Seconds(), min(mostPoll.Seconds(), float64(limit-held)/fastestGrowth)) * float64(time.Second))
}

// watchMemory calls trip if a process, with the rest of its group, holds more
// than limit bytes before ctx ends. It watches resident memory: a limit on
// address space would break the Go runtime and sanitizers.
func watchMemory(ctx context.Context, pid int, limit int64, trip func(error)) {
	var (
		others  int64
		scanned time.Time
	)
	for ctx.Err() == nil {
		own := residentBytes(pid)
		if time.Since(scanned) >= groupScanEvery {
			others, scanned = followersResidentBytes(pid), time.Now()
		}
		if own+others > limit {
			trip(&core.Failure{Cause: core.CauseMemory, Message: "the evaluator passed its memory cap of " + humanize.Bytes(uint64(limit))})
			return
		}
		time.Sleep(nextPoll(own+others, limit))
	}
}

// residentBytes returns 0 for a process that is gone.
func residentBytes(pid int) int64 {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return 0
	}
	stat, _ := process.Stat()
	return int64(stat.ResidentMemory())
}

func followersResidentBytes(leader int) (total int64) {
	// Between fork and exec, a child shows its parent's memory as its own.
	const forkedWithoutExec = 0x40
	processes, _ := procfs.AllProcs()
	for _, process := range processes {
		// This is a hundred times quicker than reading each one's file.
		if group, _ := syscall.Getpgid(process.PID); group != leader || process.PID == leader {
			continue
		} else if stat, err := process.Stat(); err == nil && stat.Flags&forkedWithoutExec == 0 {
			total += int64(stat.ResidentMemory())
		}
	}
	return total
}
