package cluster

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/problem"
	"github.com/attune/attune/internal/paths"
)

// relocate returns the problem as it is once it has been unpacked into dir. A full path in its
// settings that names a file that came along then leads to the copy.
func (b *bundle) relocate(dir string) *problem.Problem {
	r := relocator{root: filepath.Join(dir, mirrorDir), named: b.Named}
	setup := b.Setup
	setup.Dir = filepath.Join(r.root, setup.Dir)
	setup.Scratch = dir
	setup.Settings = r.settings(setup.Settings)
	setup.Targets = slices.Clone(setup.Targets)
	for i, t := range setup.Targets {
		setup.Targets[i].Settings = r.settings(t.Settings)
	}
	return &problem.Problem{Use: r.text(b.Use), Setup: setup}
}

// A relocator rewrites paths of the run's machine, so that they lead to a worker's copies below root.
type relocator struct {
	root string
	// named are the files that came along under their own names.
	named []string
}

func (r relocator) settings(settings core.Settings) core.Settings {
	moved := core.Settings{}
	for key, raw := range settings {
		moved[key] = r.setting(key, raw)
	}
	return moved
}

func (r relocator) setting(key string, raw json.RawMessage) json.RawMessage {
	if !bytes.Contains(raw, []byte("/")) {
		return raw
	}
	// Strings always marshal.
	if text, ok := decodeAs[string](raw); ok {
		raw, _ = json.Marshal(r.text(text))
	} else if list, ok := decodeAs[[]string](raw); ok {
		raw, _ = json.Marshal(r.list(key, list))
	}
	return raw
}

// list moves a folder or a pattern only where it cannot be a place to write to.
func (r relocator) list(key string, items []string) []string {
	var moved []string
	for i, item := range items {
		folder, isInclude := strings.CutPrefix(item, "-I")
		switch {
		case strings.EqualFold(key, "inputs"), i > 0 && items[i-1] == "-I":
			item = r.pattern(item)
		case isInclude:
			item = "-I" + r.pattern(folder)
		default:
			item = r.text(item)
		}
		moved = append(moved, item)
	}
	return moved
}

func (r relocator) pattern(pattern string) string {
	if filepath.IsAbs(pattern) && paths.Glob(r.root, "."+pattern) != nil {
		return r.root + pattern
	}
	return pattern
}

// pathLike matches what may be a path within a script or a flag.
var pathLike = regexp.MustCompile(`[^\s=;'"<]+`)

// text takes a text for one path, which may have spaces, or else for words among which there may be some.
func (r relocator) text(text string) string {
	if whole := r.file(text); whole != text {
		return whole
	}
	return pathLike.ReplaceAllStringFunc(text, r.file)
}

func (r relocator) file(path string) string {
	if filepath.IsAbs(path) && slices.Contains(r.named, filepath.Clean(path)) {
		return r.root + filepath.Clean(path)
	}
	return path
}

// decodeAs returns a setting's value, if it has the type T.
func decodeAs[T any](raw json.RawMessage) (value T, ok bool) {
	err := json.Unmarshal(raw, &value)
	return value, err == nil
}
