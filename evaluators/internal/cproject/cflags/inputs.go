package cflags

import (
	"path/filepath"
	"strings"

	"github.com/attune/attune/internal/paths"
)

// FileOf returns the file that an argument of a link in a folder gives to the linker, or "". It leaves shared
// libraries and the system's alone.
func (c Command) FileOf(dir string, a Argument) string {
	if a.IsInput {
		return paths.Within(dir, a.Words[0])
	}
	word, isForLinker := strings.CutPrefix(strings.Join(a.Words, ""), "-Wl,")
	if isForLinker && !strings.HasPrefix(word, "-") && (filepath.Ext(word) == ".a" || filepath.Ext(word) == ".o") {
		return paths.Within(dir, word)
	}
	name, isLibrary := strings.CutPrefix(word, "-l")
	if !isLibrary {
		return ""
	}
	file, isExact := strings.CutPrefix(name, ":")
	if !isExact {
		file = "lib" + name + ".a"
	}
	isStatic := isExact || c.Mentions("static")
	for _, folder := range c.LibraryFolders() {
		folder = paths.Within(dir, folder)
		if !isStatic && paths.IsFile(filepath.Join(folder, "lib"+name+".so")) {
			return ""
		}
		if paths.IsFile(filepath.Join(folder, file)) {
			return filepath.Join(folder, file)
		}
	}
	return ""
}
