package recipe

import (
	"bytes"
	"context"
	_ "embed"
	"path"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/llvm/internal/phases"
	"github.com/attune/attune/internal/makefile"
)

// A Variable is a line of the Makefile that objects may differ in.
type Variable struct {
	Name  string
	Words []string
}

// Variables returns the object's own, leaving out those that are as in others.
func (o Object) Variables(others ...Variable) []Variable {
	all := []Variable{
		{"CLANG", o.Flags.Compiler},
		{"SOURCES", []string{o.Dir}},
		{"BASELINE", o.Flags.ForBaseline()},
		{"FRONT", o.Flags.ForFrontEnd()},
		{"BASE_IR", o.Flags.ForBaselineIR()},
		{"BACK", o.Flags.ForBackEnd()},
		{"OPTFLAGS", o.Opt},
	}
	return slices.DeleteFunc(all, func(v Variable) bool {
		return slices.ContainsFunc(others, func(other Variable) bool {
			return other.Name == v.Name && slices.Equal(other.Words, v.Words)
		})
	})
}

// Own returns the variables in which an object differs from the first.
func (r Recipe) Own(o Object) []Variable { return o.Variables(r.Objects[0].Variables()...) }

var plainPath = regexp.MustCompile(`^\w[\w./+-]*$`)

//go:embed Makefile.tmpl
var templateText string

var makefileTemplate = template.Must(template.New("Makefile").Funcs(template.FuncMap{
	"word":  func(word string) string { return makefile.Quote(word) },
	"words": func(words []string) string { return makefile.Quote(words...) },
	// Within a variable's value, unlike a command, "#" would begin a comment.
	"value": func(quoted string) string { return strings.ReplaceAll(quoted, "#", "$(HASH)") },
	// On the line of a target, ";" would begin its recipe.
	"own":      func(value string) string { return strings.ReplaceAll(value, ";", "$(SEMI)") },
	"plain":    plainPath.MatchString,
	"folder":   path.Dir,
	"prologue": func() string { return phases.Prologue },
	"epilogue": func() string { return phases.Epilogue },
}).Parse(templateText))

// Makefile returns the text. No word of the recipe may hold a line break.
func (r Recipe) Makefile() ([]byte, error) {
	var out bytes.Buffer
	err := makefileTemplate.Execute(&out, r)
	return out.Bytes(), err
}

// Make writes the Makefile into a folder, and builds it there with the command that the user gets.
func (r Recipe) Make(ctx context.Context, dir string) error {
	text, err := r.Makefile()
	if err != nil {
		return err
	}
	export := core.Export{Files: map[string][]byte{makefile.Name: text}, Command: []string{"make", "-C"}}
	command, err := export.Write(dir)
	if err != nil {
		return err
	}
	_, err = cproject.Output(ctx, "", command...)
	return err
}
