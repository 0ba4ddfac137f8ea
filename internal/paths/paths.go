// Package paths finds the files that a problem names, relative to its folder.
package paths

import (
	"path/filepath"
	"strings"
)

// Within leaves an absolute path as it is.
func Within(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

var literal = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)

// Glob takes the folder's own name literally. A wrong pattern matches nothing.
func Glob(dir, pattern string) []string {
	matches, _ := filepath.Glob(Within(literal.Replace(dir), pattern))
	return matches
}
