package platforms

import (
	"go/ast"
	"os"
	"testing"

	"golang.org/x/tools/go/packages"
)

// macOS on arm64 is the released platform that is least like the tested one. Checking its types from
// source costs a fraction of building for it, which scripts/release does.
func TestTheProgramTypeChecksForMacOS(t *testing.T) {
	loaded, err := packages.Load(&packages.Config{
		Mode: packages.NeedFiles | packages.NeedModule | packages.NeedImports | packages.NeedDeps | packages.NeedTypes | packages.NeedSyntax,
		Env:  append(os.Environ(), "GOOS=darwin", "GOARCH=arm64", "CGO_ENABLED=0"),
	}, "../../cmd/attune")
	if err != nil || len(loaded) != 1 {
		t.Fatalf("loaded %v: %v", loaded, err)
	}
	for p := range packages.Postorder(loaded) {
		for _, err := range p.Errors {
			t.Error(err)
		}
		if p.Module == nil || !p.Module.Main {
			continue
		}
		// Reading the folder lets Go's cache of tests notice a new file.
		if _, err := os.ReadDir(p.Dir); err != nil {
			t.Error(err)
		}
		for _, file := range p.Syntax {
			for _, declaration := range file.Decls {
				if f, ok := declaration.(*ast.FuncDecl); ok && f.Body == nil && len(p.OtherFiles) == 0 {
					t.Errorf("%s: %s has no body, and no assembly", p.Fset.Position(f.Pos()), f.Name)
				}
			}
		}
	}
}
