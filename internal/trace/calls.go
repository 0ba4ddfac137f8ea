//go:build linux && (amd64 || arm64)

package trace

import (
	"maps"

	"golang.org/x/sys/unix"

	"github.com/attune/attune/core/inputs"
)

// A handler notes what one system call is about to do.
type handler func(c *call)

// cwd stands in place of an argument's index, for a path that is relative to the current folder.
const cwd = -1

// calls has the system calls that are stopped, by number.
var calls = func() map[uint32]handler {
	all := map[uint32]handler{
		unix.SYS_OPENAT:     func(c *call) { c.open(0, 1, c.args[2]) },
		unix.SYS_OPENAT2:    func(c *call) { c.open(0, 1, c.word(2)) },
		unix.SYS_EXECVE:     func(c *call) { c.execute(cwd, 0) },
		unix.SYS_EXECVEAT:   func(c *call) { c.execute(0, 1) },
		unix.SYS_NEWFSTATAT: accessing(inputs.Stat, 0, 1),
		unix.SYS_STATX:      accessing(inputs.Stat, 0, 1),
		unix.SYS_FACCESSAT:  accessing(inputs.Stat, 0, 1),
		unix.SYS_FACCESSAT2: accessing(inputs.Stat, 0, 1),
		unix.SYS_READLINKAT: accessing(inputs.Stat, 0, 1),
		unix.SYS_CHDIR:      accessing(inputs.Stat, cwd, 0),
		unix.SYS_GETDENTS64: (*call).list,
		unix.SYS_TRUNCATE:   accessing(inputs.Append, cwd, 0),
		unix.SYS_UNLINKAT:   accessing(inputs.Replace, 0, 1),
		unix.SYS_MKDIRAT:    func(c *call) { c.create(0, 1) },
		unix.SYS_MKNODAT:    func(c *call) { c.create(0, 1) },
		unix.SYS_SYMLINKAT:  func(c *call) { c.create(1, 2) },
		unix.SYS_LINKAT:     func(c *call) { c.link(0, 1, 2, 3) },
		unix.SYS_RENAMEAT:   func(c *call) { c.rename(0, 1, 2, 3) },
		unix.SYS_RENAMEAT2:  func(c *call) { c.rename(0, 1, 2, 3) },
		unix.SYS_CONNECT:    (*call).connect,

		unix.SYS_IO_URING_SETUP: hiding("uses io_uring"),
		unix.SYS_CHROOT:         hiding("changes its root folder"),
		unix.SYS_PIVOT_ROOT:     hiding("changes its root folder"),
		unix.SYS_MOUNT:          hiding("mounts a file system"),
		unix.SYS_MOVE_MOUNT:     hiding("mounts a file system"),
		unix.SYS_SETNS:          hiding("enters a container"),
	}
	maps.Copy(all, olderCalls)
	return all
}()

// accessing is for a call with one path. It takes the indexes of the folder and of the path.
func accessing(access inputs.Access, folder, name int) handler {
	return func(c *call) { c.note(access, c.path(folder, name)) }
}

// hiding is for a call after which a program can read files unseen.
func hiding(what string) handler {
	return func(c *call) { c.unknown(what) }
}
