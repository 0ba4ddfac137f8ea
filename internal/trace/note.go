//go:build linux && (amd64 || arm64)

package trace

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/attune/attune/core/inputs"
)

// A call is a system call that is stopped.
type call struct {
	*notification
	tracer *Tracer
}

func (t *Tracer) note(n *notification) {
	c := &call{n, t}
	if n.arch != ownArch {
		c.disableTracing("is for another architecture") // Every call of it would be stopped.
		return
	}
	if n.number == unix.SYS_RT_SIGACTION {
		c.restartAfterChildren()
		return
	}
	calls[n.number](c)
}

// note takes "" for a call that names no path.
func (c *call) note(access inputs.Access, path string) {
	if path != "" {
		c.tracer.log.Note(access, path)
	}
}

func (c *call) unknown(what string) {
	name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", c.thread))
	c.tracer.log.Unknown(fmt.Sprintf("the program %s %s", bytes.TrimSpace(name), what))
}

func (c *call) disableTracing(what string) {
	c.unknown(what)
	c.tracer.disabled.Store(true)
}

func (c *call) open(folder, name int, flags uint64) {
	path := c.path(folder, name)
	mode := flags & unix.O_ACCMODE
	switch {
	case flags&(unix.O_PATH|unix.O_DIRECTORY) != 0:
		c.note(inputs.Stat, path)
	case flags&(unix.O_TRUNC|unix.O_EXCL) != 0:
		c.note(inputs.Write, path)
	case mode == unix.O_WRONLY:
		c.note(inputs.Append, path)
	case flags&unix.O_CREAT != 0 && !exists(path):
		c.note(inputs.Write, path)
	case mode == unix.O_RDWR:
		c.note(inputs.Read, path)
		c.note(inputs.Append, path)
	default:
		c.note(inputs.Read, path)
	}
}

// create is for a call that fails if the path exists.
func (c *call) create(folder, name int) {
	path := c.path(folder, name)
	if !exists(path) {
		c.note(inputs.Replace, path)
	}
}

func (c *call) link(oldFolder, oldName, newFolder, newName int) {
	c.note(inputs.Read, c.path(oldFolder, oldName))
	c.create(newFolder, newName)
}

func (c *call) rename(oldFolder, oldName, newFolder, newName int) {
	old := c.path(oldFolder, oldName)
	c.note(inputs.Read, old)
	c.note(inputs.Replace, old)
	c.note(inputs.Replace, c.path(newFolder, newName))
}

func (c *call) list() {
	c.note(inputs.List, c.folder(0))
}

func (c *call) execute(folder, name int) {
	path := c.path(folder, name)
	c.note(inputs.Read, path)
	// The kernel opens a script's interpreter with no further call.
	c.note(inputs.Read, interpreterOf(path))
	if os.Geteuid() != 0 && gainsPrivileges(path) {
		c.disableTracing("starts " + filepath.Base(path) + ", which needs privileges")
	}
}

// localServices are the sockets that the C library tries by itself, for users' names and for logging.
var localServices = []string{
	"/var/run/nscd/", "/run/nscd/", "/run/systemd/userdb/", "/var/lib/sss/", "/dev/log", "/run/systemd/journal/",
}

// connect notes that the answers of a server cannot be checked later.
func (c *call) connect() {
	address := c.read(c.args[1], min(int(c.args[2]), unix.SizeofSockaddrUnix))
	if len(address) < 2 {
		return
	}
	family := binary.NativeEndian.Uint16(address)
	if family == unix.AF_UNSPEC || family == unix.AF_NETLINK {
		return
	}
	if family == unix.AF_UNIX {
		path := unix.ByteSliceToString(address[2:])
		if slices.ContainsFunc(localServices, func(prefix string) bool { return strings.HasPrefix(path, prefix) }) {
			return
		}
		if filepath.IsAbs(path) && !exists(path) {
			c.note(inputs.Stat, path)
			return
		}
	}
	c.unknown("connects to a server")
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// interpreterOf returns the absolute path in a script's first line, or "".
func interpreterOf(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	head := make([]byte, 256)
	n, _ := file.Read(head)
	line, isScript := strings.CutPrefix(string(head[:n]), "#!")
	words := strings.Fields(line)
	if !isScript || len(words) == 0 || !filepath.IsAbs(words[0]) {
		return ""
	}
	return words[0]
}

func gainsPrivileges(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	_, err = unix.Getxattr(path, "security.capability", nil)
	return err == nil || info.Mode()&(os.ModeSetuid|os.ModeSetgid) != 0
}
