package plugins

import (
	"context"
	"slices"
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
)

func nextPoll(held, limit int64) time.Duration {
	return time.Duration(max(leastPoll.Seconds(), min(mostPoll.Seconds(), float64(limit-held)/fastestGrowth)) * float64(time.Second))
}

// watchMemory calls trip if an evaluator, with all that it has started, holds more
// than limit bytes before ctx ends. It watches resident memory: a limit on
// address space would break the Go runtime and sanitizers.
func watchMemory(ctx context.Context, pid int, limit int64, trip func(error)) {
	pause := leastPoll
	for ctx.Err() == nil {
		followers := families.followersOf(pid, pause/2)
		held := heldBy(append([]int{pid}, followers...), limit)
		if held > limit {
			message := "the evaluator passed its memory cap of " + humanize.Bytes(uint64(limit))
			trip(&core.Failure{Cause: core.CauseMemory, Message: message})
			killFollowers(pid)
			return
		}
		pause = nextPoll(held, limit)
		time.Sleep(pause)
	}
}

// killFollowers also ends those that have left the evaluator's process group, which
// would otherwise keep their memory.
func killFollowers(leader int) {
	for _, pid := range families.followersOf(leader, 0) {
		_ = syscall.Kill(pid, syscall.SIGKILL) // It fails only if the process is gone.
	}
}

// forkedWithoutExec is the kernel's PF_FORKNOEXEC, among the flags of a process.
const forkedWithoutExec = 0x40

// heldBy returns the memory of some processes. The sum of their resident sizes is cheap,
// but counts the pages that a fork shares once for each process. So where that sum passes
// the limit and one of them is a fork, each page is divided among those that share it.
func heldBy(pids []int, limit int64) int64 {
	var (
		resident int64
		hasFork  bool
	)
	for _, pid := range pids {
		stat := statOf(pid)
		resident += int64(stat.ResidentMemory())
		hasFork = hasFork || stat.Flags&forkedWithoutExec != 0
	}
	if resident <= limit || !hasFork {
		return resident
	}
	// A fork or an exit in the middle of a reading counts some pages twice.
	return min(proportionalBytes(pids), proportionalBytes(pids))
}

func proportionalBytes(pids []int) int64 {
	var total int64
	for _, pid := range pids {
		process, err := procfs.NewProc(pid)
		if err != nil || borrowsParentsMemory(pid) {
			continue
		}
		if rollup, err := process.ProcSMapsRollup(); err == nil {
			total += int64(rollup.Pss)
		} else {
			total += residentBytes(pid)
		}
	}
	return total
}

// borrowsParentsMemory knows a child between vfork and exec, which shows its parent's
// memory as its own. The parent's sizes are read twice, since its other threads run on.
func borrowsParentsMemory(pid int) bool {
	child := statOf(pid)
	if child.Flags&forkedWithoutExec == 0 {
		return false
	}
	before := statOf(child.PPID)
	child = statOf(pid)
	after := statOf(child.PPID)
	between := func(x, a, b int) bool { return min(a, b) <= x && x <= max(a, b) }
	return between(child.RSS, before.RSS, after.RSS) && between(int(child.VSize), int(before.VSize), int(after.VSize))
}

// statOf returns zeros for a process that is gone.
func statOf(pid int) procfs.ProcStat {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return procfs.ProcStat{}
	}
	stat, _ := process.Stat()
	return stat
}

func residentBytes(pid int) int64 { return int64(statOf(pid).ResidentMemory()) }

// families is one listing of the processes, for all evaluators.
var families listing

type listing struct {
	mu        sync.Mutex
	made      time.Time
	followers map[int][]int
}

// followersOf returns the processes that are in an evaluator's group, or bear its mark.
// It lists all processes again if the last listing is older than maxAge.
func (l *listing) followersOf(leader int, maxAge time.Duration) []int {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.made) < maxAge {
		return l.followers[leader]
	}
	processes, _ := procfs.AllProcs() // Where there is no /proc, nothing is capped.
	l.followers = map[int][]int{}
	l.made = time.Now()
	for _, process := range processes {
		group, _ := syscall.Getpgid(process.PID) // One that is gone follows no evaluator.
		for _, owner := range slices.Compact([]int{group, markedBy(process.PID)}) {
			if owner > 0 && owner != process.PID {
				l.followers[owner] = append(l.followers[owner], process.PID)
			}
		}
	}
	return l.followers[leader]
}
