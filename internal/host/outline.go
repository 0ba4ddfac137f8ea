package host

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/paths"
)

const (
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

// makeOutline leaves out what is hidden, and what was used and is private. Programs look for such
// files unasked, and mostly do without.
func (h *Host) makeOutline(files []string, used map[string]bool) outline {
	dir := h.setup.Dir
	sent := map[string]bool{}
	for _, name := range files {
		sent[filepath.Clean(paths.Within(dir, name))] = true
	}
	o := outline{Withheld: map[string]bool{}}
	seen := map[string]bool{h.setup.Scratch: true}
	queue := []string{"."}
	for len(queue) > 0 && len(o.Folders)+len(o.Withheld) < maxOutline {
		folder := queue[0]
		queue = queue[1:]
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
