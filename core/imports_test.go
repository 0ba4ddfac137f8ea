package core_test

import (
	"strings"
	"testing"

	"github.com/attune/attune/internal/need"
)

// A strategy, built in or served as a plugin, must not have to build what only a whole run needs.
func TestAStrategyLinksNoStoreOrReader(t *testing.T) {
	imports := need.Output(t, ".", "go", "list", "-deps", ".", "../strategies/...", "../plugins")
	if !strings.Contains(imports, "core/search") {
		t.Fatalf("these are not the imports: %s", imports)
	}
	for _, heavy := range []string{"sqlite", "toml", "cpuid"} {
		if strings.Contains(imports, heavy) {
			t.Errorf("a strategy imports %s", heavy)
		}
	}
}
