package host

import (
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"github.com/attune/attune/internal/proc"
	"github.com/attune/attune/internal/protocol"
)

// A process is a running plugin, and the leader of a process group that holds all that it starts.
type process struct {
	title  string
	cmd    *exec.Cmd
	group  proc.Group
	traced bool
	client *plugin.Client
	conn   *grpc.ClientConn
	log    *pluginLog
	// hostPipe is never written to. Its other end tells the plugin when the host has died.
	hostPipe *os.File
	killOnce sync.Once
}

// connect starts the command, and waits for its handshake.
func (p *process) connect() error {
	client, err := p.client.Client()
	if p.cmd.Process != nil {
		p.group = proc.Group{Leader: p.cmd.Process.Pid}
		p.group.Track()
	}
	if err != nil {
		return err
	}
	conn, err := client.Dispense(protocol.PluginName)
	if err != nil {
		return err
	}
	p.conn = conn.(*grpc.ClientConn)
	return nil
}

// kill ends the whole group, and returns once the leader has been reaped.
// go-plugin's own Kill would hang on a frozen plugin, or one with a child.
func (p *process) kill() {
	p.killOnce.Do(func() {
		p.group.Kill()
		// Kill waits for the plugin's output to close, which a child that has left
		// the group can put off for ever.
		killed := make(chan struct{})
		go func() {
			defer close(killed)
			p.client.Kill()
		}()
		select {
		case <-killed:
		case <-time.After(time.Second):
		}
		_ = p.hostPipe.Close() // Nothing was written to it.
	})
}

// state returns nil until the process has been reaped.
func (p *process) state() *os.ProcessState {
	if !p.client.Exited() {
		return nil
	}
	return p.cmd.ProcessState
}
