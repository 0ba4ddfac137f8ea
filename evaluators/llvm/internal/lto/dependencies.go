package lto

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/internal/paths"
)

var dependencyFile = regexp.MustCompile(`-dependency-file[=, ](?:-Xlinker |-Wl,)?([^ ,]+)`)

// RestoreDependencies takes a link that has run with temporary files under a folder in the place of its
// bitcode. If the linker has listed its inputs for make, the list then names the user's files again.
func RestoreDependencies(dir string, command cflags.Command, scratch string) error {
	found := dependencyFile.FindStringSubmatch(strings.Join(command.Flags, " "))
	if found == nil || scratch == "" {
		return nil
	}
	l := Read(dir, command, scratch)
	path := paths.Within(dir, found[1])
	text, err := os.ReadFile(path)
	if l == nil || err != nil {
		return nil // The link has had no bitcode, or has failed.
	}
	var own []string
	for _, library := range slices.Sorted(maps.Keys(l.libraries)) {
		own = append(own, strings.ReplaceAll(library, " ", `\ `))
	}
	temporary := regexp.MustCompile(regexp.QuoteMeta(scratch) + `(\\ |[^\s:])*`)
	return object.Replace(path, temporary.ReplaceAllLiteral(text, []byte(strings.Join(own, " "))))
}
