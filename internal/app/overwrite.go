package app

// This file keeps an export, and its build, from replacing a file of the user's.

import (
	"context"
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
	"github.com/attune/attune/internal/winners"
)

// checkExportFolder refuses, before a search, a folder that could not take its export.
func checkExportFolder(ctx context.Context, p *openProblem, dir string) error {
	anyExport := &core.Export{Files: map[string][]byte{winners.Name: nil}}
	if _, err := os.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
		return checkOverwrites(anyExport, dir) // It has nothing to lose, and a real export may take a while.
	}
	var choices []core.Choice
	for _, target := range p.description.Targets {
		choice := core.Choice{Target: target.Name}
		if target.Baseline == nil && !target.RunsBaseline {
			space, err := core.NewSpace(target.Space)
			if err != nil {
				return err
			}
			choice.Point = &space.Start
		}
		choices = append(choices, choice)
	}
	export, err := makeExport(ctx, p, selection{choices: choices})
	if err != nil {
		// The winners may export though these points do not. They are checked again then.
		export = anyExport
	}
	return checkOverwrites(export, dir)
}

// checkOverwrites refuses a folder in which the export, or its build, would fail to write a
// file or would replace one of the user's.
func checkOverwrites(export *core.Export, dir string) error {
	earlier, _ := os.ReadFile(filepath.Join(dir, makefile.Name)) // Without one, no copy is attune's.
	for _, name := range fileNames(export) {
		path := filepath.Join(dir, name)
		var isCopy, isUnchanged bool
		err := checkExportedFile(path, func(content []byte) bool {
			isCopy, isUnchanged = makefile.HasCopy(earlier, name, content)
			return isUnchanged || outfile.IsSigned(content)
		})
		if err != nil && isCopy {
			return usage.Errorf("--out: %s has been edited since attune wrote it, and would be lost; name another place", path)
		} else if err != nil {
			return err
		}
	}
	for _, name := range makefilesOf(export) {
		if err := checkBuildOutputs(filepath.Join(dir, name), export.Files[name]); err != nil {
			return err
		}
	}
	return nil
}

func makefilesOf(export *core.Export) []string {
	return slices.DeleteFunc(fileNames(export), func(name string) bool {
		return filepath.Base(name) != makefile.Name
	})
}

// checkBuildOutputs checks the outputs of a Makefile that is to be written to path. Objects
// have no signature, so they are attune's only if its earlier Makefile there built them.
func checkBuildOutputs(path string, text []byte) error {
	dir := filepath.Dir(path)
	earlier, _ := os.ReadFile(path) // Without one, no output is attune's.
	for _, name := range expandOutputs(dir, makefile.Outputs(text)) {
		isOurs := func(content []byte) bool {
			isPlausible := filepath.Ext(name) != ".o" || outfile.IsELF(content)
			return isPlausible && makefile.Writes(earlier, name)
		}
		if err := checkExportedFile(filepath.Join(dir, name), isOurs); err != nil {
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

// checkExportedFile checks one file of an export. attune makes no links, so a link is the user's.
func checkExportedFile(path string, isOurs func(content []byte) bool) error {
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
