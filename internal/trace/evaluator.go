//go:build linux && (amd64 || arm64)

package trace

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/attune/attune/internal/trace/notrace"
)

// Under these names, any program that has this package is a wrapper or a keeper instead.
const (
	wrapperName = "attune-trace"
	keeperName  = "attune-keeper"
)

// hostSocket is the descriptor on which to send a listener, or 0 if no host has offered one.
var hostSocket int

func init() {
	hostSocket, _ = strconv.Atoi(os.Getenv(socketVariable))
	if hostSocket != 0 {
		// Both are for this process alone.
		unix.CloseOnExec(hostSocket)
		_ = os.Unsetenv(socketVariable)
	}
	switch os.Args[0] {
	case wrapperName:
		wrap(os.Args[1], os.Args[2:])
	case keeperName:
		keep()
	}
}

// wrap becomes a program that is traced. An init function has a thread to itself.
func wrap(path string, args []string) {
	traceThisThread()
	err := unix.Exec(path, args, os.Environ())
	fmt.Fprintln(os.Stderr, err)
	os.Exit(CannotStart)
}

// keep waits for the host's end, which closes its input, and then lets every call go on.
func keep() {
	const listener = 3
	_, _ = io.Copy(io.Discard, os.Stdin)
	answer(listener, func(*notification) {})
	os.Exit(0)
}

// Start is cmd.Start, with the command traced if the host has offered that, unless [notrace] has marked ctx.
func Start(ctx context.Context, cmd *exec.Cmd) error {
	if hostSocket == 0 || notrace.IsMarked(ctx) {
		return cmd.Start()
	}
	started := make(chan error)
	tracedThread() <- func() {
		if !strings.Contains(cmd.Args[0], "/") {
			// The host is to know where the program was not, as well as where it is.
			_, _ = exec.LookPath(cmd.Args[0])
		}
		started <- cmd.Start()
	}
	return <-started
}

// tracedThread returns a channel of work for a thread that has the filter. The processes that
// it starts inherit the filter. Go starts no other thread from one that is locked.
var tracedThread = sync.OnceValue(func() chan<- func() {
	work := make(chan func())
	go func() {
		runtime.LockOSThread()
		traceThisThread()
		for do := range work {
			do()
		}
	}()
	return work
})

// traceThisThread installs the filter and sends the host its listener, or else the reason why not.
// If the host is gone, this process is about to end, so errors in sending are of no interest.
func traceThisThread() {
	listener, err := installFilter()
	if err != nil {
		_ = unix.Sendmsg(hostSocket, []byte(err.Error()), nil, nil, 0)
		return
	}
	_ = unix.Sendmsg(hostSocket, []byte("listener"), unix.UnixRights(listener), nil, 0)
	_ = unix.Close(listener)
}
