package project

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject/object"
)

// checkSymbols holds an image to the baseline in what only the linker decides. Each function stays
// in its section, as does a variable that the script sets apart, and no library brings its own copy of a function that the program defines.
func (e *evaluator) checkSymbols(tuned *linked) error {
	before, err := readSymbols(e.recording.Symbols)
	if err != nil {
		return err
	}
	after, err := readSymbols(tuned.symbols)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(after)) {
		now, was := after[name], before[name]
		message := ""
		switch {
		case len(was) == 1 && len(now) == 1 && was[0].Section != now[0].Section && isPlaced(was[0]):
			message = fmt.Sprintf("%s moves from the section %s to %s", name, was[0].Section, now[0].Section)
		case !slices.ContainsFunc(was, isGlobal) && slices.ContainsFunc(now, isGlobal) && e.clang != nil && e.clang.HasHidden(name):
			message = fmt.Sprintf("a library now brings its own %s, in the place of the program's", name)
		default:
			continue
		}
		return &core.Failure{Cause: core.CauseGuard, Message: message}
	}
	return nil
}

// usualSection matches those among which passes move a variable, as when they find it constant.
var usualSection = regexp.MustCompile(`^\.(text|s?rodata|[st]?data|[st]?bss|data\.rel\.ro)$`)

func isPlaced(symbol object.Symbol) bool {
	if symbol.IsFunction {
		return symbol.IsGlobal
	}
	// A name with a dot is LLVM's own, and may stand for other variables in another image.
	return !usualSection.MatchString(symbol.Section) && !strings.Contains(symbol.Name, ".")
}

func isGlobal(symbol object.Symbol) bool { return symbol.IsGlobal }

// readSymbols returns the functions and variables of an image by name.
func readSymbols(path string) (map[string][]object.Symbol, error) {
	file, err := object.Read(path)
	if err != nil {
		return nil, err
	}
	byName := map[string][]object.Symbol{}
	symbols, _ := file.Symbols()
	for _, symbol := range symbols {
		if (symbol.IsFunction || symbol.Size > 0) && object.SourceName(symbol.Name) != object.Outlined {
			byName[symbol.Name] = append(byName[symbol.Name], symbol)
		}
	}
	return byName, nil
}
