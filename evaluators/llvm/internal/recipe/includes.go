package recipe

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/attune/attune/internal/paths"
)

// An Include is a file that inline assembly reads. clang looks for it in the folders of -I,
// but opt and the code generator know none, so the IR is given the path in place of the name.
type Include struct {
	// Name is as the IR spells it. So is Path, which is absolute or leads from the source's folder.
	Name, Path string
}

// In IR, a quote within a string is \22.
var includeDirective = regexp.MustCompile(`\.(?:incbin|include)(?:\s|\\09)*\\22(.*?)\\22`)

// FindIncludes looks for the files that some IR includes: in dir, then in the other folders.
func FindIncludes(ir, dir string, folders []string) (includes []Include) {
	for _, found := range includeDirective.FindAllStringSubmatch(ir, -1) {
		include := Include{Name: found[1], Path: found[1]}
		for _, folder := range slices.Concat([]string{""}, folders) {
			if paths.IsFile(paths.Within(dir, filepath.Join(folder, include.Name))) {
				include.Path = filepath.Join(spellInIR(folder), include.Name)
				break
			}
		}
		if !slices.Contains(includes, include) {
			includes = append(includes, include)
		}
	}
	return includes
}

var oddByte = regexp.MustCompile(`[^\w./-]`)

func spellInIR(text string) string {
	return oddByte.ReplaceAllStringFunc(text, func(odd string) (spelt string) {
		for _, b := range []byte(odd) {
			spelt += fmt.Sprintf(`\%02X`, b)
		}
		return spelt
	})
}

// Absolute returns IR that finds the file from any folder.
func (i Include) Absolute(ir, dir string) string {
	return strings.ReplaceAll(ir, `\22`+i.Name+`\22`, `\22`+paths.Within(spellInIR(dir), i.Path)+`\22`)
}

var (
	specialInPattern     = regexp.MustCompile(`[\\.*[^$|]`)
	specialInReplacement = regexp.MustCompile(`[\\&|]`)
)

// Substitution returns the command with which sed puts the path in place of the name.
func (i Include) Substitution() string {
	pattern := specialInPattern.ReplaceAllString(`\22`+i.Name+`\22`, `\$0`)
	replacement := specialInReplacement.ReplaceAllString(`\22`+i.Path+`\22`, `\$0`)
	return "s|" + pattern + "|" + replacement + "|g"
}
