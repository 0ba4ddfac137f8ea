package plugins

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/paths"
)

const (
	// Files are learnt from two points that work, because a first build may find all up to date.
	wantedTrials, maxTrials = 2, 6
	// outlineName is the file, in the scratch folder, that holds an outline.
	outlineName = "outline.json"
	// maxOutline is the most entries of the problem's folder that an outline covers.
	maxOutline = 50_000
)

// An outline tells a worker on another machine what the problem's folder has beside the files
// that were sent. A point that needs more than those did which were tried here would otherwise
// just fail, or give another result.
type outline struct {
	// Folders are made on the worker, since a program may write into any.
	Folders []string
	// Withheld has a hash of the name of each file that was not sent. It also has one of each
	// folder with such a file, with a slash at its end, unless a trial here has listed that folder.
	Withheld map[string]bool
}

// AddNeededFiles tries a few points on this machine, and adds to the description's files those of
// the problem's folder that they used. It does nothing if the problem lists its inputs.
func (w *Worker) AddNeededFiles(ctx context.Context, d *core.Description) error {
	unlisted := false
	for i, target := range d.Targets {
		if target.Inputs == nil || w.host.listsInputs(i) {
			continue
		}
		unlisted = true
		if err := w.tryPoints(ctx, d, target); err != nil {
			return err
		}
	}
	if !unlisted {
		return nil
	}
	dir := w.host.setup.Dir
	used := w.host.inputs.Found()
	for _, name := range slices.Sorted(maps.Keys(used)) {
		path := filepath.Join(dir, name)
		if used[name] && paths.IsFile(path) && !isPrivate(dir, name) {
			d.Files = append(d.Files, path)
		}
	}
	text, err := json.Marshal(w.host.drawOutline(d.Files, used))
	if err != nil {
		return err
	}
	path := filepath.Join(w.host.setup.Scratch, outlineName)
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

func (w *Worker) tryPoints(ctx context.Context, d *core.Description, target core.Target) error {
	space, err := core.NewSpace(target.Space)
	if err != nil {
		return err
	}
	unlock, err := core.LockMachine(ctx, false)
	if err != nil {
		return err
	}
	defer unlock()
	random := rand.New(rand.NewPCG(1, 1))
	point := space.Start
	succeeded := 0
	for range maxTrials {
		err := w.tryPoint(ctx, d, core.Request{Target: target.Name, Point: point})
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

func (w *Worker) tryPoint(ctx context.Context, d *core.Description, request core.Request) error {
	if !d.OnlyRuns {
		if _, err := w.Build(ctx, request); err != nil {
			return err
		}
	}
	if !d.Runs {
		return nil
	}
	_, err := w.Measure(ctx, request)
	return err
}

// isPrivate reports whether a file must be listed to be sent: it is hidden, or holds a key or a store.
func isPrivate(dir, name string) bool {
	if strings.Contains("/"+name, "/.") {
		return true
	}
	file, err := os.Open(filepath.Join(dir, name))
	if err != nil {
		return true
	}
	defer file.Close()
	head := make([]byte, 64<<10)
	n, _ := file.Read(head)
	head = head[:n]
	isStore := bytes.HasPrefix(head, []byte("SQLite format 3")) && bytes.Contains(head[:min(n, 100)], []byte("attn"))
	return isStore || bytes.Contains(head, []byte("PRIVATE KEY-----")) || bytes.Contains(head, []byte("NKEY SEED-----"))
}

// drawOutline leaves out what is hidden, and what was used and is private. Programs look for such
// files unasked, and mostly do without.
func (h *Host) drawOutline(files []string, used map[string]bool) outline {
	dir := h.setup.Dir
	sent := map[string]bool{}
	for _, name := range files {
		sent[filepath.Clean(paths.Within(dir, name))] = true
	}
	o := outline{Withheld: map[string]bool{}}
	seen := map[string]bool{h.setup.Scratch: true}
	for queue := []string{"."}; len(queue) > 0 && len(o.Folders)+len(o.Withheld) < maxOutline; queue = queue[1:] {
		folder := queue[0]
		resolved, err := filepath.EvalSymlinks(filepath.Join(dir, folder))
		if err != nil || seen[resolved] {
			continue
		}
		seen[resolved] = true
		if resolved == filepath.Join(h.inputs.Dir(), folder) {
			o.Folders = append(o.Folders, folder) // The names beyond a link are not the problem's to tell.
		}
		entries, _ := os.ReadDir(resolved) // What the run cannot read, no trial needs.
		for _, entry := range entries {
			name := filepath.Join(folder, entry.Name())
			path := filepath.Join(dir, name)
			switch {
			case strings.HasPrefix(entry.Name(), "."):
			case !paths.IsFile(path):
				queue = append(queue, name)
			case !sent[path] && !used[name] && !h.inputs.Wrote(name):
				o.Withheld[core.HashOf(name).String()] = true
				if !used[folder+"/"] {
					o.Withheld[core.HashOf(folder+"/").String()] = true
				}
			}
		}
	}
	return o
}

// adoptOutline makes the folders of an outline that came with the problem, if one did.
func (h *Host) adoptOutline() error {
	text, err := os.ReadFile(filepath.Join(h.setup.Scratch, outlineName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	var o outline
	if err := json.Unmarshal(text, &o); err != nil {
		return err
	}
	h.withheld = o.Withheld
	root, err := os.OpenRoot(h.setup.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, folder := range o.Folders {
		if err := root.MkdirAll(folder, 0o777); err != nil {
			return err
		}
	}
	return nil
}

// missedFile returns an error if a program on this worker has looked for a file that was withheld.
func (h *Host) missedFile() error {
	if len(h.withheld) == 0 {
		return nil
	}
	for name := range h.inputs.Found() {
		if h.withheld[core.HashOf(name).String()] {
			return fmt.Errorf("a trial needs %s, which was not sent to the workers; "+
				"list it in the evaluator's inputs, with all else that trials read", name)
		}
	}
	return nil
}
