package core

import (
	"bytes"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// keyLines returns the first line of each dotted key of a valid TOML text, in
// lower case.
func keyLines(text []byte) map[string]int {
	var (
		parser       unstable.Parser
		lines        = map[string]int{}
		line, offset = 1, 0
		table        string
	)
	note := func(path string, node *unstable.Node) string {
		for keys := node.Key(); keys.Next(); {
			key := keys.Node()
			line += bytes.Count(text[offset:key.Raw.Offset], []byte("\n"))
			offset = int(key.Raw.Offset)
			// No setting lies this deep, and the paths would grow without bound.
			if len(path) < 200 {
				path = strings.TrimPrefix(path+"."+strings.ToLower(string(key.Data)), ".")
			}
			if lines[path] == 0 {
				lines[path] = line
			}
		}
		return path
	}
	for parser.Reset(text); parser.NextExpression(); {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			note(table, node)
		} else {
			table = note("", node)
		}
	}
	return lines
}
