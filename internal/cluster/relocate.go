package cluster

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/paths"
)

// relocate returns the problem as it is once it has been unpacked into dir. A full path in its
// settings that names a file that came along then leads to the copy.
func (p *parcel) relocate(dir string) *core.Problem {
	root := filepath.Join(dir, mirror)
	problem := &core.Problem{Use: p.moveText(root, p.Use), Setup: p.Setup}
	setup := &problem.Setup
	setup.Dir, setup.Scratch, setup.Settings, setup.Targets = filepath.Join(root, setup.Dir), dir, p.moveSettings(root, setup.Settings), slices.Clone(setup.Targets)
	for i, t := range setup.Targets {
		setup.Targets[i].Settings = p.moveSettings(root, t.Settings)
	}
	return problem
}

func (p *parcel) moveSettings(root string, settings core.Settings) core.Settings {
	moved := core.Settings{}
	for key, raw := range settings {
		var (
			text string
			list []string
		)
		switch moved[key] = raw; {
		case !bytes.Contains(raw, []byte("/")):
		case json.Unmarshal(raw, &text) == nil:
			moved[key], _ = json.Marshal(p.moveText(root, text)) // Strings always marshal.
		case json.Unmarshal(raw, &list) == nil:
			for i, item := range list {
				// A folder or a pattern is moved only where it cannot be a place to write to.
				if list[i] = p.moveText(root, item); strings.EqualFold(key, "inputs") || i > 0 && list[i-1] == "-I" {
					list[i] = p.moveFolder(root, item)
				} else if folder, ok := strings.CutPrefix(item, "-I"); ok {
					list[i] = "-I" + p.moveFolder(root, folder)
				}
			}
			moved[key], _ = json.Marshal(list)
		}
	}
	return moved
}

func (p *parcel) moveFolder(root, pattern string) string {
	if filepath.IsAbs(pattern) && paths.Glob(root, "."+pattern) != nil {
		return root + pattern
	}
	return pattern
}

// word matches what may be a path within a script or a flag.
var word = regexp.MustCompile(`[^\s=;'"<]+`)

func (p *parcel) moveText(root, text string) string {
	move := func(path string) string {
		if filepath.IsAbs(path) && slices.Contains(p.Named, filepath.Clean(path)) {
			return root + filepath.Clean(path)
		}
		return path
	}
	if whole := move(text); whole != text {
		return whole
	}
	return word.ReplaceAllStringFunc(text, move)
}
