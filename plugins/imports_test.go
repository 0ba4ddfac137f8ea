package plugins_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/attune/attune/internal/need"
)

func TestAPluginLinksNothingOfTheHost(t *testing.T) {
	imports := strings.Fields(need.Output(t, ".", "go", "list", "-deps", "."))
	for _, name := range []string{"host", "proc", "trace", "cluster"} {
		if slices.Contains(imports, "github.com/attune/attune/internal/"+name) {
			t.Errorf("a plugin imports internal/%s", name)
		}
	}
}
