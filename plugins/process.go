package plugins

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"github.com/attune/attune/internal/tail"
	"github.com/attune/attune/plugins/internal/wire"
)

// maxSocketDir leaves room for go-plugin's file name within the 104 bytes that
// the path of a Unix socket may have.
const maxSocketDir = 80

// A process is a running evaluator, and the leader of a process group that
// holds all that it starts.
type process struct {
	cmd      *exec.Cmd
	pid      int
	plugin   *plugin.Client
	client   wire.EvaluatorClient
	lifeline *os.File
	output   tail.Buffer
}

// A relay passes on the plugin's log, which go-plugin sends to a named logger,
// and drops go-plugin's own: that calls every deliberate kill an error.
type relay struct {
	hclog.Logger
	host hclog.Logger
}

func (r relay) Named(string) hclog.Logger { return r.host }

func start(ctx context.Context, h *Host) (*process, error) {
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p := &process{cmd: exec.Command(h.command[0], h.command[1:]...), lifeline: ours, output: tail.Buffer{Size: 2000}}
	sockets := h.setup.Scratch
	if len(sockets) > maxSocketDir {
		sockets = "/tmp"
	}
	// A Go evaluator that dies in C would bury the cause under its goroutines.
	p.cmd.Env = append(os.Environ(), lifelineEnv+"=3", scratchEnv+"="+h.setup.Scratch, plugin.EnvUnixSocketDir+"="+sockets, "GOTRACEBACK=none")
	p.cmd.ExtraFiles = []*os.File{theirs}
	// In a group of its own it also misses the terminal's Ctrl-C.
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	p.plugin = plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig:  handshake,
		Plugins:          plugin.PluginSet{evaluatorName: evaluatorPlugin{}},
		Cmd:              p.cmd,
		SkipHostEnv:      true,
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		GRPCDialOptions:  []grpc.DialOption{grpc.WithStaticStreamWindowSize(window), grpc.WithStaticConnWindowSize(window)},
		Logger:           relay{hclog.NewNullLogger(), h.log},
		Stderr:           &p.output,
		SyncStderr:       &p.output,
	})
	if err := errors.Join(p.connect(), theirs.Close()); err != nil {
		p.kill()
		return nil, fmt.Errorf("the evaluator %s did not start: %w\n%s", h.command[0], err, p.lastWords())
	}
	if err := p.open(ctx, h); err != nil {
		p.kill()
		return nil, err
	}
	return p, nil
}

func (p *process) connect() error {
	rpc, err := p.plugin.Client()
	if p.cmd.Process != nil {
		p.pid = p.cmd.Process.Pid
	}
	if err != nil {
		return err
	}
	client, err := rpc.Dispense(evaluatorName)
	if err == nil {
		p.client = client.(wire.EvaluatorClient)
	}
	return err
}

func (p *process) open(ctx context.Context, h *Host) error {
	settings, err := json.Marshal(h.setup.Settings)
	if err != nil {
		return err
	}
	ctx, cancel := withoutDeadline(ctx)
	defer cancel(nil)
	_, err = p.client.Open(ctx, &wire.Setup{
		Dir: h.setup.Dir, Settings: string(settings), Scratch: h.setup.Scratch, Space: spaceToWire(h.setup.Space), Needs: h.setup.Needs,
		TimeoutNanoseconds: int64(h.setup.Timeout), MemoryBytes: h.setup.Memory,
	})
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return errorFromWire(err)
}

// kill ends the whole group, and returns once the leader has been reaped.
// go-plugin's own Kill would hang on a frozen plugin, or one with a child.
func (p *process) kill() {
	if p.pid != 0 {
		_ = syscall.Kill(-p.pid, syscall.SIGKILL) // It fails only if all are dead.
	}
	p.plugin.Kill()
	_ = p.lifeline.Close() // Nothing was written to it.
}

// lastWords leaves out the log's records, which are JSON objects.
func (p *process) lastWords() string {
	lines := slices.DeleteFunc(strings.Split(p.output.String(), "\n"), func(line string) bool { return strings.HasPrefix(line, `{"@level"`) })
	return strings.Join(lines, "\n")
}
