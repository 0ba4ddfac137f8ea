package app

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"text/template"

	"github.com/pelletier/go-toml/v2"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/evaluators"
	"github.com/attune/attune/internal/paths"
)

// TemplateNames returns the kinds of problem that [Init] can write.
func TemplateNames() []string {
	var names []string
	for _, t := range evaluators.Templates() {
		names = append(names, t.Name)
	}
	return names
}

// Init writes a problem to start from into the current folder, and replaces no file.
// With an empty kind, it takes the one that suits the folder.
func Init(console Console, kind string) error {
	folder := scanFolder()
	kind = cmp.Or(strings.ToLower(kind), evaluators.DefaultTemplate(folder).Name)
	i := slices.Index(TemplateNames(), kind)
	if i < 0 {
		return usage.Errorf("there is no kind %q%s", kind, usage.Suggest(kind, TemplateNames()))
	}
	chosen := evaluators.Templates()[i]
	if !chosen.Fits(folder) {
		return usage.Errorf("there are no C files here, or in src; go to the folder that has them")
	}
	export, err := fillTemplate(chosen, folder)
	if err != nil {
		return err
	}
	for _, name := range fileNames(export) {
		if _, err := os.Lstat(name); !errors.Is(err, fs.ErrNotExist) {
			return usage.Errorf("%s is here already; edit it, or move it away first", name)
		}
	}
	if _, err := export.Write("."); err != nil {
		return err
	}
	console.say("Wrote %s. Next: attune run problem.toml --time 1m", strings.Join(fileNames(export), " and "))
	return nil
}

// scanFolder looks for C in the current folder.
func scanFolder() evaluators.Folder {
	folder := evaluators.Folder{
		Sources:   paths.Glob(".", "*.c"),
		Databases: slices.Concat(paths.Glob(".", "compile_commands.json"), paths.Glob(".", "*/compile_commands.json")),
	}
	if folder.Sources == nil {
		folder.Sources = paths.Glob(".", "src/*.c")
	}
	return folder
}

func fillTemplate(chosen evaluators.Template, folder evaluators.Folder) (*core.Export, error) {
	functions := template.FuncMap{"toml": tomlValue}
	all, err := template.New("").Funcs(functions).ParseFS(chosen.Files, "templates/"+chosen.Name+"/*")
	if err != nil {
		return nil, err
	}
	export := &core.Export{Files: map[string][]byte{}}
	for _, t := range all.Templates() {
		var text bytes.Buffer
		if err := t.Execute(&text, folder); err != nil {
			return nil, err
		}
		export.Files[t.Name()] = text.Bytes()
	}
	return export, nil
}

// tomlValue writes text, or a list of it, as TOML does.
func tomlValue(value any) (string, error) {
	line, err := toml.Marshal(map[string]any{"k": value})
	return strings.TrimSpace(strings.TrimPrefix(string(line), "k = ")), err
}
