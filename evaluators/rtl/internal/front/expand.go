package front

// This file gives a source's text after preprocessing, as tokens that keep their lines.

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"modernc.org/cc/v4"
)

// A token is one of preprocessed C. A #line or #pragma before it is a part of its space.
type token struct {
	space, text string
	// place is the file and the line.
	place string
}

var (
	// A mark is safe after these. Elsewhere it could part a macro's name from its arguments.
	endsStatement = regexp.MustCompile(`^\s*#|[;{}]\s*(//.*|/\*.*\*/\s*)?$`)
	lineMark      = regexp.MustCompile(`__attune_line_(\d+)_(\d+) ?`)
	nextToken     = regexp.MustCompile(`^(?:\n#pragma .*|\s)*(L?"(?:\\.|[^"\\])*"|L?'(?:\\.|[^'\\])*'|[\w$]+|\S)`)
)

// A lineMarker writes into each file, as identifiers, the numbers of its lines. The
// parser's preprocessor gives out text alone.
type lineMarker struct{ files []string }

func (m *lineMarker) mark(name string, text []byte) []byte {
	m.files = append(m.files, name)
	var marked []byte
	safe := true
	for i, line := range bytes.Split(text, []byte("\n")) {
		trimmed := bytes.TrimSpace(line)
		if safe && len(trimmed) > 0 && trimmed[0] != '#' && trimmed[0] != '/' {
			indent := bytes.Index(line, trimmed)
			line = fmt.Appendf(nil, "%s__attune_line_%d_%d %s", line[:indent], len(m.files)-1, i+1, line[indent:])
		}
		marked = fmt.Appendf(marked, "%s\n", line)
		if len(trimmed) > 0 {
			safe = endsStatement.Match(trimmed) && !bytes.HasSuffix(trimmed, []byte(`\`))
		}
	}
	return marked
}

// expand preprocesses a file, which is the last of the sources.
func expand(config cc.Config, o Options, sources []cc.Source, text []byte) ([]token, error) {
	var (
		marker   lineMarker
		expanded strings.Builder
	)
	config.FS = &fileSystem{Options: o, edit: marker.mark}
	config.SourceCache = nil
	handle := pragmas()
	config.PragmaHandler = func(words []cc.Token) error {
		var pragma string
		for _, word := range words {
			pragma += word.SrcStr()
		}
		if _, arguments, found := strings.Cut(pragma, "pack("); found {
			expanded.WriteString("\n#pragma pack(" + strings.TrimSpace(arguments) + "\n")
		}
		return handle(words)
	}
	last := &sources[len(sources)-1]
	last.Value = marker.mark(last.Name, text)
	if err := cc.Preprocess(&config, sources, &expanded); err != nil {
		return nil, err
	}
	return marker.split(expanded.String()), nil
}

// split turns the marks into #line directives. Operators come in single characters, with
// no space between them.
func (m *lineMarker) split(text string) []token {
	var (
		tokens       []token
		space, place string
	)
	for match := nextToken.FindStringSubmatch(text); match != nil; match = nextToken.FindStringSubmatch(text) {
		text = text[len(match[0]):]
		word := match[1]
		space += strings.TrimSuffix(match[0], word)
		if mark := lineMark.FindStringSubmatch(word); mark != nil && mark[0] == word {
			file, _ := strconv.Atoi(mark[1]) // It is digits that mark wrote.
			place = m.files[file] + ":" + mark[2]
			space += fmt.Sprintf("\n#line %s %q\n", mark[2], m.files[file])
			text = strings.TrimPrefix(text, " ")
			continue
		}
		// A macro may have put a mark into a string.
		tokens = append(tokens, token{space, lineMark.ReplaceAllString(word, ""), place})
		space = ""
	}
	return tokens
}

// closing returns the index of the bracket that closes the one at open, or else of the last token.
func closing(tokens []token, open int) int {
	depth := 0
	for i := open; i < len(tokens); i++ {
		switch tokens[i].text {
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			depth--
		}
		if depth == 0 {
			return i
		}
	}
	return len(tokens) - 1
}

// textAt returns nothing beyond the ends.
func textAt(tokens []token, i int) string {
	if i < 0 || i >= len(tokens) {
		return ""
	}
	return tokens[i].text
}
