package winners

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// Format 1 has no entries for functions, and no last table. It reads as format 2 does.
	format  = 2
	maxSize = 64 << 20
	restore = "Restore it from your version control, or export the winners again"
	heading = "# Written by attune. 'attune cc' or 'attune rtl --winners' builds with these winners, " +
		"and 'attune run --start' goes on from them.\n"
)

// Text returns the file's content, which is sorted.
func (f *File) Text() ([]byte, error) {
	f.Format = format
	f.End = &struct{}{}
	slices.SortStableFunc(f.Winners, func(a, b Winner) int { return cmp.Compare(a.Target, b.Target) })
	text, err := toml.Marshal(f)
	return append([]byte(heading), text...), err
}

// Read reads the file at a path.
func Read(path string) (*File, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxSize {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB for a winners file", path, maxSize>>20)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the winners: %w", err)
	}
	return Parse(path, text)
}

var conflictMarker = regexp.MustCompile(`(?m)^(<{7}|={7}|>{7}|\|{7})`)

// Parse reads a file's content.
func Parse(path string, text []byte) (*File, error) {
	f := &File{}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err == nil {
		err = toml.Unmarshal(text, f)
	}
	lastLine := 1 + bytes.Count(bytes.TrimSpace(text), []byte("\n"))
	switch {
	case err != nil:
		return nil, syntaxError(path, text, err)
	case f.Format > format:
		return nil, fmt.Errorf("%s has format %d, and needs a newer attune", path, f.Format)
	case f.Format < 1:
		return nil, fmt.Errorf("%s:%d: this is no winners file, or has been cut short; 'attune export' writes one, named %s",
			path, lastLine, Name)
	case f.Format > 1 && f.End == nil:
		return nil, fmt.Errorf("%s:%d: the file has been cut short, for it lacks its last line, [end]. %s", path, lastLine, restore)
	}
	return f, nil
}

func syntaxError(path string, text []byte, err error) error {
	if at := conflictMarker.FindIndex(text); at != nil {
		return fmt.Errorf("%s:%d: a merge has left a conflict here. Keep either side, and then run 'attune update'",
			path, 1+bytes.Count(text[:at[0]], []byte("\n")))
	}
	if decodeErr, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := decodeErr.Position()
		path = fmt.Sprintf("%s:%d", path, line)
	}
	return fmt.Errorf("%s: %s. %s", path, strings.TrimPrefix(err.Error(), "toml: "), restore)
}
