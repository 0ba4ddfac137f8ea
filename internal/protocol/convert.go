package protocol

import (
	"strings"

	"github.com/attune/attune/core"
)

func each[A, B any](in []A, convert func(A) B) []B {
	if len(in) == 0 {
		return nil
	}
	out := make([]B, len(in))
	for i, a := range in {
		out[i] = convert(a)
	}
	return out
}

func eachValue[A, B any](in map[string]A, convert func(A) B) map[string]B {
	if len(in) == 0 {
		return nil
	}
	out := make(map[string]B, len(in))
	for name, a := range in {
		out[name] = convert(a)
	}
	return out
}

// Text makes a string fit for protobuf, which takes only UTF-8. What a broken program prints can be any bytes.
func Text(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }

func hashFromWire(in []byte) (h core.Hash) {
	copy(h[:], in)
	return h
}
