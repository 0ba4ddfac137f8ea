package gnu

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject/cflags"
)

// The kinds of parts. A file's switches override parameters, and a function's turn passes off.
var (
	File     = core.PartKind{Name: "file"}
	Function = core.PartKind{Name: "function"}
)

// Without begins the switch that turns a pass off.
const Without = "no-"

const disableFlag = "-fdisable-"

// A Tuning is a point as gcc's flags.
type Tuning struct {
	// Whole is for the link, and for each file that has no flags of its own.
	Whole []string
	// ByFile has all the flags of each file that has, by the name of its part.
	ByFile map[string][]string
	// ByFunction is for the commands that generate code.
	ByFunction []string
}

// CanBeNamed reports whether a flag can name a function.
var CanBeNamed = regexp.MustCompile(`^[A-Za-z_][\w.]*$`).MatchString

// NewTuning refuses all that attune would not set itself, since a winners file may come from anywhere.
func NewTuning(p core.Point) (t Tuning, err error) {
	t.Whole, err = Flags(p.Params)
	if err != nil {
		return t, err
	}
	t.ByFile = map[string][]string{}
	functionsWithout := map[string][]string{}
	for _, part := range slices.Sorted(maps.Keys(p.Parts)) {
		if File.Has(part) {
			t.ByFile[part], err = Flags(overridden(p.Params, p.Parts[part]))
			if err != nil {
				return t, err
			}
			continue
		}
		function, isFunction := strings.CutPrefix(part, Function.Part(""))
		for _, name := range p.Parts[part] {
			pass, isOff := strings.CutPrefix(name, Without)
			if !isFunction || !isOff || !CanBeNamed(function) || !isOptional(pass) {
				return t, fmt.Errorf("attune does not give %q the switch %q", part, name)
			}
			functionsWithout[pass] = append(functionsWithout[pass], function)
		}
	}
	for _, pass := range slices.Sorted(maps.Keys(functionsWithout)) {
		t.ByFunction = append(t.ByFunction, disableFlag+pass+"="+strings.Join(functionsWithout[pass], ","))
	}
	return t, nil
}

// wholeOnly has the options on which all files must agree to gain. gcc does not always inline from one level into another.
var wholeOnly = []string{levelName, ltoPartition, plt}

// IsOverride is false of a switch that a file ignores.
func IsOverride(name string) bool {
	param, _ := File.Overridden(name)
	return !slices.Contains(wholeOnly, param)
}

func overridden(params map[string]core.Value, switches []string) map[string]core.Value {
	all := map[string]core.Value{}
	maps.Copy(all, params)
	for _, name := range switches {
		if param, value := File.Overridden(name); IsOverride(name) {
			all[param] = core.Value{Name: value}
		}
	}
	return all
}

// OfFile returns the plain flags of a source, given its path as its part has it.
func (t Tuning) OfFile(path string) []string {
	if flags, hasOwn := t.ByFile[File.Part(path)]; hasOwn {
		return flags
	}
	return t.Whole
}

// ForCompile returns all the flags for the compile of such a source.
func (t Tuning) ForCompile(command cflags.Command, path string) []string {
	if command.Mentions("-flto") {
		return t.OfFile(path)
	}
	return slices.Concat(t.OfFile(path), t.ByFunction)
}

// ForLink returns those for a link.
func (t Tuning) ForLink() []string { return slices.Concat(t.Whole, t.ByFunction) }

// WithoutNotes removes from some diagnostics the note that gcc prints for each pass that a function does without. In
// any language that names the pass, and begins with a program's name where any other has a place.
func (t Tuning) WithoutNotes(diagnostics string) string {
	var kept strings.Builder
	for line := range strings.Lines(diagnostics) {
		program, message, _ := strings.Cut(terminalCode.ReplaceAllString(line, ""), ":")
		isNamed := func(flag string) bool {
			pass, _, _ := strings.Cut(strings.TrimPrefix(flag, disableFlag), "=")
			return strings.Contains(message, pass)
		}
		if !slices.Contains([]string{"cc1", "cc1plus", "lto1"}, program) || !slices.ContainsFunc(t.ByFunction, isNamed) {
			kept.WriteString(line)
		}
	}
	return kept.String()
}
