package main

// This file checks the places of reports and exports, so that a command can refuse a bad
// one before it searches.

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/internal/makefile"
	"github.com/attune/attune/internal/outfile"
	"github.com/attune/attune/internal/paths"
	"github.com/attune/attune/internal/report/comparison"
)

// checkReports refuses the files of a comparison's --html and --csv. Either may be empty.
func checkReports(html, csv string) error {
	if html != "" && filepath.Clean(html) == filepath.Clean(csv) {
		return usage.Errorf("--html and --csv both name %s; give each its own file", html)
	}
	return cmp.Or(outfile.CheckOutput("--html", html, comparison.IsReport), outfile.CheckOutput("--csv", csv, comparison.IsReport))
}

// checkExport refuses a folder in which the export, or its build, would fail to write a
// file or would replace one of the user's.
func checkExport(export *core.Export, dir string) error {
	for _, name := range names(export.Files) {
		if err := checkExported(filepath.Join(dir, name), outfile.IsSigned); err != nil {
			return err
		}
	}
	for _, name := range makefilesOf(export) {
		if err := checkBuild(filepath.Join(dir, name), export.Files[name]); err != nil {
			return err
		}
	}
	return nil
}

func makefilesOf(export *core.Export) []string {
	return slices.DeleteFunc(names(export.Files), func(name string) bool {
		return filepath.Base(name) != makefile.Name
	})
}

// checkBuild checks the outputs of a Makefile that is to be written to path. Objects
// have no signature, so they are attune's only if its earlier Makefile there built them.
func checkBuild(path string, text []byte) error {
	dir := filepath.Dir(path)
	earlier, _ := os.ReadFile(path) // Without one, no output is attune's.
	for _, name := range expandOutputs(dir, makefile.Outputs(text)) {
		isOurs := func(content []byte) bool {
			isPlausible := filepath.Ext(name) != ".o" || outfile.IsELF(content)
			return isPlausible && makefile.Writes(earlier, name)
		}
		if err := checkExported(filepath.Join(dir, name), isOurs); err != nil {
			return err
		}
	}
	return nil
}

// expandOutputs replaces each pattern by the files in dir that match it.
func expandOutputs(dir string, outputs []string) []string {
	var expanded []string
	for _, name := range outputs {
		if !strings.HasSuffix(name, ".*") {
			expanded = append(expanded, name)
			continue
		}
		for _, match := range paths.Glob(dir, name) {
			expanded = append(expanded, filepath.Join(filepath.Dir(name), filepath.Base(match)))
		}
	}
	return expanded
}

// checkExported checks one file of an export. attune makes no links, so a link is the user's.
func checkExported(path string, isOurs func(content []byte) bool) error {
	if err := outfile.CheckFolder("--out", filepath.Dir(path)); err != nil {
		return err
	}
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return usage.Errorf("--out: %v", err)
	case !info.Mode().IsRegular():
		return outfile.NotOurs("--out", path)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return usage.Errorf("--out: %v", err)
	}
	if !isOurs(content) {
		return outfile.NotOurs("--out", path)
	}
	return nil
}

// keepEarlierOutputs lists in each new Makefile the files that the one which it replaces
// has left, so that a later export still knows them as attune's.
func keepEarlierOutputs(export *core.Export, dir string) {
	for _, name := range makefilesOf(export) {
		path := filepath.Join(dir, name)
		earlier, _ := os.ReadFile(path) // Without one, nothing was left.
		current := makefile.Outputs(export.Files[name])
		left := slices.DeleteFunc(makefile.Outputs(earlier), func(output string) bool {
			return slices.Contains(current, output) || !paths.IsFile(filepath.Join(filepath.Dir(path), output))
		})
		export.Files[name] = makefile.AddOutputs(export.Files[name], left)
	}
}
