package lto

import (
	"maps"
	"strings"
	"testing"
)

func TestStaticFunctionsAreMatchedByTheirNeighbours(t *testing.T) {
	for _, c := range []struct {
		untouched, baseline string
		want                map[string]string
	}{
		{"a put b put.7 c", "a put b put.7 c", map[string]string{}},
		{"a put a2 b put.7 b2", "a a2 b put b2", map[string]string{"put.7": "put"}},
		{"a put a2 b put.7 b2 c put.9 c2", "a put a2 b b2 c put.3 c2", map[string]string{"put.9": "put.3"}},
		{"a b", "a new b", map[string]string{}},
	} {
		if got := matchNames(strings.Fields(c.untouched), strings.Fields(c.baseline)); !maps.Equal(got, c.want) {
			t.Errorf("%q against %q: got %v, want %v", c.untouched, c.baseline, got, c.want)
		}
	}
}
