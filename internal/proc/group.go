package proc

import (
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

// A Group is a child that was started with [NewGroup], and all that it starts.
type Group struct {
	// Leader is the child's process ID.
	Leader int
}

// Track has the processes that the leader starts from now on count against the memory cap even if they
// leave its process group.
func (g Group) Track() { markDescendants(g.Leader) }

// Kill ends all that are in the process group. The zero Group has none.
func (g Group) Kill() {
	if g.Leader != 0 {
		_ = syscall.Kill(-g.Leader, syscall.SIGKILL) // It fails only if all are dead.
	}
}

// KillDescendants ends all but the leader, even those that have left the process group.
func (g Group) KillDescendants() {
	for _, pid := range processes.descendantsOf(g.Leader, 0) {
		_ = syscall.Kill(pid, syscall.SIGKILL) // It fails only if the process is gone.
	}
}

// processes is one listing for all groups, since a listing is slow to make.
var processes listing

type listing struct {
	mu          sync.Mutex
	made        time.Time
	descendants map[int][]int
}

// descendantsOf returns the processes that are in a leader's group, or bear its mark.
// It lists all processes again if the last listing is older than maxAge.
func (l *listing) descendantsOf(leader int, maxAge time.Duration) []int {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.made) < maxAge {
		return l.descendants[leader]
	}
	all, _ := procfs.AllProcs() // Where there is no /proc, nothing is capped.
	l.descendants = map[int][]int{}
	l.made = time.Now()
	for _, process := range all {
		group, _ := syscall.Getpgid(process.PID) // One that is gone belongs to no group.
		for _, owner := range slices.Compact([]int{group, markedBy(process.PID)}) {
			if owner > 0 && owner != process.PID {
				l.descendants[owner] = append(l.descendants[owner], process.PID)
			}
		}
	}
	return l.descendants[leader]
}
