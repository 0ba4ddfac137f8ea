package evaluators

import (
	"cmp"
	"io/fs"
	"slices"
)

// A Template is a problem to start from, which 'attune init' writes.
type Template struct {
	// Name is the argument of 'attune init', and Doc its line in the help.
	Name, Doc string
	// Files has the files to write, in its folder templates/NAME. Each is a text/template of a
	// [Folder], in which the function toml writes a value as TOML.
	Files fs.FS
	// Needs is what the folder must have.
	Needs Need
	// Default says that 'attune init' may choose it unasked. See [DefaultTemplate].
	Default bool
}

// A Need is what a template needs in the folder.
type Need int

// The needs.
const (
	NeedsNothing Need = iota
	NeedsSources
	NeedsSourcesOrDatabase
)

// A Folder is what 'attune init' finds where it runs.
type Folder struct {
	// Sources are C files, and Databases compilation databases.
	Sources, Databases []string
}

// Fits reports whether a folder has what the template needs.
func (t Template) Fits(folder Folder) bool {
	switch t.Needs {
	case NeedsSources:
		return len(folder.Sources) > 0
	case NeedsSourcesOrDatabase:
		return len(folder.Sources) > 0 || len(folder.Databases) > 0
	}
	return true
}

// Templates returns those of all evaluators. The ones that need nothing come last.
func Templates() []Template {
	var all []Template
	for _, d := range All() {
		all = append(all, d.Templates...)
	}
	slices.SortStableFunc(all, func(a, b Template) int { return cmp.Compare(b.Needs, a.Needs) })
	return all
}

// DefaultTemplate returns the first of [Templates] that is a default and fits the folder,
// or the zero Template.
func DefaultTemplate(folder Folder) Template {
	for _, t := range Templates() {
		if t.Default && t.Fits(folder) {
			return t
		}
	}
	return Template{}
}
