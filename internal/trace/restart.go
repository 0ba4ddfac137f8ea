//go:build linux && (amd64 || arm64)

package trace

import (
	"encoding/binary"

	"golang.org/x/sys/unix"
)

// restartAfterChildren handles a call of rt_sigaction for SIGCHLD, and adds SA_RESTART to its flags.
//
// This works around a fault of the kernel's user notifications: a signal breaks off a call
// that is stopped, and unless its handler has that flag, even stat then fails with
// EINTR. dash has such a handler, so `job & [ -e file ]` would at times find no file. The calls
// with which programs wait for a signal, such as sigsuspend and poll, end whatever the flag says.
func (c *call) restartAfterChildren() {
	const (
		// The kernel's struct sigaction begins with the handler and the flags, of 8 bytes each.
		flagsOffset = 8
		restartFlag = 0x10000000
		ignore      = 1 // SIG_IGN, which follows SIG_DFL
	)
	if c.args[1] == 0 {
		return
	}
	action := c.read(c.args[1], 2*flagsOffset)
	if len(action) < 2*flagsOffset {
		return
	}
	handler := binary.NativeEndian.Uint64(action)
	flags := binary.NativeEndian.Uint64(action[flagsOffset:])
	if handler <= ignore || flags&restartFlag != 0 {
		return
	}
	data := binary.NativeEndian.AppendUint64(nil, flags|restartFlag)
	local := []unix.Iovec{{Base: &data[0], Len: uint64(len(data))}}
	remote := []unix.RemoteIovec{{Base: uintptr(c.args[1] + flagsOffset), Len: len(data)}}
	if _, err := unix.ProcessVMWritev(int(c.thread), local, remote, 0); err != nil && err != unix.ESRCH {
		c.disableTracing("has a signal handler that would break off its calls")
	}
}
