package project

import (
	"fmt"
	"maps"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject/object"
)

// checkSymbols holds an image to the baseline in what only the linker decides. Each function stays
// in its section, and no library brings its own copy of a function that the program defines.
func (e *evaluator) checkSymbols(tuned *linked) error {
	before, err := readFunctions(e.recording.Symbols)
	if err != nil {
		return err
	}
	after, err := readFunctions(tuned.symbols)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(after)) {
		now, was := after[name], before[name]
		message := ""
		switch {
		case len(was) == 1 && len(now) == 1 && was[0].Section != now[0].Section && was[0].IsGlobal:
			message = fmt.Sprintf("%s moves from the section %s to %s", name, was[0].Section, now[0].Section)
		case !slices.ContainsFunc(was, isGlobal) && slices.ContainsFunc(now, isGlobal) && e.HasHidden(name):
			message = fmt.Sprintf("a library now brings its own %s, in the place of the program's", name)
		default:
			continue
		}
		return &core.Failure{Cause: core.CauseGuard, Message: message}
	}
	return nil
}

func isGlobal(symbol object.Symbol) bool { return symbol.IsGlobal }

// readFunctions returns those of an image by name.
func readFunctions(path string) (map[string][]object.Symbol, error) {
	file, err := object.Read(path)
	if err != nil {
		return nil, err
	}
	functions := map[string][]object.Symbol{}
	symbols, _ := file.Symbols()
	for _, symbol := range symbols {
		if symbol.IsFunction && lastingName(symbol.Name) != outlined {
			functions[symbol.Name] = append(functions[symbol.Name], symbol)
		}
	}
	return functions, nil
}
