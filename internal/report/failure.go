package report

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/search"
)

// NoResult returns nil if a run has a result. Otherwise it explains why, by the commonest cause.
func NoResult(result *core.Result) error {
	if result.Image != nil && result.Image.Unmet {
		return fmt.Errorf("%s does not meet what the objective requires, even with the winners", result.Image.Name)
	}
	isUnmet := func(g search.FailureGroup) bool {
		return g.Cause == core.CauseRequirement || g.Cause == core.CauseGuard
	}
	var groups []search.FailureGroup
	for _, t := range result.Targets {
		// Where only the baseline meets what is required, or keeps the guards, it is the result.
		if t.Best != nil && (t.Succeeded || slices.ContainsFunc(t.Failures, isUnmet)) {
			return nil
		}
		groups = append(groups, t.Failures...)
	}
	return NoSuccess(groups)
}

// ErrNoTrial is that of a run that has had none.
var ErrNoTrial = errors.New("the run ended before its first trial did; give it more time")

// NoSuccess returns the error of a search in which there were only these failures.
func NoSuccess(groups []search.FailureGroup) error {
	if len(groups) == 0 {
		return ErrNoTrial
	}
	counts := map[core.Cause]int{}
	for _, group := range groups {
		counts[group.Cause] += group.Count
	}
	commonest := slices.MaxFunc(groups, func(a, b search.FailureGroup) int { return counts[a.Cause] - counts[b.Cause] })
	example := describeFailure(commonest.Examples[0].Failure, math.MaxInt)
	const format = "no trial succeeded. This is an example of the commonest cause, in %d of them:\n%s"
	return fmt.Errorf(format, counts[commonest.Cause], example)
}

// describeFailure shows up to so many lines of its output.
func describeFailure(f core.Failure, outputLines int) string {
	lines := []string{fmt.Sprintf("  %s: %s", f.Cause, f.Message)}
	if f.Command != nil {
		lines = append(lines, "    its command: "+shellescape.QuoteCommand(f.Command))
	}
	if f.Cause == core.CauseUnstable {
		lines = append(lines, "    a command whose builds hold the date or the like needs reproducible = false")
	}
	output := slices.Collect(strings.Lines(f.Output))
	for _, line := range output[:min(len(output), outputLines)] {
		lines = append(lines, "    | "+shellescape.StripUnsafe(line))
	}
	return strings.Join(lines, "\n")
}
