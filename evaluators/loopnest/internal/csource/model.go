package csource

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/loopnest/internal/expr"
	"github.com/attune/attune/evaluators/loopnest/internal/isl"
	"github.com/attune/attune/evaluators/loopnest/internal/scop"
)

// maxPinned is the largest value that a parameter may be pinned to. It suits a stride or the size of a block.
const maxPinned = 256

// Surroundings are what a region uses, beside its variables, that is declared outside it.
type Surroundings struct {
	// Declarations are lines for the top of a file: macros, typedefs and prototypes.
	Declarations []string
	// Counters declares those of its loops that do not do so themselves.
	Counters []string
	Sizes    []Size
	// IsRestrict has the arrays that the compiler knows not to overlap any other.
	IsRestrict map[string]bool
}

// A Size is the variable or the constant behind a parameter.
type Size struct {
	*scop.Param
	Type expr.Type
	// IsConstant says that it is a macro or an enumerator.
	IsConstant bool
}

// Model reads the region. If it is affine only for fixed values of some small parameters, it pins those.
// An error names the line and the column.
func (r *Region) Model(c *isl.Context, reordersSums bool) (*scop.Model, *Surroundings, error) {
	if r.flaw != "" {
		return nil, nil, fmt.Errorf("%s:%d: this region %s", r.Name, r.Line, r.flaw)
	}
	var pinned []string
	for {
		t := translate(r, pinned)
		var model *scop.Model
		err := t.err
		if err == nil {
			model, err = scop.New(c, t.region, reordersSums)
		}
		refusal, isRefusal := errors.AsType[*scop.Error](err)
		if err == nil {
			return model, t.surroundings, nil
		} else if !isRefusal {
			return nil, nil, fmt.Errorf("%s:%d: this region cannot be analysed, since %w; make it smaller", r.Name, r.Line, err)
		}
		name := t.smallest(refusal.Params)
		if name == "" {
			return nil, nil, fmt.Errorf("%s:%d:%d: %w", r.Name, refusal.Line, r.columnOf(refusal.Place), err)
		}
		pinned = append(pinned, name)
	}
}

// smallest returns the parameter among some that is best to pin, or "".
func (t *translator) smallest(names []string) (best string) {
	least := int64(maxPinned + 1)
	for _, p := range t.region.Params {
		if value := t.region.Sizes[p.Symbol]; slices.Contains(names, p.Name) && !p.IsPinned && value < least {
			best, least = p.Name, value
		}
	}
	return best
}

// columnOf looks for a text on its line. If macros have changed it, it takes the line's first column.
func (f *File) columnOf(place scop.Place) int {
	text := f.lineText(place.Line)
	var pattern []string
	for _, character := range strings.ReplaceAll(fmt.Sprintf("%.40s", place.Text), " ", "") {
		pattern = append(pattern, regexp.QuoteMeta(string(character)))
	}
	for _, boundary := range []string{`\b`, ""} {
		if at := regexp.MustCompile(boundary + strings.Join(pattern, `\s*`)).FindStringIndex(text); at != nil {
			return at[0] + 1
		}
	}
	return 1 + len(text) - len(strings.TrimLeft(text, " \t"))
}
