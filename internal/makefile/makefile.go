// Package makefile records in an exported Makefile which files its build writes, and
// reads that record back. It is how attune tells its own objects from the user's.
package makefile

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// Name is the Makefile's name in an export.
const Name = "Makefile"

const outputPrefix = "# Writes "

const noBuiltinRules = `
# A built-in rule could remake this file, or a source, from a stray file beside it.
MAKEFLAGS += --no-builtin-rules
.SUFFIXES:

`

// Finish turns off make's built-in rules, and lists the files that the build writes or
// removes. Their paths are relative to the Makefile. One that ends in ".*" stands for
// every file whose name begins that way.
func Finish(text []byte, outputs []string) []byte {
	return AddOutputs(slices.Concat(text, []byte(noBuiltinRules)), outputs)
}

// AddOutputs adds files to the list.
func AddOutputs(text []byte, outputs []string) []byte {
	text = slices.Clone(text)
	for _, name := range outputs {
		text = fmt.Appendf(text, "%s%q\n", outputPrefix, name)
	}
	return text
}

// AddCopy records a file of the export that is a changed copy of one of the user's, and so has no signature.
func AddCopy(text []byte, name string, content []byte) []byte {
	return slices.Concat(text, copyRecord(name, content))
}

// HasCopy reports whether a Makefile records a file, and whether it does so with just this content.
func HasCopy(text []byte, name string, content []byte) (isRecorded, isUnchanged bool) {
	return bytes.Contains(text, fmt.Appendf(nil, "# Exported %q ", name)), bytes.Contains(text, copyRecord(name, content))
}

func copyRecord(name string, content []byte) []byte {
	return fmt.Appendf(nil, "# Exported %q with the SHA-256 %x\n", name, sha256.Sum256(content))
}

// Outputs returns the files that a Makefile lists.
func Outputs(text []byte) []string {
	var outputs []string
	for line := range strings.Lines(string(text)) {
		quoted, found := strings.CutPrefix(line, outputPrefix)
		if !found {
			continue
		}
		if name, err := strconv.Unquote(strings.TrimSpace(quoted)); err == nil {
			outputs = append(outputs, name)
		}
	}
	return outputs
}

// Writes reports whether a Makefile's build writes a file. If the Makefile has no list,
// its rules tell: the rule for an object also writes the files that the compiler puts
// beside that object.
func Writes(text []byte, name string) bool {
	if outputs := Outputs(text); outputs != nil {
		return slices.Contains(outputs, name)
	}
	stem := strings.TrimSuffix(name, path.Ext(name))
	// A name that make could misread is spelt in hexadecimal.
	return hasRule(text, stem+".o") || hasRule(text, "object-"+hex.EncodeToString([]byte(stem)))
}

func hasRule(text []byte, target string) bool {
	return bytes.Contains(text, []byte("\n"+target+":"))
}

// Quote gives words to the shell, through make, as they are.
func Quote(words ...string) string {
	return strings.ReplaceAll(shellescape.QuoteCommand(words), "$", "$$")
}
