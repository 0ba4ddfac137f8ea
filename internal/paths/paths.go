// Package paths finds the files that a problem names, relative to its folder.
package paths

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"
)

// Within leaves an absolute path as it is.
func Within(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

var globEscaper = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)

// Glob takes the folder's own name literally. A wrong pattern matches nothing.
func Glob(dir, pattern string) []string {
	matches, _ := filepath.Glob(Within(globEscaper.Replace(dir), pattern))
	return matches
}

// IsFile reports whether a path leads to a regular file.
func IsFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// Expand returns the files that patterns match, and those in the folders that they match.
// It leaves out the usual store, which changes with every run.
func Expand(dir string, patterns []string) (files []string, err error) {
	for _, pattern := range patterns {
		matches := Glob(dir, pattern)
		if matches == nil {
			return nil, fmt.Errorf("no file matches %q; paths are relative to the problem file", pattern)
		}
		for _, match := range matches {
			if IsFile(match) {
				files = append(files, match)
				continue
			}
			// The last separator follows a link that is named.
			err = cmp.Or(err, filepath.WalkDir(match+"/", func(path string, _ fs.DirEntry, err error) error {
				if IsFile(path) {
					files = append(files, path)
				}
				return err
			}))
		}
	}
	isStore := func(path string) bool { return strings.HasPrefix(filepath.Base(path), "attune.db") }
	return slices.DeleteFunc(files, isStore), err
}

// Hash covers the contents of files, and their names without their folders.
func Hash(files []string) ([]byte, error) {
	hash := xxh3.New()
	for _, path := range files {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		size, err := io.Copy(hash, file)
		if err := cmp.Or(err, file.Close()); err != nil {
			return nil, err
		}
		fmt.Fprintln(hash, filepath.Base(path), size)
	}
	sum := hash.Sum128().Bytes()
	return sum[:], nil
}
