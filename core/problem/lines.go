package problem

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/attune/attune/core/usage"
)

// maxKeyLength cuts dotted keys short. No setting lies this deep, and the keys would grow without bound.
const maxKeyLength = 200

// Locate gives an error about a setting its place in the problem file. It returns other errors as they are.
func (p *Problem) Locate(err error) error {
	keyErr, ok := usage.AsKeyError(err)
	if !ok {
		return err
	}
	// With the key in its message, the error is not located a second time.
	return &usage.Error{Path: p.path, Line: p.lineOf(keyErr.Key), Message: keyErr.Error()}
}

// lineOf returns the line of a key or, if that is missing, of its table. It returns 0 for neither.
func (p *Problem) lineOf(key string) int {
	key = strings.ToLower(key)
	if rest, ok := strings.CutPrefix(key, "target."); ok && p.lines[key] == 0 && strings.Contains(rest, ".") {
		// A target may have inherited the key.
		if line := p.lines["evaluator"+rest[strings.LastIndex(rest, "."):]]; line > 0 {
			return line
		}
	}
	for key != "" && p.lines[key] == 0 {
		key = key[:max(0, strings.LastIndex(key, "."))]
	}
	if key == "" {
		return 0
	}
	return p.lines[key]
}

// keyLines returns the first line of each dotted key of a valid TOML text, in
// lower case. The tables of an array, and the texts of a list, are numbered from 1.
func keyLines(text []byte) map[string]int {
	s := &lineScanner{text: text, line: 1, lines: map[string]int{}}
	table := ""
	arrayLengths := map[string]int{}
	var parser unstable.Parser
	parser.Reset(text)
	for parser.NextExpression() {
		switch node := parser.Expression(); node.Kind {
		case unstable.KeyValue:
			key := s.addKey(table, node)
			s.addItems(key, node.Value())
		case unstable.ArrayTable:
			array := s.addKey("", node)
			arrayLengths[array]++
			table = array + "." + strconv.Itoa(arrayLengths[array])
			s.lines[table] = s.line
		default:
			table = s.addKey("", node)
		}
	}
	return s.lines
}

// A lineScanner counts lines as it moves forward through a text.
type lineScanner struct {
	text         []byte
	offset, line int
	lines        map[string]int
}

func (s *lineScanner) moveTo(node *unstable.Node) {
	s.line += bytes.Count(s.text[s.offset:node.Raw.Offset], []byte("\n"))
	s.offset = int(node.Raw.Offset)
}

// addKey notes the line of a node's key and of each table on the way to it, and returns the whole key.
func (s *lineScanner) addKey(table string, node *unstable.Node) string {
	key := table
	for parts := node.Key(); parts.Next(); {
		s.moveTo(parts.Node())
		if len(key) < maxKeyLength {
			key = strings.TrimPrefix(key+"."+strings.ToLower(string(parts.Node().Data)), ".")
		}
		if s.lines[key] == 0 {
			s.lines[key] = s.line
		}
	}
	return key
}

// addItems notes the line of each text in a list.
func (s *lineScanner) addItems(key string, list *unstable.Node) {
	items := list.Children()
	for i := 1; items.Next(); i++ {
		if items.Node().Kind == unstable.String {
			s.moveTo(items.Node())
			s.lines[key+"."+strconv.Itoa(i)] = s.line
		}
	}
}
