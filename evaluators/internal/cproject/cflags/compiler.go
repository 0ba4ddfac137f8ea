package cflags

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	cacheName    = regexp.MustCompile(`^(s?ccache|distcc|icecc)$`)
	launcherName = regexp.MustCompile(`^(nice|ionice|chrt|taskset|time|timeout|stdbuf)$`)
	compilerName = regexp.MustCompile(`^([\w.+]+-)*(g?cc|[gc]\+\+|clang(\+\+)?|s?ccache|distcc)(-[\d.]+)?$`)
	inputName    = regexp.MustCompile(`\.(c|C|cc|cpp|CPP|cxx|c\+\+|cp|h|hh|hpp|ii?|ll|bc|asm|obj|sx|[sSoa]|so[.\d]*)$`)
	assignment   = regexp.MustCompile(`^\w+=`)
	envTakesWord = regexp.MustCompile(`^(-u|--unset)$`)
)

// splitCompiler divides a command into the words that start the compiler, such as
// "env X=1 ./wrapper clang", and its arguments. It leaves out the launchers that only
// cache or distribute the work, and attune cc. The names decide nothing else: only the
// compiler itself can say what it is. If the command names none, there are no words.
func splitCompiler(words []string) (compiler, arguments []string) {
	for len(words) > 0 {
		word := words[0]
		name := filepath.Base(words[0])
		switch {
		case cacheName.MatchString(name):
			words = words[1:]
		case name == "attune" && len(words) > 1 && words[1] == "cc":
			_, _, words = SplitOwn(words[2:])
		case name == "env":
			length := 1 + envLength(words[1:])
			compiler = append(compiler, words[:length]...)
			words = words[length:]
		case launcherName.MatchString(name):
			// Its own options end where a compiler is named.
			length := max(1, slices.IndexFunc(words, isCompiler))
			compiler = append(compiler, words[:length]...)
			words = words[length:]
		case assignment.MatchString(word):
			words = slices.Concat([]string{"env"}, words)
		case strings.HasPrefix(word, "-"), strings.HasPrefix(word, "@"), inputName.MatchString(word):
			return compiler, words
		default:
			compiler = append(compiler, word)
			words = words[1:]
		}
	}
	return compiler, nil
}

func isCompiler(path string) bool { return compilerName.MatchString(filepath.Base(path)) }

// envLength counts the arguments that env takes for itself.
func envLength(arguments []string) (n int) {
	for n < len(arguments) && (strings.HasPrefix(arguments[n], "-") || assignment.MatchString(arguments[n])) {
		if envTakesWord.MatchString(arguments[n]) {
			n++
		}
		n++
	}
	return min(n, len(arguments))
}

// SplitOwn divides the arguments of attune cc into its own, and the command that it stands for.
func SplitOwn(words []string) (winners string, shared bool, command []string) {
	for ; len(words) > 0; words = words[1:] {
		if value, ok := strings.CutPrefix(words[0], "--winners="); ok {
			winners = value
		} else if words[0] == "--winners" && len(words) > 1 {
			winners = words[1]
			words = words[1:]
		} else if words[0] == "--use-shared" {
			shared = true
		} else {
			break
		}
	}
	return winners, shared, words
}

// NamesCompiler reports whether a command begins with a compiler, and not with its arguments.
func NamesCompiler(command []string) bool {
	if len(command) == 0 || strings.HasPrefix(command[0], "-") {
		return false
	}
	_, missing := exec.LookPath(command[0])
	return isCompiler(command[0]) || missing == nil && !inputName.MatchString(command[0])
}
