package plugins

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/internal/paths"
	"github.com/attune/attune/internal/proc"
	"github.com/attune/attune/internal/trace"
)

const (
	// maxSocketDir leaves room for go-plugin's file name within the 104 bytes that
	// the path of a Unix socket may have.
	maxSocketDir = 80
	// Patience is the usual time that a plugin gets to start, and a strategy to
	// propose its next points.
	Patience = 30 * time.Second
	// leastPatience lets an interpreter start, however quick the trials are.
	leastPatience = 5 * time.Second
)

// ErrOtherKind says that a strategy was started as an evaluator, or the reverse.
var ErrOtherKind = errors.New("wrong kind of plugin")

// A launch says how to start a plugin.
type launch struct {
	command []string
	// title names it in messages.
	title, dir, scratch string
	log                 hclog.Logger
	// outside marks a plugin that is not attune itself.
	outside bool
	// patience limits the wait for its handshake.
	patience time.Duration
	// trace, if set, arranges for a command to be traced, and reports whether it could.
	trace func(*exec.Cmd) bool
}

// A process is a running plugin, and the leader of a process group that holds
// all that it starts.
type process struct {
	title    string
	cmd      *exec.Cmd
	pid      int
	plugin   *plugin.Client
	conn     *grpc.ClientConn
	lifeline *os.File
	output   *output
	killing  sync.Once
	traced   bool
}

// findProgram returns the absolute path of a plugin that can be run.
func findProgram(title, dir, path string) (string, error) {
	path = paths.Within(dir, path)
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("%s does not exist; build it, or mend the path", title)
	case err != nil:
		return "", fmt.Errorf("%s: %w", title, err)
	case info.IsDir():
		return "", fmt.Errorf("%s is a folder; build the program in it, and name that", title)
	case info.Mode()&0o111 == 0:
		return "", fmt.Errorf("%s is not executable; run: chmod +x %s", title, path)
	}
	return filepath.Abs(path)
}

// open starts the plugin and makes its first call, within a limit unless that is 0.
func (l *launch) open(ctx context.Context, limit time.Duration, first func(context.Context, *process) error) (*process, error) {
	p, err := l.start(ctx)
	if err != nil {
		return nil, err
	}
	ctx, cancel := withoutDeadline(ctx)
	defer cancel(nil)
	if limit > 0 {
		defer time.AfterFunc(limit, func() { cancel(p.fault("froze: it did not open within %v", limit)) }).Stop()
	}
	if err = first(ctx, p); err == nil {
		return p, nil
	}
	p.kill()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if status.Code(err) == codes.Unavailable {
		return nil, p.fault("died as it opened: %v", p.state())
	} else if errors.Is(err, ErrOtherKind) {
		return nil, err
	}
	err = errorFromWire(err)
	if _, own := usage.AsKeyError(err); own || !l.outside {
		return nil, err
	}
	return nil, p.fault("could not open: %v", err)
}

func (l *launch) start(ctx context.Context) (*process, error) {
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	// go-plugin waits for the handshake with no context, so ctx ends the process instead.
	starting, abandon := context.WithCancel(context.Background())
	defer context.AfterFunc(ctx, abandon)()
	p := &process{title: l.title, cmd: exec.CommandContext(starting, l.command[0], l.command[1:]...), lifeline: ours, output: newOutput(l)}
	p.cmd.Cancel = func() error { return syscall.Kill(-p.cmd.Process.Pid, syscall.SIGKILL) }
	sockets := l.scratch
	if len(sockets) > maxSocketDir {
		sockets = "/tmp"
	}
	// A Go plugin that dies would bury the cause under all its goroutines.
	traceback := "GOTRACEBACK=none"
	if l.outside {
		traceback = "GOTRACEBACK=single"
	}
	p.cmd.Env = append(os.Environ(), lifelineEnv+"=3", scratchEnv+"="+l.scratch, plugin.EnvUnixSocketDir+"="+sockets, traceback)
	p.cmd.Dir, p.cmd.ExtraFiles = l.dir, []*os.File{theirs}
	// In a group of its own it also misses the terminal's Ctrl-C.
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if l.trace != nil {
		p.traced = l.trace(p.cmd)
	}
	p.plugin = plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig:  handshake,
		Plugins:          plugin.PluginSet{pluginName: service{}},
		Cmd:              p.cmd,
		SkipHostEnv:      true,
		StartTimeout:     l.patience,
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		GRPCDialOptions:  []grpc.DialOption{grpc.WithStaticStreamWindowSize(window), grpc.WithStaticConnWindowSize(window)},
		Logger:           relay{hclog.NewNullLogger(), p.output},
		Stderr:           p.output,
		SyncStderr:       p.output,
		SyncStdout:       p.output,
	})
	if err := errors.Join(p.connect(), theirs.Close()); err != nil {
		p.kill()
		if state := p.state(); p.traced && state != nil && state.ExitCode() == trace.CannotStart {
			err = cmp.Or(l.whyNoStart(), err)
		}
		return nil, cmp.Or(context.Cause(ctx), p.fault("%s", l.explain(err, p.state())))
	}
	return p, nil
}

