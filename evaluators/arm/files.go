package arm

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/attune/attune/evaluators/arm/internal/image"
	"github.com/attune/attune/internal/paths"
)

// ReadFile reads a program or one of its inputs, unless it is past the limit of 256 MiB.
func ReadFile(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is no regular file", path)
	} else if err == nil && info.Size() > image.MaxFile {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", path, image.MaxFile>>20)
	}
	return os.ReadFile(path)
}

// readFiles returns the files for an [Input]: those that some arguments happen to
// name, also after an equals sign, and the inputs, which may be folders or patterns.
func readFiles(dir string, args, inputs []string) (files map[string][]byte, err error) {
	dir, err = filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	named, err := paths.Expand(dir, inputs)
	for _, arg := range args {
		_, value, _ := strings.Cut(arg, "=")
		named = append(named, paths.Within(dir, arg), paths.Within(dir, value))
	}
	files = map[string][]byte{}
	for _, path := range named {
		if err == nil && paths.IsFile(path) {
			// A file may be opened by its full name, or by that from the folder.
			relative, _ := filepath.Rel(dir, path) // Both are absolute.
			files[path], err = ReadFile(path)
			files[relative] = files[path]
		}
	}
	return files, err
}
