package csource

// This file reads what the user's preprocessor writes.

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Preprocessor runs the user's compiler with -E -dD and some more flags on a text.
type Preprocessor func(text string, flags ...string) (string, error)

// A line of preprocessed text knows where it came from.
type line struct {
	text   string
	file   string
	number int
	// isSystem says that its file is a system header.
	isSystem bool
}

var lineMarker = regexp.MustCompile(`^# (\d+) ("(?:[^"\\]|\\.)*")(.*)$`)

// preprocess takes a text as that of the file.
func (f *File) preprocess(text string, flags ...string) ([]line, error) {
	output, err := f.preprocessor(fmt.Sprintf("#line 1 %q\n%s\n", f.Name, text), flags...)
	if err != nil {
		return nil, err
	}
	var lines []line
	var next line
	isSystem := map[string]bool{"<built-in>": true}
	for text := range strings.SplitSeq(output, "\n") {
		marker := lineMarker.FindStringSubmatch(text)
		if marker == nil {
			next.text = text
			next.isSystem = isSystem[next.file]
			lines = append(lines, next)
			next.number++
			continue
		}
		next.number, _ = strconv.Atoi(marker[1])
		next.file, _ = strconv.Unquote(marker[2])
		// The flag 1 enters a file, and 3 marks a system header. Alone, 3 also marks a use of such a header's macro.
		if strings.HasPrefix(marker[3], " 1 3") {
			isSystem[next.file] = true
		}
	}
	return lines, nil
}

// headers lists the files of the user's own that were included.
func (f *File) headers(lines []line) (names []string) {
	for _, l := range lines {
		isHeader := !l.isSystem && l.file != f.Name && l.file != "" && !strings.HasPrefix(l.file, "<")
		if isHeader && !slices.Contains(names, l.file) {
			names = append(names, l.file)
		}
	}
	return names
}

var (
	directive = regexp.MustCompile(`^#(define|undef) (\w+)(.*)$`)
	number    = regexp.MustCompile(`^ \(*-?(\.?\d[\w.]*([eEpP][-+]\d+[fF]?)?)\)*\s*$`)
)

// macros returns the user's own that are defined at the end of some lines, each with what follows its name.
func macros(lines []line) map[string]string {
	defined := map[string]string{}
	for _, l := range lines {
		switch match := directive.FindStringSubmatch(l.text); {
		case match == nil:
		case match[1] == "define" && !l.isSystem:
			defined[match[2]] = match[3]
		default:
			delete(defined, match[2])
		}
	}
	return defined
}

// forParser returns the text of some lines, one for one, without directives. Of system headers it keeps only
// the typedefs, since they use extensions that the parser lacks.
func forParser(lines []line) string {
	var text strings.Builder
	var headers typedefFilter
	for _, l := range lines {
		switch {
		case strings.HasPrefix(strings.TrimSpace(l.text), "#"):
		case l.isSystem:
			text.WriteString(headers.filter(l.text))
		default:
			text.WriteString(l.text)
		}
		text.WriteByte('\n')
	}
	return text.String()
}

// A typedefFilter follows the declarations of a header from line to line.
type typedefFilter struct {
	braces    int
	inTypedef bool
}

var headerToken = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\btypedef\b|[{};]`)

func (f *typedefFilter) filter(text string) (kept string) {
	from := 0
	for _, at := range headerToken.FindAllStringIndex(text, -1) {
		switch token := text[at[0]:at[1]]; {
		case token == "{":
			f.braces++
		case token == "}":
			f.braces--
		case f.braces > 0:
		case token == "typedef":
			f.inTypedef = true
			from = at[0]
		case token == ";" && f.inTypedef:
			f.inTypedef = false
			kept += text[from:at[1]]
		}
	}
	if f.inTypedef {
		kept += text[from:]
	}
	return kept
}
