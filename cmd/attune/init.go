package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"text/template"

	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/cobra"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/evaluators"
	"github.com/attune/attune/internal/paths"
)

func initCommand() *cobra.Command {
	kinds := templateNames()
	width := 0
	for _, kind := range kinds {
		width = max(width, len(kind))
	}
	long := "Write a problem.toml to start from, in the current folder. No file is ever replaced.\n"
	for _, t := range evaluators.Templates() {
		long += fmt.Sprintf("\n  %-*s  %s", width, t.Name, t.Doc)
	}
	return &cobra.Command{
		Use:       "init [" + strings.Join(kinds, "|") + "]",
		Short:     "Write a problem.toml to start from",
		Long:      long,
		ValidArgs: kinds,
		Args:      cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			folder := scanFolder()
			kind := evaluators.DefaultTemplate(folder).Name
			if len(args) > 0 {
				kind = strings.ToLower(args[0])
			}
			i := slices.Index(kinds, kind)
			if i < 0 {
				return usage.Errorf("there is no kind %q%s", kind, usage.Suggest(kind, kinds))
			}
			chosen := evaluators.Templates()[i]
			if !chosen.Fits(folder) {
				return usage.Errorf("there are no C files here, or in src; go to the folder that has them")
			}
			return writeTemplate(chosen, folder)
		},
	}
}

func templateNames() []string {
	var names []string
	for _, t := range evaluators.Templates() {
		names = append(names, t.Name)
	}
	return names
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

// tomlValue writes text, or a list of it, as TOML does.
func tomlValue(value any) (string, error) {
	line, err := toml.Marshal(map[string]any{"k": value})
	return strings.TrimSpace(strings.TrimPrefix(string(line), "k = ")), err
}

func writeTemplate(chosen evaluators.Template, folder evaluators.Folder) error {
	functions := template.FuncMap{"toml": tomlValue}
	all, err := template.New("").Funcs(functions).ParseFS(chosen.Files, "templates/"+chosen.Name+"/*")
	if err != nil {
		return err
	}
	files := map[string][]byte{}
	for _, t := range all.Templates() {
		var text bytes.Buffer
		if _, err := os.Lstat(t.Name()); !errors.Is(err, fs.ErrNotExist) {
			return usage.Errorf("%s is here already; edit it, or move it away first", t.Name())
		} else if err := t.Execute(&text, folder); err != nil {
			return err
		}
		files[t.Name()] = text.Bytes()
	}
	if _, err := (&core.Export{Files: files}).Write("."); err != nil {
		return err
	}
	say("Wrote %s. Next: attune run problem.toml --time 1m", strings.Join(names(files), " and "))
	return nil
}
