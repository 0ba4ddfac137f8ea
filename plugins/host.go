package plugins

import (
	"os"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
)

// A Host supervises the workers of one run.
type Host struct {
	command []string
	setup   core.Setup
	log     hclog.Logger
	workers []*Worker
}

// NewHost prepares to run command, a program that calls [Serve], for a problem.
// The host makes the setup's scratch folder.
func NewHost(command []string, setup core.Setup, log hclog.Logger) (*Host, error) {
	var err error
	if setup.Scratch, err = os.MkdirTemp("", "attune-"); err != nil {
		return nil, err
	}
	return &Host{command: command, setup: setup, log: log}, nil
}

// NewWorker adds a worker. Its process starts with its first call.
func (h *Host) NewWorker() *Worker {
	w := &Worker{host: h}
	h.workers = append(h.workers, w)
	return w
}

// Close ends every process that the workers started, and removes their files.
// No call may be under way.
func (h *Host) Close() error {
	for _, w := range h.workers {
		w.stop()
	}
	return os.RemoveAll(h.setup.Scratch)
}
