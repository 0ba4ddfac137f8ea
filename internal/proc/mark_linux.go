package proc

import (
	"os"

	"golang.org/x/sys/unix"
)

// A program can leave its process group, lose its parent and clear its environment, but it
// keeps its resource limits. Linux has ignored the limit on file locks since 2.4.25, so
// that one serves as a mark. Its value holds the IDs of this process and of the leader.
const pidBits = 22

func ownMark() uint64 { return (1<<pidBits | uint64(os.Getpid())) << pidBits }

// markDescendants marks a leader, and so all that it starts from now on.
func markDescendants(pid int) {
	var limit unix.Rlimit
	if unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit) == nil {
		limit.Cur = ownMark() | uint64(pid)
		_ = unix.Prlimit(pid, unix.RLIMIT_LOCKS, &limit, nil) // Without a mark, its group is still watched.
	}
}

// markedBy returns the leader, marked by this process, from which another descends, or 0.
func markedBy(pid int) int {
	var limit unix.Rlimit
	if unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit) != nil || limit.Cur>>pidBits != ownMark()>>pidBits {
		return 0
	}
	return int(limit.Cur - ownMark())
}
