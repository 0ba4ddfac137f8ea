package survey

import (
	"fmt"
	"os"
	"strings"

	"github.com/attune/attune/evaluators/llvm/internal/irtext"
	"github.com/attune/attune/evaluators/llvm/internal/recipe"
)

// textOf returns that of the IR in a file, without debug information, after some passes.
func (v Surveyor) textOf(path, pipeline string) (string, error) {
	ir, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	m, err := v.Library.Parse(ir)
	if err != nil {
		return "", fmt.Errorf("clang made no IR of it, so it is not C: %w", err)
	}
	defer m.Close()
	m.StripDebugInfo()
	if err := m.Normalize(pipeline); err != nil {
		return "", err
	}
	return m.Text(), nil
}

// readIR also finds out which functions are the C library's.
func (v Surveyor) readIR(path string) (*irtext.Module, error) {
	text, err := v.textOf(path, "name-anon-globals,inferattrs")
	if err != nil {
		return nil, err
	}
	return irtext.Parse(text)
}

// rewriteAsText drops the debug information of the IR in a file. It also drops what nothing uses from
// the module of a link, which has much of that.
func (v Surveyor) rewriteAsText(o recipe.Object, path string) error {
	pipeline := "no-op-module"
	if o.Optimised != "" {
		pipeline = "globaldce"
	}
	text, err := v.textOf(path, pipeline)
	if err != nil {
		return err
	}
	if strings.HasPrefix(text, ";") {
		_, text, _ = strings.Cut(text, "\n") // That line has a path, which differs from run to run.
	}
	return os.WriteFile(path, []byte(text), 0o666)
}
