package proc

import (
	"context"
	"time"

	"github.com/prometheus/procfs"
)

const (
	// fastestGrowth is how many bytes a second a process is thought to take at most.
	fastestGrowth = 2e9
	minPoll       = 20 * time.Millisecond
	maxPoll       = 500 * time.Millisecond
)

// PollInterval returns how long the memory of a group that holds so many bytes can go unread,
// without the group passing limit unseen.
func PollInterval(held, limit int64) time.Duration {
	seconds := float64(limit-held) / fastestGrowth
	seconds = max(minPoll.Seconds(), min(maxPoll.Seconds(), seconds))
	return time.Duration(seconds * float64(time.Second))
}

// WatchMemory returns true as soon as the group holds more than limit bytes, or false once ctx has ended.
// It watches resident memory: a limit on address space would break the Go runtime and sanitizers.
func (g Group) WatchMemory(ctx context.Context, limit int64) (exceeded bool) {
	pause := minPoll
	for ctx.Err() == nil {
		descendants := processes.descendantsOf(g.Leader, pause/2)
		held := heldBy(append([]int{g.Leader}, descendants...), limit)
		if held > limit {
			return true
		}
		pause = PollInterval(held, limit)
		time.Sleep(pause)
	}
	return false
}

// LeaderMemory returns the resident bytes of the leader alone, which is quick to read.
func (g Group) LeaderMemory() int64 { return residentBytes(g.Leader) }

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
	return between(child.RSS, before.RSS, after.RSS) && between(child.VSize, before.VSize, after.VSize)
}

func between[T int | uint](x, a, b T) bool { return min(a, b) <= x && x <= max(a, b) }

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
