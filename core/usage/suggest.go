package usage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	// maxListed is the most valid names that a message lists.
	maxListed = 16
	// maxCompared is how much of a typed name is compared, so that a huge one takes no time.
	maxCompared = 100
)

// Suggest returns the end of a message about an unknown name: the nearest valid
// one, and all of them if they are few.
func Suggest(typed string, valid []string) string {
	if len(valid) == 0 {
		return "; there are none to choose from"
	}
	valid = slices.Sorted(slices.Values(valid))
	lengthGap := func(name string) int { return max(len(name)-len(typed), len(typed)-len(name)) }
	nearest := slices.MinFunc(valid, func(a, b string) int {
		return cmp.Or(Distance(typed, a)-Distance(typed, b), lengthGap(a)-lengthGap(b))
	})
	if len(valid) == 1 || len(valid) > maxListed {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	return fmt.Sprintf("; did you mean %q? (valid: %s)", nearest, strings.Join(valid, ", "))
}

// Distance is the number of edits between two names, in any letter case.
func Distance(typed, valid string) int {
	typed = typed[:min(len(typed), maxCompared)]
	return levenshtein.ComputeDistance(strings.ToLower(typed), strings.ToLower(valid))
}
