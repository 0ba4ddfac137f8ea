//go:build linux && (amd64 || arm64)

package trace

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/attune/attune/core/inputs"
)

const (
	// socketVariable holds the descriptor on which an evaluator sends its listener.
	socketVariable = "ATTUNE_TRACE"
	// self is this program, even if its file has been replaced.
	self = "/proc/self/exe"
)

type system struct {
	// socket is the host's end of a pair, and offered the end that all evaluators share. Both are
	// nil if nothing can be traced.
	socket, offered *os.File
}

// New returns a tracer, which must be closed. If it cannot trace, it says so in the log.
func New(log *inputs.Log) *Tracer {
	t := &Tracer{log: log}
	if !isKernelRecent() {
		log.Unknown("files can be watched only on Linux 5.8 and later")
		return t
	}
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		log.Unknown("files could not be watched: " + err.Error())
		return t
	}
	t.socket = os.NewFile(uintptr(pair[0]), "tracer")
	t.offered = os.NewFile(uintptr(pair[1]), "tracer")
	go t.accept(pair[0])
	return t
}

// isKernelRecent reports whether a listener can let a call go on, and learns of its last program's end.
func isKernelRecent() bool {
	var name unix.Utsname
	if unix.Uname(&name) != nil {
		return false
	}
	var major, minor int
	_, _ = fmt.Sscanf(unix.ByteSliceToString(name.Release[:]), "%d.%d", &major, &minor)
	return major > 5 || major == 5 && minor >= 8
}

// Close frees the tracer once its evaluators have ended.
func (t *Tracer) Close() {
	if t.offered != nil {
		_ = t.offered.Close() // Nothing was written to it here.
	}
}

// Offer lets a built-in evaluator use [Start], and reports whether it can. The command's Env must be set.
func (t *Tracer) Offer(cmd *exec.Cmd) bool {
	if t.offered == nil || t.Disabled() {
		return false
	}
	const firstExtraFile = 3
	cmd.Env = append(cmd.Env, fmt.Sprint(socketVariable, "=", firstExtraFile+len(cmd.ExtraFiles)))
	cmd.ExtraFiles = append(cmd.ExtraFiles, t.offered)
	return true
}

// Wrap changes a command so that all of it is traced, and reports whether it has. The command's
// Env must be set.
func (t *Tracer) Wrap(cmd *exec.Cmd) bool {
	if !t.Offer(cmd) {
		return false
	}
	cmd.Args = slices.Concat([]string{wrapperName, cmd.Path}, cmd.Args)
	cmd.Path = self
	return true
}

// accept takes each message: a listener, or why an evaluator has none. It returns when the
// tracer is closed and its evaluators have ended.
func (t *Tracer) accept(socket int) {
	defer t.socket.Close()
	text := make([]byte, 256)
	control := make([]byte, unix.CmsgSpace(4))
	for {
		n, controlSize, _, _, err := unix.Recvmsg(socket, text, control, unix.MSG_CMSG_CLOEXEC)
		if err == unix.EINTR {
			continue
		}
		if err != nil || n == 0 {
			return
		}
		messages, _ := unix.ParseSocketControlMessage(control[:controlSize])
		if len(messages) == 0 {
			t.log.Unknown("files could not be watched: " + string(text[:n]))
			continue
		}
		descriptors, _ := unix.ParseUnixRights(&messages[0])
		for _, descriptor := range descriptors {
			go t.serve(os.NewFile(uintptr(descriptor), "listener"))
		}
	}
}

// serve answers a listener until its last program has ended.
func (t *Tracer) serve(listener *os.File) {
	defer listener.Close()
	stopKeeper := startKeeper(listener)
	defer stopKeeper()
	answer(int(listener.Fd()), func(call *notification) {
		t.calls.Add(1)
		t.note(call)
	})
}

// startKeeper starts a process that takes over a listener if this one ends. Only daemons need
// it, so a failure is no reason to stop a run.
func startKeeper(listener *os.File) (stop func()) {
	keeper := exec.Command(self) //nolint:forbidigo // Package proc is built on this one.
	keeper.Args = []string{keeperName}
	keeper.Dir = "/"
	keeper.ExtraFiles = []*os.File{listener}
	keeper.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if _, err := keeper.StdinPipe(); err != nil {
		return func() {}
	}
	if err := keeper.Start(); err != nil {
		return func() {}
	}
	return func() {
		_ = keeper.Process.Kill()
		_ = keeper.Wait() // It reports the kill.
	}
}
