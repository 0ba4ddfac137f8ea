package inprocess

import (
	"github.com/attune/attune/evaluators/internal/cproject/symtab"
	"github.com/attune/attune/evaluators/llvm/internal/capi"
	"github.com/attune/attune/evaluators/llvm/internal/irtext"
)

// Symbols lists those of some IR.
func Symbols(library *capi.Library, ir []byte) ([]symtab.Symbol, error) {
	m, err := library.Parse(ir)
	if err != nil {
		return nil, err
	}
	defer m.Close()
	m.StripDebugInfo()
	text, err := irtext.Parse(m.Text())
	if err != nil {
		return nil, err
	}
	return text.Symbols(), nil
}

// Imports names what some IR needs others to define.
func Imports(library *capi.Library, ir []byte) ([]string, error) {
	m, err := library.Parse(ir)
	if err != nil {
		return nil, err
	}
	defer m.Close()
	return m.StrongImports(), nil
}
