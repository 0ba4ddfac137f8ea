package irtext

import (
	"regexp"
	"strings"

	"github.com/attune/attune/core"
)

// UseOrders holds the order of the use lists in some functions. The code generator follows that order, and no
// phase keeps it. So a function that the phases have not changed gets its baseline's very code only if the order is
// restored. The exported Makefile does the same with awk.
type UseOrders struct {
	// Hash covers them all.
	Hash core.Hash
	// byName has those of the functions that have any directives.
	byName map[string]*orderedFunction
}

// An orderedFunction is a definition that may end with directives about its use lists.
type orderedFunction struct {
	name string
	// body is the hash of its instructions.
	body       core.Hash
	directives string
}

// numbers matches those of attributes and metadata, which differ between modules.
var numbers = regexp.MustCompile(`[#!][0-9]+`)

// ReadUseOrders takes them from IR that was printed with its directives.
func ReadUseOrders(text string) *UseOrders {
	orders := &UseOrders{Hash: core.HashOf(text), byName: map[string]*orderedFunction{}}
	for piece := range strings.SplitAfterSeq(text, "\n}\n") {
		if f := readOrderedFunction(piece); f != nil && f.directives != "" {
			orders.byName[f.name] = f
		}
	}
	return orders
}

// Restore returns some IR with the directives of each function that is still as it was.
func (o *UseOrders) Restore(text string) string {
	var restored strings.Builder
	for piece := range strings.SplitAfterSeq(text, "\n}\n") {
		if directives := o.directivesFor(piece); directives != "" {
			piece = strings.TrimSuffix(piece, "}\n") + directives + "}\n"
		}
		restored.WriteString(piece)
	}
	return restored.String()
}

// AppliesTo reports whether [UseOrders.Restore] would change a definition. The orders may be nil.
func (o *UseOrders) AppliesTo(definition string) bool {
	return o != nil && o.directivesFor(definition) != ""
}

func (o *UseOrders) directivesFor(text string) string {
	f := readOrderedFunction(text)
	if f == nil || o.byName[f.name] == nil || o.byName[f.name].body != f.body {
		return ""
	}
	return o.byName[f.name].directives
}

// readOrderedFunction reads the definition with which a text ends. It returns nil if there is none, or if the address
// of a block is taken, since some uses of that block may then lie outside the function.
func readOrderedFunction(text string) *orderedFunction {
	_, definition, found := strings.Cut("\n"+text, "\ndefine ")
	if !found || strings.Contains(definition, "indirectbr") || strings.Contains(definition, "blockaddress") {
		return nil
	}
	header, body, _ := strings.Cut(definition, "\n")
	_, name, _ := strings.Cut(header, "@")
	name, _, _ = strings.Cut(name, "(")

	var instructions, directives strings.Builder
	for line := range strings.Lines(body) {
		if strings.HasPrefix(line, "  uselistorder ") {
			directives.WriteString(line)
			continue
		}
		if !strings.HasPrefix(line, " ") {
			line, _, _ = strings.Cut(line, ";") // Only a label or a line of its own has a comment.
		}
		instructions.WriteString(strings.TrimSpace(line))
	}
	hash := core.HashOf(numbers.ReplaceAllString(instructions.String(), ""))
	return &orderedFunction{name, hash, directives.String()}
}
