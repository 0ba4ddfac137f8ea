package gnu

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/attune/attune/evaluators/internal/cproject/guard"
	"github.com/attune/attune/evaluators/internal/cproject/symtab"
)

// The lines of the files that -fcallgraph-info=su writes. A static function's title begins with its file and a colon.
var (
	definitionLine = regexp.MustCompile(`(?m)^node: \{ title: "(?:[^"]*:)?\*?([^":]+)" label: ".*\\n(\d{1,18}) bytes \(`)
	callLine       = regexp.MustCompile(`(?m)^edge: \{ sourcename: "(?:[^"]*:)?\*?([^":]+)" targetname: "(?:[^"]*:)?\*?([^":]+)"`)
)

// placeLine matches a definition's up to the file in which the source has that function.
var placeLine = regexp.MustCompile(`(?m)^node: \{ title: "(?:[^"]*:)?\*?([^":]+)" label: ".*\\n(.*):\d+:\d+\\n\d+ bytes \(`)

// parseFiles returns that of each function, by its symbol.
func parseFiles(text string) map[string]string {
	files := map[string]string{}
	for _, found := range placeLine.FindAllStringSubmatch(text, -1) {
		files[found[1]] = found[2]
	}
	return files
}

const throughPointer = "__indirect_call"

// SourceName returns that of the function which a clone or a piece such as f.isra.0 or f.part.0 is made from.
func SourceName(symbol string) string {
	name, _, _ := strings.Cut(symbol, ".")
	name, _, _ = strings.Cut(name, "@") // GNU ld adds the version.
	return name
}

// parseCallGraph returns the functions with their frames and calls. Flags decide which clones and pieces there are,
// so those count as one function. A piece runs within the frame of its function, and a clone in the place of that.
func parseCallGraph(text string) []*guard.Function {
	byName := map[string]*guard.Function{}
	pieces := map[string]int64{}
	isPiece := func(symbol string) bool { return strings.Contains(symbol, ".part.") }
	for _, found := range definitionLine.FindAllStringSubmatch(text, -1) {
		name := SourceName(found[1])
		frame, _ := strconv.ParseInt(found[2], 10, 64) // The pattern admits only what fits.
		if byName[name] == nil {
			byName[name] = &guard.Function{Name: name, Parameters: -1, References: map[string]int{}}
		}
		if isPiece(found[1]) {
			pieces[name] = max(pieces[name], frame)
		} else {
			byName[name].Frame = max(byName[name].Frame, frame)
		}
	}
	for _, found := range callLine.FindAllStringSubmatch(text, -1) {
		caller, callee := byName[SourceName(found[1])], SourceName(found[2])
		if found[2] == throughPointer {
			callee = symtab.Indirect(0)
		}
		if caller != nil && (callee != caller.Name || isPiece(found[1]) || !isPiece(found[2])) {
			caller.Calls = append(caller.Calls, symtab.Call{Callee: callee})
		}
	}
	var functions []*guard.Function
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		byName[name].Frame += pieces[name]
		functions = append(functions, byName[name])
	}
	return functions
}
