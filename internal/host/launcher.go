package host

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/internal/proc"
	"github.com/attune/attune/internal/protocol"
	"github.com/attune/attune/internal/trace"
)

const (
	// maxSocketDir leaves room for go-plugin's file name within the 104 bytes that
	// the path of a Unix socket may have.
	maxSocketDir = 80
	// minHandshakeTimeout lets an interpreter start, however quick the trials are.
	minHandshakeTimeout = 5 * time.Second
	// maxHandshakeTimeout is for an external evaluator whose trials are slow.
	maxHandshakeTimeout = 30 * time.Second
)

// A launcher starts the processes of one plugin.
type launcher struct {
	command []string
	// title names the plugin in messages.
	title        string
	dir, scratch string
	log          hclog.Logger
	// external marks a user's program, as opposed to a built-in evaluator.
	external         bool
	handshakeTimeout time.Duration
	// trace, if set, arranges for a command to be traced, and reports whether it could.
	trace func(*exec.Cmd) bool
}

// open starts the plugin and makes its first call, within a timeout unless that is 0.
func (l *launcher) open(ctx context.Context, timeout time.Duration, first rpc) (*process, error) {
	p, err := l.start(ctx)
	if err != nil {
		return nil, err
	}
	ctx, cancel := withoutDeadline(ctx)
	defer cancel(nil)
	if timeout > 0 {
		timer := time.AfterFunc(timeout, func() { cancel(p.fault("froze: it did not open within %v", timeout)) })
		defer timer.Stop()
	}
	err = first(ctx, p)
	if err == nil {
		return p, nil
	}
	p.kill()
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case status.Code(err) == codes.Unavailable:
		return nil, p.fault("died as it opened: %v", p.state())
	case errors.Is(err, ErrOtherKind):
		return nil, err
	}
	err = protocol.ErrorFromWire(err)
	if _, aboutSetting := usage.AsKeyError(err); aboutSetting || !l.external {
		return nil, err
	}
	return nil, p.fault("could not open: %v", err)
}

// start returns once the plugin has given its handshake.
func (l *launcher) start(ctx context.Context) (*process, error) {
	pluginEnd, hostEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	// go-plugin waits for the handshake with no context, so ctx ends the process instead.
	starting, abandon := context.WithCancel(context.Background())
	unhook := context.AfterFunc(ctx, abandon)
	defer unhook()

	p := &process{title: l.title, cmd: l.program().Cmd(starting), hostPipe: hostEnd, log: newPluginLog(l)}
	p.cmd.Env = l.environment()
	p.cmd.ExtraFiles = []*os.File{pluginEnd}
	if l.trace != nil {
		p.traced = l.trace(p.cmd)
	}
	p.client = plugin.NewClient(l.clientConfig(p))
	err = p.connect()
	err = errors.Join(err, pluginEnd.Close())
	if err == nil {
		return p, nil
	}
	p.kill()
	if state := p.state(); p.traced && state != nil && state.ExitCode() == trace.CannotStart {
		err = cmp.Or(l.startError(), err)
	}
	return nil, cmp.Or(context.Cause(ctx), p.fault("%s", l.explainStart(err, p.state())))
}

func (l *launcher) program() proc.Command {
	return proc.Command{Args: l.command, Dir: l.dir, Isolation: proc.NewGroup}
}

func (l *launcher) environment() []string {
	sockets := l.scratch
	if len(sockets) > maxSocketDir {
		sockets = "/tmp"
	}
	// A Go plugin that dies would bury the cause under all its goroutines.
	traceback := "none"
	if l.external {
		traceback = "single"
	}
	return append(os.Environ(),
		protocol.HostPipeEnv+"=3", // The first of the command's extra files.
		protocol.ScratchEnv+"="+l.scratch,
		plugin.EnvUnixSocketDir+"="+sockets,
		"GOTRACEBACK="+traceback,
	)
}

func (l *launcher) clientConfig(p *process) *plugin.ClientConfig {
	return &plugin.ClientConfig{
		HandshakeConfig:  protocol.Handshake,
		Plugins:          protocol.Plugins(nil),
		Cmd:              p.cmd,
		SkipHostEnv:      true,
		StartTimeout:     l.handshakeTimeout,
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		GRPCDialOptions: []grpc.DialOption{
			grpc.WithStaticStreamWindowSize(protocol.WindowSize),
			grpc.WithStaticConnWindowSize(protocol.WindowSize),
		},
		Logger:     clientLogger{hclog.NewNullLogger(), p.log},
		Stderr:     p.log,
		SyncStderr: p.log,
		SyncStdout: p.log,
	}
}

// startError returns the error that starting the program gives, which the tracer's wrapper cannot pass on.
func (l *launcher) startError() error {
	ctx, kill := context.WithCancel(context.Background())
	defer kill()
	started, err := l.program().Start(ctx)
	if err != nil {
		return err
	}
	kill()
	_, _ = started.Wait() // It reports the kill.
	return nil
}
