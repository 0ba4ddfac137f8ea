package command

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/evaluators/internal/setting"
)

// programName is the placeholder for a file that belongs to one build.
const programName = "program"

var (
	placeholder = regexp.MustCompile(`\{[^{}]+\}`)
	// A misspelt placeholder is a name in braces, other than the shell's ${NAME}.
	namelike = regexp.MustCompile(`(?:^|[^$])\{([A-Za-z_]\w*)\}`)
)

func mentions(command []string, name string) bool {
	return slices.ContainsFunc(command, func(word string) bool { return strings.Contains(word, "{"+name+"}") })
}

// expand fills in placeholders, in one pass, so that a value is never read as one. An argument
// that is only the empty name or an inactive parameter is dropped, and one that is only the sequence becomes its phases.
func (e *evaluator) expand(command []string, values map[string]core.Value, program string) []string {
	fill := func(braced string) string { return e.textOf(braced, values, program) }
	var words []string
	for _, word := range command {
		name := strings.Trim(word, "{}")
		value, ok := values[name]
		isAlone := len(words) > 0 && placeholder.FindString(word) == word
		isConditional := func(p core.Param) bool { return p.Name == name && p.When != "" }
		switch {
		case isAlone && ok && value == core.NoText:
		case isAlone && !ok && slices.ContainsFunc(e.setup.Space.Params, isConditional):
		case isAlone && ok && name == sequenceName && e.hasPhases():
			words = append(words, strings.Split(value.Name, "\n")...)
		default:
			words = append(words, placeholder.ReplaceAllStringFunc(word, fill))
		}
	}
	return words
}

// textOf returns what a name in braces stands for. A parameter with no value gives no text,
// and an unknown name stays as it is.
func (e *evaluator) textOf(braced string, values map[string]core.Value, program string) string {
	name := braced[1 : len(braced)-1]
	if name == sequenceName && e.hasPhases() {
		return strings.ReplaceAll(values[name].Name, "\n", ",")
	}
	if value, ok := values[name]; ok {
		return value.String()
	}
	if constant, ok := e.setup.Space.Constants[name]; ok {
		return strconv.FormatFloat(constant, 'f', -1, 64)
	}
	if name == programName {
		return program
	}
	if slices.Contains(e.paramNames(), name) {
		return ""
	}
	return braced
}

// checkPlaceholders lets unknown names be in a word with spaces, which is likely
// a script, unless they differ from a known name only in case.
func (e *evaluator) checkPlaceholders() error {
	known := slices.AppendSeq(e.paramNames(), maps.Keys(e.setup.Space.Constants))
	if slices.Contains(known, programName) {
		return usage.KeyErrorf("param."+programName, "{program} stands for what a build writes; choose another name")
	}
	known = append(known, programName)
	commands := map[string][]string{"build": e.settings.Build, "run": e.Run, "estimate": e.settings.Estimate}
	for _, key := range slices.Sorted(maps.Keys(commands)) {
		if command := commands[key]; command != nil && (len(command) == 0 || command[0] == "") {
			return setting.Errorf(key, "must begin with a program")
		}
		for _, word := range commands[key] {
			for _, match := range namelike.FindAllStringSubmatch(word, -1) {
				name := match[1]
				miscased := slices.ContainsFunc(known, func(k string) bool {
					return strings.EqualFold(k, name) && !mentions(commands[key], k)
				})
				if !slices.Contains(known, name) && (miscased || !strings.ContainsAny(word, " \n")) {
					return setting.Errorf(key, "{%s} is no parameter or constant%s", name, usage.Suggest(name, known))
				}
			}
		}
	}
	return nil
}

// reproduce returns one command that does the steps, from any folder.
func (e *evaluator) reproduce(values map[string]core.Value, steps ...[]string) []string {
	var lines []string
	command := []string{"env", "-C", e.setup.Dir}
	for _, step := range steps {
		if step != nil {
			lines = append(lines, shellescape.QuoteCommand(e.expand(step, values, "./attune-program")))
		}
	}
	if len(lines) == 1 {
		return append(command, e.expand(steps[len(steps)-1], values, "./attune-program")...)
	}
	return append(command, "sh", "-c", strings.Join(lines, " && "))
}
