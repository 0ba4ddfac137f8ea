package cluster

// This file decides which symbolic links are followed when a problem's files are sent.

import (
	"path/filepath"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/paths"
)

// roots holds the problem's folder, and each file or folder that the user has named. A root
// may be a link, but no link below it may lead out of it.
type roots map[string]bool

func rootsOf(use string, setup core.Setup) roots {
	r := roots{setup.Dir: true}
	texts := append(textsOf(setup.Settings), use)
	for _, target := range setup.Targets {
		texts = append(texts, textsOf(target.Settings)...)
	}
	for _, text := range texts {
		// A command may well mention "/" or "..", and does not thereby name all that is there.
		if path := locate(setup.Dir, strings.TrimPrefix(text, "-I")); !isWithin(path, setup.Dir) {
			r[path] = true
		}
		for _, name := range pathLike.FindAllString(text, -1) {
			if path := locate(setup.Dir, strings.Trim(name, "()|&>`")); paths.IsFile(path) {
				r[path] = true
			}
		}
	}
	return r
}

func locate(dir, name string) string { return filepath.Clean(paths.Within(dir, name)) }

// textsOf returns the settings that are strings, and the items of those that are lists of strings.
func textsOf(settings core.Settings) []string {
	var texts []string
	for _, raw := range settings {
		if text, ok := decodeAs[string](raw); ok {
			texts = append(texts, text)
		} else if list, ok := decodeAs[[]string](raw); ok {
			texts = append(texts, list...)
		}
	}
	return texts
}

func isWithin(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

// allow reports whether a path may be sent. One that is below no root, as a header of the
// system is, has been named by the evaluator.
func (r roots) allow(path string) bool {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return true // It leads nowhere, so nothing is sent.
	}
	hasRoot := false
	for root := path; root != filepath.Dir(root); root = filepath.Dir(root) {
		if !r[root] {
			continue
		}
		hasRoot = true
		realRoot, err := filepath.EvalSymlinks(root)
		if err != nil || !isWithin(realRoot, target) {
			continue
		}
		// A link must not give a hidden file a name under which it would travel.
		if isHidden(root, path) || !isHidden(realRoot, target) {
			return true
		}
	}
	return !hasRoot
}

func isHidden(root, path string) bool { return strings.Contains(strings.TrimPrefix(path, root), "/.") }
