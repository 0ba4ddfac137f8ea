package main

import (
	"bytes"
	"embed"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"text/template"

	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/cobra"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/internal/paths"
)

// templates has a folder for each kind of problem.
//
//go:embed templates
var templates embed.FS

var kinds = []string{"size", "speed", "rtl", "matmul", "command"}

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [" + strings.Join(kinds, "|") + "]",
		Short: "Write a problem.toml to start from",
		Long: `Write a problem.toml to start from, in the current folder. No file is ever replaced.

  size     make the C here smaller with LLVM; the default if there is any
  speed    make it faster
  rtl      order the phases of attune's own compiler for it
  matmul   tune matrix multiply
  command  tune the parameters of any program; the default otherwise`,
		ValidArgs: kinds,
		Args:      cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			found := struct{ Sources, Database []string }{paths.Glob(".", "*.c"), slices.Concat(paths.Glob(".", "compile_commands.json"), paths.Glob(".", "*/compile_commands.json"))}
			if found.Sources == nil {
				found.Sources = paths.Glob(".", "src/*.c")
			}
			kind, hasC := "command", len(found.Sources)+len(found.Database) > 0
			if len(args) > 0 {
				kind = strings.ToLower(args[0])
			} else if hasC {
				kind = "size"
			}
			switch i := slices.Index(kinds, kind); {
			case i < 0:
				return usage.Errorf("there is no kind %q%s", kind, usage.Suggest(kind, kinds))
			case i < 3 && !hasC, kind == "rtl" && found.Sources == nil:
				return usage.Errorf("there are no C files here, or in src; go to the folder that has them")
			}
			return writeTemplates(kind, found)
		},
	}
}

// tomlValue writes text, or a list of it, as TOML does.
func tomlValue(value any) (string, error) {
	line, err := toml.Marshal(map[string]any{"k": value})
	return strings.TrimSpace(strings.TrimPrefix(string(line), "k = ")), err
}

func writeTemplates(kind string, found any) error {
	all, err := template.New("").Funcs(template.FuncMap{"toml": tomlValue}).ParseFS(templates, "templates/"+kind+"/*")
	if err != nil {
		return err
	}
	files := map[string][]byte{}
	for _, t := range all.Templates() {
		var text bytes.Buffer
		if _, err := os.Lstat(t.Name()); !errors.Is(err, fs.ErrNotExist) {
			return usage.Errorf("%s is here already; edit it, or move it away first", t.Name())
		} else if err := t.Execute(&text, found); err != nil {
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
