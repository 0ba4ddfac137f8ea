package core

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// keyLines returns the first line of each dotted key of a valid TOML text, in
// lower case. The tables of an array, and the texts of a list, are numbered from 1.
func keyLines(text []byte) map[string]int {
	var (
		parser       unstable.Parser
		lines        = map[string]int{}
		line, offset = 1, 0
		table        string
		arrays       = map[string]int{}
	)
	reach := func(node *unstable.Node) int {
		line += bytes.Count(text[offset:node.Raw.Offset], []byte("\n"))
		offset = int(node.Raw.Offset)
		return line
	}
	note := func(path string, node *unstable.Node) string {
		for keys := node.Key(); keys.Next(); {
			key := keys.Node()
			reach(key)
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
		switch node := parser.Expression(); node.Kind {
		case unstable.KeyValue:
			path := note(table, node)
			for i, items := 1, node.Value().Children(); items.Next(); i++ {
				if items.Node().Kind == unstable.String {
					lines[path+"."+strconv.Itoa(i)] = reach(items.Node())
				}
			}
		case unstable.ArrayTable:
			array := note("", node)
			arrays[array]++
			table = array + "." + strconv.Itoa(arrays[array])
			lines[table] = line
		default:
			table = note("", node)
		}
	}
	return lines
}
