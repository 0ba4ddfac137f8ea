// Package difference says how a candidate's output differs from the baseline's.
package difference

import (
	"bytes"
	"fmt"
)

// First describes the first difference, or returns "".
func First(got, want []byte) string {
	if bytes.Equal(got, want) {
		return ""
	}
	same := 0
	for same < min(len(got), len(want)) && got[same] == want[same] {
		same++
	}
	start := max(bytes.LastIndexByte(got[:same], '\n')+1, same-40)
	line := func(output []byte) []byte {
		line, _, _ := bytes.Cut(output[start:], []byte("\n"))
		return line
	}
	number := 1 + bytes.Count(got[:same], []byte("\n"))
	return fmt.Sprintf("line %d of the output has %.80q where %.80q was expected", number, line(got), line(want))
}
