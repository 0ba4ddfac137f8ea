package main

// This file decides which files attune may write, so that a command can refuse a bad
// place before it searches.

import (
	"bytes"
	"cmp"
	"debug/elf"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/internal/comparison"
	"github.com/attune/attune/internal/makefile"
	"github.com/attune/attune/internal/paths"
)

// signature is in the first line of a text file that attune wrote, or among a program's names.
const signature = " Written by attune."

func isSigned(content []byte) bool {
	if isELF(content) {
		return bytes.Contains(content, []byte("\x00"+signature+"\x00"))
	}
	firstLine, _, _ := bytes.Cut(content, []byte("\n"))
	return bytes.Contains(firstLine, []byte(signature))
}

func isELF(content []byte) bool { return bytes.HasPrefix(content, []byte(elf.ELFMAG)) }

func isSignedFile(path string) bool {
	content, err := os.ReadFile(path)
	return err == nil && isSigned(content)
}

func errNotOurs(flag, path string) error {
	return usage.Errorf("%s: %s was not written by attune, and would be lost; name another place", flag, path)
}

// checkFolder refuses a folder in which no file can be made. It need not exist yet.
func checkFolder(flag, dir string) error {
	existing := dir
	for existing != filepath.Dir(existing) {
		if _, err := os.Lstat(existing); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		existing = filepath.Dir(existing)
	}
	// Only trying tells: permissions say nothing of a read-only file system, or of root.
	probe, err := os.MkdirTemp(existing, ".attune-")
	if err != nil {
		return usage.Errorf("%s: cannot write in %s: %v", flag, dir, withoutPath(err))
	}
	return os.Remove(probe)
}

func withoutPath(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}

// checkReplace refuses a file that cannot be written, or that holds something of the user's.
func checkReplace(flag, path string) error { return checkFile(flag, path, isSignedFile) }

func checkFile(flag, path string, isOurs func(path string) bool) error {
	if strings.HasSuffix(path, "/") {
		return usage.Errorf("%s: %s names a folder; name a file", flag, path)
	}
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return checkFolder(flag, filepath.Dir(path))
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return usage.Errorf("%s: cannot write %s: %v", flag, path, withoutPath(err))
	case info.IsDir():
		return usage.Errorf("%s: %s is a folder; name a file", flag, path)
	case !info.Mode().IsRegular():
		return nil // A pipe or a terminal holds nothing to lose.
	case info.Size() > 0 && !isOurs(path):
		return errNotOurs(flag, path)
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return usage.Errorf("%s: cannot write %s: %v", flag, path, withoutPath(err))
	}
	return file.Close()
}

// checkReports refuses the files of a comparison's --html and --csv. Either may be empty.
func checkReports(html, csv string) error {
	if html != "" && filepath.Clean(html) == filepath.Clean(csv) {
		return usage.Errorf("--html and --csv both name %s; give each its own file", html)
	}
	return cmp.Or(checkOutput("--html", html, comparison.IsReport), checkOutput("--csv", csv, comparison.IsReport))
}

// checkOutput is checkFile for a file whose folder is not made for it. An empty path names none.
func checkOutput(flag, path string, isOurs func(path string) bool) error {
	if path == "" {
		return nil
	}
	dir := filepath.Dir(path)
	if _, err := os.Stat(dir); err != nil {
		return usage.Errorf("%s cannot be written, because there is no folder %s; make it first", path, dir)
	}
	return checkFile(flag, path, isOurs)
}

// checkExport refuses a folder in which the export, or its build, would fail to write a
// file or would replace one of the user's.
func checkExport(export *core.Export, dir string) error {
	for _, name := range names(export.Files) {
		if err := checkExported(filepath.Join(dir, name), isSigned); err != nil {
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
			isPlausible := filepath.Ext(name) != ".o" || isELF(content)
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
	if err := checkFolder("--out", filepath.Dir(path)); err != nil {
		return err
	}
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return usage.Errorf("--out: %v", err)
	case !info.Mode().IsRegular():
		return errNotOurs("--out", path)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return usage.Errorf("--out: %v", err)
	}
	if !isOurs(content) {
		return errNotOurs("--out", path)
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
