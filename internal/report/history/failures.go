package history

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/attune/attune/core"
)

const shownOutputLines = 12

// A failureGroup counts those of one cause, in all targets. Its Failure is the first, which was one of Target.
type failureGroup struct {
	core.Failure
	Target string
	Count  int
}

type failureGroups map[core.Cause]*failureGroup

func (groups failureGroups) add(target string, count int, example core.Failure) {
	if groups[example.Cause] == nil {
		lines := slices.Collect(strings.Lines(example.Output))
		example.Output = strings.Join(lines[:min(len(lines), shownOutputLines)], "")
		groups[example.Cause] = &failureGroup{Failure: example, Target: target}
	}
	groups[example.Cause].Count += count
}

// sorted has the commonest first.
func (groups failureGroups) sorted() []*failureGroup {
	return slices.SortedFunc(maps.Values(groups), func(a, b *failureGroup) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Cause, b.Cause))
	})
}
