package equiv

import (
	"strings"

	"github.com/attune/attune/evaluators/llvm/internal/ir"
)

// Start-up code clears or copies the memory between two symbols that a linker script defines, such as _sbss and _ebss.
// So a symbol whose name marks an end lies a little after the one for the start, and not by itself.

// extent is the distance between the two. Many sizes of entries divide it.
const extent = 240

var endsAndStarts = [][2]string{
	{"end", "start"}, {"end", "begin"}, {"stop", "start"}, {"End", "Start"}, {"END", "START"}, {"_e", "_s"}, {"_end", ""},
}

// findStarts gives, for each import that marks an end, the name of the one that marks the start.
func findStarts(module *ir.Module) map[string]string {
	isImport := func(g *ir.Global) bool {
		return g != nil && g.Function == nil && g.Value == nil && g.Type.Size <= importSize
	}
	starts := map[string]string{}
	for _, end := range module.Globals {
		for _, words := range endsAndStarts {
			start := module.Lookup(strings.Replace(end.Name, words[0], words[1], 1))
			if isImport(end) && isImport(start) && start != end && isOnlyAnAddress(module, end) {
				starts[end.Name] = start.Name
			}
		}
	}
	return starts
}

// isOnlyAnAddress reports whether the module neither loads nor stores a variable by its name.
func isOnlyAnAddress(module *ir.Module, g *ir.Global) bool {
	for _, f := range module.Functions() {
		for line := range strings.Lines(f.Text()) {
			if strings.Contains(line, ", ptr @"+g.Name+", align") {
				return false
			}
		}
	}
	return true
}
