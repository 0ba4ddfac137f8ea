//go:build linux && (amd64 || arm64)

package trace

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// path returns the absolute path that two arguments name, or "" if they name none. It is not
// cleaned, because what ".." means depends on the links before it.
func (c *call) path(folder, name int) string {
	path := c.text(name)
	if rest, ok := strings.CutPrefix(path, "/proc/self/cwd/"); ok {
		path = rest
		folder = cwd
	}
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	base := c.folder(folder)
	if base == "" {
		return ""
	}
	return base + "/" + path
}

// folder returns the path of the descriptor in an argument, or "" if it has none.
func (c *call) folder(index int) string {
	link := fmt.Sprintf("/proc/%d/cwd", c.thread)
	if index != cwd && int32(c.args[index]) != unix.AT_FDCWD {
		link = fmt.Sprintf("/proc/%d/fd/%d", c.thread, int32(c.args[index]))
	}
	path, err := os.Readlink(link)
	if errors.Is(err, fs.ErrPermission) {
		c.unknown("cannot be looked into")
	}
	if !filepath.IsAbs(path) {
		return ""
	}
	return path
}

// text returns the C string that an argument points to.
func (c *call) text(index int) string {
	const step = 256 // It divides the size of a page, so no read runs into one that is not there.
	var text []byte
	address := c.args[index]
	for address != 0 && len(text) < unix.PathMax {
		part := c.read(address, int(step-address%step))
		if part == nil {
			break
		}
		part, _, ended := bytes.Cut(part, []byte{0})
		text = append(text, part...)
		if ended {
			return string(text)
		}
		address += uint64(len(part))
	}
	return ""
}

// word returns the 64 bits that an argument points to.
func (c *call) word(index int) uint64 {
	data := c.read(c.args[index], 8)
	if len(data) < 8 {
		return 0
	}
	return binary.NativeEndian.Uint64(data)
}

// read returns some of the caller's memory, or nil.
func (c *call) read(address uint64, size int) []byte {
	if size <= 0 {
		return nil
	}
	data := make([]byte, size)
	local := []unix.Iovec{{Base: &data[0], Len: uint64(size)}}
	remote := []unix.RemoteIovec{{Base: uintptr(address), Len: size}}
	n, err := unix.ProcessVMReadv(int(c.thread), local, remote, 0)
	if err == nil {
		return data[:n]
	}
	// With a bad address the call itself fails, and a caller that has died reads nothing.
	if !errors.Is(err, unix.EFAULT) && !errors.Is(err, unix.ESRCH) {
		c.unknown("cannot be looked into")
	}
	return nil
}
