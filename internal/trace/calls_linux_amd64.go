package trace

import (
	"golang.org/x/sys/unix"

	"github.com/attune/attune/core/inputs"
)

const ownArch = unix.AUDIT_ARCH_X86_64

// olderCalls are those that newer architectures do without.
var olderCalls = map[uint32]handler{
	unix.SYS_OPEN:     func(c *call) { c.open(cwd, 0, c.args[1]) },
	unix.SYS_CREAT:    accessing(inputs.Write, cwd, 0),
	unix.SYS_STAT:     accessing(inputs.Stat, cwd, 0),
	unix.SYS_LSTAT:    accessing(inputs.Stat, cwd, 0),
	unix.SYS_ACCESS:   accessing(inputs.Stat, cwd, 0),
	unix.SYS_READLINK: accessing(inputs.Stat, cwd, 0),
	unix.SYS_GETDENTS: (*call).list,
	unix.SYS_UNLINK:   accessing(inputs.Replace, cwd, 0),
	unix.SYS_RMDIR:    accessing(inputs.Replace, cwd, 0),
	unix.SYS_MKDIR:    func(c *call) { c.create(cwd, 0) },
	unix.SYS_MKNOD:    func(c *call) { c.create(cwd, 0) },
	unix.SYS_SYMLINK:  func(c *call) { c.create(cwd, 1) },
	unix.SYS_LINK:     func(c *call) { c.link(cwd, 0, cwd, 1) },
	unix.SYS_RENAME:   func(c *call) { c.rename(cwd, 0, cwd, 1) },
}
