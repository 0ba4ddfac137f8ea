package host

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/attune/attune/internal/private"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/timing"
	"github.com/attune/attune/internal/paths"
)

// Files are learnt from two points that work, because a first build may find all up to date.
const (
	wantedTrials = 2
	maxTrials    = 6
)

// AddNeededFiles tries a few points on this machine, and adds to the description's files those of
// the problem's folder that they used. It does nothing if the problem lists its inputs.
func (e *Evaluator) AddNeededFiles(ctx context.Context, d *core.Description) error {
	unlisted := false
	for i, target := range d.Targets {
		if target.Inputs == nil || e.host.listsInputs(i) {
			continue
		}
		unlisted = true
		if err := e.tryPoints(ctx, d, target); err != nil {
			return err
		}
	}
	if !unlisted {
		return nil
	}
	dir := e.host.setup.Dir
	used := e.host.inputs.Found()
	for _, name := range slices.Sorted(maps.Keys(used)) {
		path := filepath.Join(dir, name)
		if used[name] && paths.IsFile(path) && !isPrivate(dir, name) {
			d.Files = append(d.Files, path)
		}
	}
	text, err := json.Marshal(e.host.listFolder(d.Files, used))
	if err != nil {
		return err
	}
	path := filepath.Join(e.host.setup.Scratch, listingName)
	d.Files = append(d.Files, path)
	return os.WriteFile(path, text, 0o666)
}

func (h *Host) listsInputs(target int) bool {
	setup := h.setup
	if setup.Targets != nil {
		setup = setup.For(setup.Targets[target])
	}
	return setup.Settings["inputs"] != nil
}

func (e *Evaluator) tryPoints(ctx context.Context, d *core.Description, target core.Target) error {
	space, err := core.NewSpace(target.Space)
	if err != nil {
		return err
	}
	unlock, err := timing.LockMachine(ctx, false)
	if err != nil {
		return err
	}
	defer unlock()
	random := rand.New(rand.NewPCG(1, 1))
	point := space.Start
	succeeded := 0
	for range maxTrials {
		err := e.tryPoint(ctx, d, core.Request{Target: target.Name, Point: point})
		if _, failed := errors.AsType[*core.Failure](err); err != nil && !failed {
			return err
		}
		if err == nil {
			succeeded++
		}
		if succeeded == wantedTrials {
			break
		}
		point = space.Sample(random)
		point.Sequence = space.Start.Sequence // Phases name no files, and random ones can be slow.
	}
	return nil
}

func (e *Evaluator) tryPoint(ctx context.Context, d *core.Description, request core.Request) error {
	if !d.OnlyRuns {
		if _, err := e.Build(ctx, request); err != nil {
			return err
		}
	}
	if !d.Runs {
		return nil
	}
	_, err := e.Measure(ctx, request)
	return err
}

// isPrivate reports whether a file must be listed to be sent: it is hidden, or holds a key or a store.
func isPrivate(dir, name string) bool {
	if strings.Contains("/"+name, "/.") {
		return true
	}
	content, err := os.ReadFile(filepath.Join(dir, name))
	return err != nil || private.Is(content)
}
