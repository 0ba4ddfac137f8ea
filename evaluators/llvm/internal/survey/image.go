package survey

import (
	"slices"

	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/object"
)

// FitToImage tells the guards what the linker has done with the source's functions in the baseline's image, which has
// some symbols. It returns the functions that the image could come to call, or nil if that is stripped.
func (s *Survey) FitToImage(image *object.File, symbols map[string]bool) (used map[string]bool) {
	s.Guards.BoundsTurns = true
	if len(symbols) == 0 {
		return nil
	}
	used = s.Guards.UseImage(s.Symbols, func(name string) bool { return symbols[name] })
	s.Guards.Entry = image.Entry()
	s.Guards.PlaceApart(cproject.PlacedApart(image, s.Baseline.FunctionSizes()))
	return used
}

// KeepFromLibrary takes a link's own versions of the C library's functions, and its imports. A candidate that
// calls one of the former, and does not hold it, would get the library's.
func (s *Survey) KeepFromLibrary(own, imports []string) {
	for _, name := range own {
		if !slices.Contains(imports, name) {
			s.Guards.Unlinkable = append(s.Guards.Unlinkable, name)
		}
	}
}
