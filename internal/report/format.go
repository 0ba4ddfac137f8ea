package report

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
)

// jsonFormat is the version of the documents. Adding a key does not change it.
const jsonFormat = 1

// lineWidth is about the most characters in a line of a list.
const lineWidth = 100

func encodeJSON(out io.Writer, document any) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}

// writeTable lines up the cells of some rows.
func writeTable(out io.Writer, rows [][]string) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	return table.Flush()
}

// wrapList gives a label and its items, in as many lines as they need.
func wrapList(label string, items []string) string {
	lines := []string{"  " + label + ":"}
	if len(items) == 0 {
		items = []string{"none"}
	}
	for i, item := range items {
		if i < len(items)-1 {
			item += ","
		}
		if i > 0 && len(lines[len(lines)-1])+len(item) >= lineWidth {
			lines = append(lines, "   ")
		}
		lines[len(lines)-1] += " " + item
	}
	return strings.Join(lines, "\n")
}

// Indent puts a prefix before each line of a text.
func Indent(prefix, text string) string { return prefix + strings.ReplaceAll(text, "\n", "\n"+prefix) }

func sortedKeys[T any](m map[string]T) []string { return slices.Sorted(maps.Keys(m)) }
