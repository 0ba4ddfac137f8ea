package cluster

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/host"
)

// A workspace is a problem that a worker has open: the copies of its files, and its evaluators.
type workspace struct {
	// problem is the hash of its bundle.
	problem string
	timed   bool
	// hosts has one for each copy of the files, and evaluators one for each slot.
	hosts      []*host.Host
	evaluators []*host.Evaluator
	// inUse is locked for reading by each slot that works here, and for good when the workspace is closed.
	inUse sync.RWMutex
}

// openWorkspace gives each slot a copy of its own if their builds would get in each other's way.
func (w Worker) openWorkspace(
	ctx context.Context, problem string, b *bundle, contents map[string][]byte,
) (*workspace, error) {
	if err := b.checkVersions(ownVersions(b.Timed)); err != nil {
		return nil, err
	}
	ws := &workspace{problem: problem, timed: b.Timed}
	for slot := range w.Slots {
		if slot > 0 && !b.Serial {
			ws.evaluators = append(ws.evaluators, ws.hosts[0].NewEvaluator())
			continue
		}
		h, err := w.hostCopy(b, contents)
		if err != nil {
			return nil, errors.Join(err, ws.close())
		}
		evaluator := h.NewEvaluator()
		ws.hosts = append(ws.hosts, h)
		ws.evaluators = append(ws.evaluators, evaluator)
		if err := checkEvaluator(ctx, evaluator, b); err != nil {
			return nil, errors.Join(err, ws.close())
		}
	}
	return ws, nil
}

// hostCopy unpacks a bundle into a new folder, and returns a host that will remove it.
func (w Worker) hostCopy(b *bundle, contents map[string][]byte) (_ *host.Host, err error) {
	temporary, err := os.MkdirTemp(w.Dir, "attune-")
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, os.RemoveAll(temporary))
		}
	}()
	absolute, err := filepath.Abs(temporary)
	if err != nil {
		return nil, err
	}
	dir, err := filepath.EvalSymlinks(absolute)
	if err != nil {
		return nil, err
	}
	if err := b.unpack(dir, contents); err != nil {
		return nil, err
	}
	return w.Host(b.relocate(dir))
}

// checkEvaluator returns an error unless the evaluator opens, and has the run's versions.
func checkEvaluator(ctx context.Context, evaluator core.Evaluator, b *bundle) error {
	unlock, err := lockIfTimed(ctx, b.Timed, false)
	if err != nil {
		return err
	}
	defer unlock()
	d, err := evaluator.Describe(ctx)
	if err != nil {
		return err
	}
	return b.checkVersions(d.Versions)
}

// execute makes an order's call on a slot's evaluator.
func (ws *workspace) execute(ctx context.Context, slot int, o order) (report, error) {
	c, err := callFromOrder(o)
	if err != nil {
		return report{}, err
	}
	r, err := c.perform(ctx, ws.evaluators[slot], ws.timed)
	if err != nil {
		return report{}, err
	}
	if r.failure != nil {
		ws.restorePaths(slot, r.failure)
	}
	return r.toReport()
}

// restorePaths gives a failure the paths of the run's machine, where it is to be reproduced.
func (ws *workspace) restorePaths(slot int, f *core.Failure) {
	h := ws.hosts[min(slot, len(ws.hosts)-1)]
	root := filepath.Join(h.Setup().Scratch, mirrorDir)
	f.Message = strings.ReplaceAll(f.Message, root, "")
	f.Output = strings.ReplaceAll(f.Output, root, "")
	for i, word := range f.Command {
		f.Command[i] = strings.ReplaceAll(word, root, "")
	}
}

// close waits until no slot uses the workspace.
func (ws *workspace) close() error {
	ws.inUse.Lock()
	var errs []error
	for _, h := range ws.hosts {
		errs = append(errs, h.Close())
	}
	return errors.Join(errs...)
}
