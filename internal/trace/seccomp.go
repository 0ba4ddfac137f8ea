//go:build linux && (amd64 || arm64)

package trace

import (
	"fmt"
	"maps"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A notification is the kernel's struct seccomp_notif: a system call that waits for an answer.
type notification struct {
	id     uint64
	thread uint32
	_      uint32
	number uint32
	arch   uint32
	_      uint64
	args   [6]uint64
}

// A response is the kernel's struct seccomp_notif_resp.
type response struct {
	id    uint64
	_     int64
	_     int32
	flags uint32
}

// filter returns a program that stops the calls of the table, those that set a handler for SIGCHLD,
// and all calls of another architecture, whose numbers differ.
func filter() []unix.SockFilter {
	const (
		load         = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
		jumpIfEqual  = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
		finish       = unix.BPF_RET | unix.BPF_K
		numberOffset = 0
		archOffset   = 4
		argsOffset   = 16
	)
	stop := unix.SockFilter{Code: finish, K: unix.SECCOMP_RET_USER_NOTIF}
	program := []unix.SockFilter{
		{Code: load, K: archOffset},
		{Code: jumpIfEqual, K: ownArch, Jt: 1},
		stop,
		{Code: load, K: numberOffset},
	}
	for _, number := range slices.Sorted(maps.Keys(calls)) {
		program = append(program, unix.SockFilter{Code: jumpIfEqual, K: number, Jf: 1}, stop)
	}
	return append(program, []unix.SockFilter{
		{Code: jumpIfEqual, K: unix.SYS_RT_SIGACTION, Jf: 3},
		{Code: load, K: argsOffset},
		{Code: jumpIfEqual, K: uint32(unix.SIGCHLD), Jf: 1},
		stop,
		{Code: finish, K: unix.SECCOMP_RET_ALLOW},
	}...)
}

// installFilter gives this thread the filter, and returns its listener.
func installFilter() (listener int, err error) {
	// SPEC_ALLOW keeps the kernel from slowing the programs down with defences that are meant for
	// sandboxes. WAIT_KILLABLE_RECV keeps signals from breaking off a call that the host is noting.
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	install := func() (int, unix.Errno) {
		listener, errno := seccomp(flags | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
		if errno == unix.EINVAL {
			return seccomp(flags) // The kernel is older than 5.19.
		}
		return listener, errno
	}
	listener, errno := install()
	if errno == unix.EACCES {
		// All but root must first give up what set-user-ID programs would gain them.
		if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
			return 0, fmt.Errorf("prctl: %w", err)
		}
		listener, errno = install()
	}
	if errno != 0 {
		return 0, fmt.Errorf("seccomp: %w", errno)
	}
	return listener, nil
}

func seccomp(flags uintptr) (int, unix.Errno) {
	instructions := filter()
	program := unix.SockFprog{Len: uint16(len(instructions)), Filter: &instructions[0]}
	listener, _, errno := unix.Syscall(
		unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	return int(listener), errno
}

// answer shows each stopped call to note, and then lets it go on. It returns when no program
// has the filter any more.
func answer(listener int, note func(*notification)) {
	// Since Linux 6.6, this hands the processor straight over, which is several times quicker.
	_ = unix.IoctlSetInt(listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	for {
		waiting := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
		if _, err := unix.Poll(waiting, -1); err != nil {
			continue // It was a signal.
		}
		if waiting[0].Revents&(unix.POLLHUP|unix.POLLNVAL) != 0 {
			return
		}
		var call notification
		if waiting[0].Revents&unix.POLLIN == 0 || !ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_RECV, &call) {
			continue // The caller has died.
		}
		note(&call)
		ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_SEND, &response{id: call.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE})
	}
}

func ioctl[T any](listener int, request uintptr, argument *T) (ok bool) {
	for {
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(listener), request, uintptr(unsafe.Pointer(argument)))
		if errno != unix.EINTR {
			return errno == 0
		}
	}
}
