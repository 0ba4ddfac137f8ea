package llvm

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/guard"
	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/llvm/internal/engine"
	"github.com/attune/attune/evaluators/llvm/internal/survey"
)

// newImportCost is a guess at the bytes that a library adds for a function that the image lacks.
const newImportCost = 128

// An image is what the search knows of a project's, so as to count only what the linker keeps.
type image struct {
	Name string
	Size object.Size
	// Symbols holds those that it defines or imports. It is empty if the image is stripped.
	Symbols map[string]bool
	// Hidden names the functions of the link's module that other objects cannot see.
	Hidden []string
	// KeepsUnwindIndex is false where the linker merges the index into an entry or two.
	KeepsUnwindIndex bool
}

func newImage(project *cproject.Project) *image {
	const fewEntries = 64
	m := &image{Name: project.Name, Size: project.Image.Size(), Symbols: project.Image.SymbolNames()}
	m.KeepsUnwindIndex = m.Size.UnwindIndex > max(fewEntries, m.Size.Text/100)
	return m
}

// fitToImage tells a source's guards what the linker has done with its functions.
func (e *evaluator) fitToImage(s *source, found *survey.Survey) error {
	image := e.Programs[0].Image
	if s.Module != nil && s.Includes != nil {
		return errors.New("its inline assembly includes a file; move that to an assembly source")
	}
	s.Defined = map[string]bool{}
	for _, symbol := range found.Symbols {
		if symbol.Defined {
			s.Defined[symbol.Name] = true
		}
	}
	s.used = found.FitToImage(e.project.Image, image.Symbols)
	if s.Module != nil {
		found.KeepFromLibrary(s.Module.LibraryFunctions, s.Module.Imports)
		for _, symbol := range found.Symbols {
			if symbol.IsFunction && symbol.Defined && !symbol.Exported {
				image.Hidden = append(image.Hidden, symbol.Name)
			}
		}
		s.Rest = s.Module.Size.Minus(image.share(s, s.Baseline, s.Guards.Functions))
	}
	return nil
}

// share returns what the image would gain by an object of a source.
func (m *image) share(s *source, size object.Size, functions []*guard.Function) object.Size {
	if !m.KeepsUnwindIndex {
		size.Text -= size.UnwindIndex
		size.UnwindIndex = 0
	}
	for _, f := range functions {
		size.Text -= f.Size
	}
	imports := map[string]bool{}
	for _, f := range s.Guards.Kept(functions) {
		size.Text += f.Size
		for _, name := range m.newImports(s, f) {
			imports[name] = true
		}
	}
	size.Text += newImportCost * int64(len(imports))
	return size.Plus(s.Rest)
}

// shareParts does the same for each function. One that the linker drops has no size.
func (m *image) shareParts(a *appliedSource, sizes *engine.Sizes) {
	kept := map[string]*guard.Function{}
	for _, f := range a.Guards.Kept(sizes.Emitted) {
		kept[f.Name] = f
	}
	for i, f := range a.module.Functions() {
		if kept[f.Name] == nil {
			sizes.Functions[i] = object.Size{}
		} else {
			sizes.Functions[i].Text += newImportCost * int64(len(m.newImports(a.source, kept[f.Name])))
		}
	}
}

// newImports names what a function needs, and neither the image nor its own object has.
func (m *image) newImports(s *source, f *guard.Function) []string {
	if len(m.Symbols) == 0 {
		return nil
	}
	return slices.DeleteFunc(f.Imports(), func(name string) bool {
		// A name with a dot is one that LLVM has made up, such as for a string.
		return m.Symbols[name] || s.Defined[name] || strings.Contains(name, ".")
	})
}

// rules covers all of the image that a target's metrics and guards depend on.
func (m *image) rules(t *target) string {
	s := t.sources[0]
	texts := []string{fmt.Sprint(m.Symbols, m.KeepsUnwindIndex, s.Guards.Roots, s.Guards.Placed, s.Rest)}
	for _, other := range t.others {
		texts = append(texts, other.ObjectHash.String())
	}
	return core.HashOf(texts...).String()
}
