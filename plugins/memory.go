package plugins

import (
	"context"
	"sync"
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
	for ctx.Err() == nil {
		held := residentBytes(pid)
		for _, follower := range groups.followersOf(pid) {
			held += residentBytes(follower)
		}
		if held > limit {
			trip(&core.Failure{Cause: core.CauseMemory, Message: "the evaluator passed its memory cap of " + humanize.Bytes(uint64(limit))})
			return
		}
		time.Sleep(nextPoll(held, limit))
	}
}

// residentBytes returns 0 for a process that is gone.
func residentBytes(pid int) int64 {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return 0
	}
	// Between fork and exec, a child shows its parent's memory as its own.
	const forkedWithoutExec = 0x40
	if stat, _ := process.Stat(); stat.Flags&forkedWithoutExec == 0 {
		return int64(stat.ResidentMemory())
	}
	return 0
}

// groups is one listing of the processes, for all evaluators.
var groups listing

type listing struct {
	mu        sync.Mutex
	made      time.Time
	followers map[int][]int
}

func (l *listing) followersOf(leader int) []int {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.made) >= groupScanEvery {
		processes, _ := procfs.AllProcs() // Where there is no /proc, nothing is capped.
		l.followers, l.made = map[int][]int{}, time.Now()
		for _, process := range processes {
			if group, err := syscall.Getpgid(process.PID); err == nil && group != process.PID {
				l.followers[group] = append(l.followers[group], process.PID)
			}
		}
	}
	return l.followers[leader]
}
