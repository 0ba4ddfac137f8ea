package platforms

import (
	"os"
	"testing"

	"golang.org/x/tools/go/packages"
)

// macOS on arm64 is the released platform that is least like the tested one. Checking its types from
// source costs a fraction of building for it, which scripts/release does.
func TestTheProgramTypeChecksForMacOS(t *testing.T) {
	loaded, err := packages.Load(&packages.Config{
		Mode: packages.NeedImports | packages.NeedDeps | packages.NeedTypes | packages.NeedSyntax,
		Env:  append(os.Environ(), "GOOS=darwin", "GOARCH=arm64", "CGO_ENABLED=0"),
	}, "../../cmd/attune")
	if err != nil || len(loaded) != 1 {
		t.Fatalf("loaded %v: %v", loaded, err)
	}
	for p := range packages.Postorder(loaded) {
		for _, err := range p.Errors {
			t.Error(err)
		}
	}
}
