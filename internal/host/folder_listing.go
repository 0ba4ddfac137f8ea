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
	// listingName is the file, in the scratch folder, that holds a folderListing.
	listingName = "listing.json"
	// maxListing is the most entries of the problem's folder that a folderListing covers.
	maxListing = 50_000
)

// A folderListing tells a worker on another machine what the problem's folder has beside the files
// that were sent. A point that needs more than those did which were tried here would otherwise
// just fail, or give another result.
type folderListing struct {
	// Folders are made on the worker, since a program may write into any.
	Folders []string
	// Withheld has a hash of the name of each file that was not sent. It also has one of each
	// folder with such a file, with a slash at its end, unless a trial here has listed that folder.
	Withheld map[string]bool
}

// listFolder leaves out what is hidden, and what was used and is private. Programs look for such
// files unasked, and mostly do without.
func (h *Host) listFolder(files []string, used map[string]bool) folderListing {
	dir := h.setup.Dir
	sent := map[string]bool{}
	for _, name := range files {
		sent[filepath.Clean(paths.Within(dir, name))] = true
	}
	listing := folderListing{Withheld: map[string]bool{}}
	seen := map[string]bool{h.setup.Scratch: true}
	queue := []string{"."}
	for len(queue) > 0 && len(listing.Folders)+len(listing.Withheld) < maxListing {
		folder := queue[0]
		queue = queue[1:]
		resolved, err := filepath.EvalSymlinks(filepath.Join(dir, folder))
		if err != nil || seen[resolved] {
			continue
		}
		seen[resolved] = true
		if resolved == filepath.Join(h.inputs.Dir(), folder) {
			listing.Folders = append(listing.Folders, folder) // The names beyond a link are not the problem's to tell.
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
				listing.Withheld[core.HashOf(name).String()] = true
				if !used[folder+"/"] {
					listing.Withheld[core.HashOf(folder+"/").String()] = true
				}
			}
		}
	}
	return listing
}

// adoptListing makes the folders of a folderListing that came with the problem, if one did.
func (h *Host) adoptListing() error {
	text, err := os.ReadFile(filepath.Join(h.setup.Scratch, listingName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	var listing folderListing
	if err := json.Unmarshal(text, &listing); err != nil {
		return err
	}
	h.withheld = listing.Withheld
	root, err := os.OpenRoot(h.setup.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, folder := range listing.Folders {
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