// whyNoStart returns the error that starting the program gives, which a wrapper cannot pass on.
func (l *launch) whyNoStart() error {
	cmd := exec.Command(l.command[0], l.command[1:]...)
	cmd.Dir = l.dir
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
	_ = cmd.Wait() // It reports the kill.
	return nil
}

// explain puts a failed start in the user's terms. go-plugin's errors have no
// types, and its advice is for another host.
func (l *launch) explain(err error, ended *os.ProcessState) string {
	text := err.Error()
	line, printed := strings.CutPrefix(strings.SplitN(text, "\n", 2)[0], "Unrecognized remote plugin message: ")
	switch {
	case errors.Is(err, syscall.ENOEXEC):
		return "is no program for this machine; a script must begin with a line such as #!/usr/bin/env python3"
	case errors.Is(err, syscall.ENOENT):
		return "names an interpreter that does not exist; mend its #! line, which must not end in a carriage return"
	case strings.Contains(text, "API version"):
		return fmt.Sprintf("speaks another version of the protocol than this attune's %d; build it with this attune's library (%s)", handshake.ProtocolVersion, text)
	case strings.Contains(text, "timeout while waiting"):
		return fmt.Sprintf("froze: it gave no handshake within %v; it must call its library's serve function", l.patience)
	case printed && line != "":
		return fmt.Sprintf("printed %.200q before the handshake; print to standard error, or only after serving has begun", line)
	case printed && !strings.Contains(text, "Failed to read any lines"):
		return "printed an empty line before the handshake; print to standard error, or only after serving has begun"
	case printed || strings.Contains(text, "exited before"):
		if ended != nil && ended.Exited() {
			return fmt.Sprintf("ended before the handshake (%v)", ended)
		}
		return "ended before the handshake"
	}
	return "gave no valid handshake: " + text
}

func (p *process) connect() error {
	rpc, err := p.plugin.Client()
	if p.cmd.Process != nil {
		p.pid = p.cmd.Process.Pid
		proc.Group{Leader: p.pid}.Track()
	}
	if err != nil {
		return err
	}
	conn, err := rpc.Dispense(pluginName)
	if err == nil {
		p.conn = conn.(*grpc.ClientConn)
	}
	return err
}

// kill ends the whole group, and returns once the leader has been reaped.
// go-plugin's own Kill would hang on a frozen plugin, or one with a child.
func (p *process) kill() {
	p.killing.Do(func() {
		if p.pid != 0 {
			_ = syscall.Kill(-p.pid, syscall.SIGKILL) // It fails only if all are dead.
		}
		// Kill waits for the plugin's output to close, which a child that has left
		// the group can put off for ever.
		killed := make(chan struct{})
		go func() {
			defer close(killed)
			p.plugin.Kill()
		}()
		select {
		case <-killed:
		case <-time.After(time.Second):
		}
		_ = p.lifeline.Close() // Nothing was written to it.
	})
}

// state returns nil until the process has been reaped.
func (p *process) state() *os.ProcessState {
	if !p.plugin.Exited() {
		return nil
	}
	return p.cmd.ProcessState
}

func (p *process) lastWords() string { return p.output.lastWords() }

// A Fault is a plugin's, with the end of its log.
type Fault struct{ Plugin, Cause, Log string }

func (f *Fault) Error() string {
	if f.Log == "" {
		return f.Plugin + " " + f.Cause + "\n  Its log is empty."
	}
	return f.Plugin + " " + f.Cause + "\n  The end of its log:\n  | " + strings.ReplaceAll(f.Log, "\n", "\n  | ")
}

func (p *process) fault(format string, args ...any) error {
	if !p.plugin.Exited() {
		// What it printed last may still be on its way.
		time.Sleep(100 * time.Millisecond)
	}
	return &Fault{p.title, fmt.Sprintf(format, args...), p.lastWords()}
}
