package toolchain

import (
	"maps"
	"slices"
	"strings"

	"github.com/attune/attune/core"
)

// DescribePoint lists a point's values for people.
func DescribePoint(p core.Point) string {
	var values []string
	for _, name := range slices.Sorted(maps.Keys(p.Params)) {
		values = append(values, name+"="+p.Params[name].String())
	}
	return strings.Join(values, " ")
}
