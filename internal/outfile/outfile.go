// Package outfile decides which files attune may write, so that a command can refuse a bad
// place before it does its work. Each check takes the flag that named the place, for its message.
package outfile

import (
	"bytes"
	"debug/elf"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/attune/attune/core/usage"
)

// signature is in the first line of a text file that attune wrote, or among a program's names.
const signature = " Written by attune."

// IsSigned reports whether attune wrote a file with this content.
func IsSigned(content []byte) bool {
	if IsELF(content) {
		return bytes.Contains(content, []byte("\x00"+signature+"\x00"))
	}
	firstLine, _, _ := bytes.Cut(content, []byte("\n"))
	return bytes.Contains(firstLine, []byte(signature))
}

// IsELF reports whether content is that of an object or a program.
func IsELF(content []byte) bool { return bytes.HasPrefix(content, []byte(elf.ELFMAG)) }

func isSignedFile(path string) bool {
	content, err := os.ReadFile(path)
	return err == nil && IsSigned(content)
}

// NotOurs returns the error for a file of the user's that would be replaced.
func NotOurs(flag, path string) error {
	return usage.Errorf("%s: %s was not written by attune, and would be lost; name another place", flag, path)
}

// CheckFolder refuses a folder in which no file can be made. It need not exist yet.
func CheckFolder(flag, dir string) error {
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

// CheckReplace refuses a file that cannot be written, or that holds something of the user's.
func CheckReplace(flag, path string) error { return checkFile(flag, path, isSignedFile) }

func checkFile(flag, path string, isOurs func(path string) bool) error {
	if strings.HasSuffix(path, "/") {
		return usage.Errorf("%s: %s names a folder; name a file", flag, path)
	}
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return CheckFolder(flag, filepath.Dir(path))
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
		return NotOurs(flag, path)
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return usage.Errorf("%s: cannot write %s: %v", flag, path, withoutPath(err))
	}
	return file.Close()
}

// CheckOutput is like [CheckReplace], for a file whose folder is not made for it. isOurs tells
// whether an existing file may be replaced. An empty path names no file.
func CheckOutput(flag, path string, isOurs func(path string) bool) error {
	if path == "" {
		return nil
	}
	dir := filepath.Dir(path)
	if _, err := os.Stat(dir); err != nil {
		return usage.Errorf("%s cannot be written, because there is no folder %s; make it first", path, dir)
	}
	return checkFile(flag, path, isOurs)
}
