package evaluators_test

import (
	"fmt"
	"io/fs"
	"testing"

	"github.com/attune/attune/core/settings"
	"github.com/attune/attune/evaluators"
	_ "github.com/attune/attune/internal/builtin"
)

func Example() {
	definition, _ := evaluators.Lookup("table")
	first := settings.Options(definition.Settings)[0]
	fmt.Printf("%s: %s\n", first.Name, first.Doc)
	// Output: file: A CSV file, a Kernel Tuner cache or T4 results, which may be gzipped. The other keys are for CSV.
}

func TestDefinitionsAreComplete(t *testing.T) {
	for _, d := range evaluators.All() {
		if d.Doc == "" || d.Open == nil {
			t.Errorf("%s needs Doc and Open", d.Name)
		}
		for _, option := range settings.Options(d.Settings) {
			if option.Doc == "" {
				t.Errorf("%s: the key %s has no doc tag", d.Name, option.Name)
			}
		}
		for _, template := range d.Templates {
			if _, err := fs.Stat(template.Files, "templates/"+template.Name+"/problem.toml"); err != nil {
				t.Errorf("%s: %v", d.Name, err)
			}
		}
	}
}

func TestTheDefaultTemplateFitsTheFolder(t *testing.T) {
	for _, c := range []struct {
		folder evaluators.Folder
		want   string
	}{
		{evaluators.Folder{}, "command"},
		{evaluators.Folder{Sources: []string{"a.c"}}, "size"},
		{evaluators.Folder{Databases: []string{"compile_commands.json"}}, "size"},
	} {
		if got := evaluators.DefaultTemplate(c.folder).Name; got != c.want {
			t.Errorf("%+v: got %q, want %q", c.folder, got, c.want)
		}
	}
}
