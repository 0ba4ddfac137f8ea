package gnu

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/guard"
	"github.com/attune/attune/evaluators/internal/cproject/object"
)

// Guards hold candidates to a baseline.
type Guards struct {
	*guard.Baseline
	Own *Code
}

// NewGuards takes the baseline's code. gcc does not say whose addresses are taken, so any function that
// nothing calls counts as one at which a chain of calls begins.
func NewGuards(own *Code) *Guards {
	isCalled := map[string]bool{}
	var pointers []string
	for _, f := range own.Functions {
		pointers = append(pointers, f.Addresses...)
		for _, call := range f.Calls {
			isCalled[call.Callee] = true
		}
	}
	for _, f := range own.Functions {
		if !isCalled[f.Name] && !slices.Contains(own.Exported, f.Name) {
			pointers = append(pointers, f.Name)
		}
	}
	pointers = slices.Compact(slices.Sorted(slices.Values(pointers)))
	return &Guards{&guard.Baseline{Functions: own.Functions, Exported: own.Exported, Pointers: pointers}, own}
}

// FitToImage tells the guards what the linker has done with the functions, in an image that has its symbols.
func (g *Guards) FitToImage(image *object.File) {
	inImage := map[string]bool{}
	defined, _ := image.Symbols()
	for _, s := range defined {
		inImage[SourceName(s.Name)] = true
	}
	if len(inImage) == 0 {
		return
	}
	g.Entry = image.Entry()
	g.Roots = []string{}
	for _, name := range slices.Concat(g.Exported, g.Pointers) {
		if inImage[name] {
			g.Roots = append(g.Roots, name)
		}
	}
	sizes := map[string]int64{}
	own := g.Own.Sizes()
	for _, s := range defined {
		if size, isOwn := own[SourceName(s.Name)]; isOwn && s.IsFunction && s.Size <= size {
			sizes[s.Name] = s.Size // It may be one of several clones.
		}
	}
	placed := map[string]string{}
	for name, section := range cproject.PlacedApart(image, sizes) {
		placed[SourceName(name)] = section
	}
	g.PlaceApart(placed)
}

// isRuntime matches what gcc calls by itself, and what C++'s library defines.
var isRuntime = regexp.MustCompile(`^(_[_A-Z]|mem(cpy|move|set|cmp|chr)$|st[rp](len|cpy|chr|cmp)$|f?put[sc]$|putchar$|fwrite$|calloc$|$)`)

// Violations returns the guards that a candidate breaks, the gravest first.
func (g *Guards) Violations(c *Code) []guard.Violation {
	violations := g.Check(c.Functions)
	for _, name := range c.Imports {
		if !slices.Contains(g.Own.Imports, name) && !isRuntime.MatchString(name) {
			message := fmt.Sprintf("it uses %s, which the baseline does not, and might not link", name)
			violations = append(violations, guard.Violation{Message: message})
		}
	}
	return violations
}

// NewWarning returns the option of a warning that a candidate gets more often than the baseline, or "".
func (g *Guards) NewWarning(c *Code) string {
	for _, option := range slices.Sorted(maps.Keys(c.Warnings)) {
		if c.Warnings[option] > g.Own.Warnings[option] {
			return option
		}
	}
	return ""
}
