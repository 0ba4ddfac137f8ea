// Package compdb reads compile_commands.json.
package compdb

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/internal/paths"
)

const maxSize = 256 << 20

// An Entry is the way that one file is compiled.
type Entry struct {
	// Dir, Path and Object are absolute. Argument is the file as the command names it.
	Dir, Path, Argument, Object string
	Command                     cflags.Command
	// Fault says why the file cannot be tuned, if that is plain to see.
	Fault error
}

// Read reads the database at an absolute path.
func Read(path string) ([]Entry, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return Read(filepath.Join(path, "compile_commands.json"))
	} else if err == nil && info.Size() > maxSize {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", path, maxSize>>20)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%w; CMake writes one with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, Meson always, "+
			"and 'bear -- make' for any build", err)
	}
	return Parse(path, text)
}

type record struct {
	Directory, File, Command string
	Arguments                []string
}

// Parse reads a database's content.
func Parse(path string, text []byte) (entries []Entry, err error) {
	records, err := decode(path, text)
	if err != nil {
		return nil, err
	}
	for i, r := range records {
		if r.File == "" {
			return nil, fmt.Errorf("%s: entry %d names no file; have the build write it again", path, i+1)
		}
		e := Entry{Dir: paths.Within(filepath.Dir(path), r.Directory)}
		e.Path = filepath.Clean(paths.Within(e.Dir, r.File))
		e.Fault = e.read(r)
		if !e.makesHeader() {
			entries = append(entries, e)
		}
	}
	return entries, nil
}

// decode gives the line of any error.
func decode(path string, text []byte) ([]record, error) {
	var records []record
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err == nil {
		err = json.Unmarshal(text, &records)
	}
	if err == nil {
		return records, nil
	}
	var offset int64
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = syntax.Offset
	} else if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset = mismatch.Offset
		err = fmt.Errorf("this %s has no place in a list of compile commands", mismatch.Value)
	}
	line := 1 + bytes.Count(text[:min(int(offset), len(text))], []byte("\n"))
	return nil, fmt.Errorf("%s:%d: %w; have the build write it again", path, line, err)
}

func (e *Entry) read(r record) (err error) {
	words := r.Arguments
	if words == nil {
		// CMake leaves a dollar sign doubled, as it is for make.
		command := strings.ReplaceAll(r.Command, `\$$`, `\$`)
		words, err = shellquote.Split(command)
		if err != nil {
			return fmt.Errorf("its command cannot be read: %w", err)
		}
	}
	if len(words) < 2 {
		return errors.New("it has no command")
	}
	e.Command, err = cflags.Parse(e.Dir, words)
	if err != nil {
		return err
	}
	return e.findFiles()
}

// NewEntry returns that of one source of a command that has run in a folder.
func NewEntry(dir string, command cflags.Command, source string) Entry {
	e := Entry{Dir: dir, Path: filepath.Clean(paths.Within(dir, source)), Command: command}
	e.Fault = e.findFiles()
	return e
}

func (e *Entry) findFiles() error {
	e.Object = e.Command.Object(e.Dir, e.Path)
	file, err := os.Stat(e.Path)
	switch {
	case err != nil:
		return errors.New("the file is missing; if the build generates it, build first")
	case !cflags.IsSource(e.Path) && !cflags.IsIR(e.Path):
		return errors.New("it is neither C nor C++")
	case e.Command.SideFile() != "":
		return fmt.Errorf("%s writes a file about the compiler's own object, which would not be true of a winner",
			e.Command.SideFile())
	}
	e.Argument = e.Path
	for _, input := range e.Command.Inputs {
		if named, err := os.Stat(paths.Within(e.Dir, input)); err == nil && os.SameFile(file, named) {
			e.Argument = input
		}
	}
	return nil
}

// makesHeader reports whether the entry precompiles a header, and so makes no object.
func (e *Entry) makesHeader() bool {
	return slices.Contains([]string{".pch", ".gch"}, filepath.Ext(e.Command.Output))
}

// Matching returns the indexes of the entries whose files match a pattern, or lie in a folder
// that does. The pattern is relative to dir.
func Matching(entries []Entry, dir, pattern string) []int {
	var indexes []int
	for _, match := range paths.Glob(dir, pattern) {
		for i, entry := range entries {
			if entry.Path == match || strings.HasPrefix(entry.Path, match+"/") {
				indexes = append(indexes, i)
			}
		}
	}
	return indexes
}

// Choose keeps the entries that some patterns match, as in [Matching], or all if there are none.
func Choose(entries []Entry, patterns []string, dir string) (chosen []Entry, err error) {
	var indexes []int
	for _, pattern := range patterns {
		matching := Matching(entries, dir, pattern)
		if matching == nil {
			return nil, fmt.Errorf("%q matches no source that is built; name files, folders or patterns from the problem's folder", pattern)
		}
		indexes = append(indexes, matching...)
	}
	for i, entry := range entries {
		if patterns == nil || slices.Contains(indexes, i) {
			chosen = append(chosen, entry)
		}
	}
	return chosen, nil
}
