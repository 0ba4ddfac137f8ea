package fixed

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/loopnest/internal/emit"
	"github.com/attune/attune/evaluators/loopnest/internal/model"
)

// vectorToStack matches such a store on x86-64, and on arm64.
var vectorToStack = regexp.MustCompile(`^\s*(v?mov\w*\s+%[xyz]mm\d+, *-?\d*\(%r[sb]p\)|st(r|ur|p)\s+q\d+,.*\[(sp|x29))`)

// checkSpills fails a register tile that the compiler cannot keep in registers,
// with a limit that prunes all larger tiles of its variant. It spares the tiles of
// the starts, and those whose inner loop is too short to stay a loop.
func (e *evaluator) checkSpills(ctx context.Context, plan model.Plan) error {
	isStart := slices.ContainsFunc(e.space.Starts, func(start core.Point) bool {
		other := e.model.Plan(start)
		return other.Variant == plan.Variant && slices.Equal(other.Unroll, plan.Unroll)
	})
	if isStart || slices.Max(plan.Unroll) == 1 || e.model.Loops[plan.Inner()].Count <= 16 {
		return nil
	}
	// The answer must depend on nothing but what the limit names.
	plan.Prefetch = nil
	source := emit.Kernel(e.model, plan)
	if _, known := e.spills[source]; !known {
		assembly, err := e.Compile(ctx, source, "-fno-omit-frame-pointer", "-S", "-o", "-")
		if err != nil {
			return err
		}
		e.spills[source] = spillsInLoop(assembly)
	}
	if !e.spills[source] {
		return nil
	}
	return &core.Failure{
		Cause:   core.CauseLimit,
		Message: "this register tile spills, so no larger one of its variant is tried",
		Limit:   e.model.TileParams(),
	}
}

// spillsInLoop looks between each label and the jumps back to it, where no other
// label lies between them.
func spillsInLoop(assembly string) bool {
	label, stored := "", false
	for line := range strings.Lines(assembly) {
		line, _, _ = strings.Cut(line, "# ")
		switch words := strings.Fields(line); {
		case len(words) == 0:
		case strings.HasSuffix(words[0], ":"):
			label = strings.TrimSuffix(words[0], ":")
			stored = false
		case stored && words[len(words)-1] == label:
			return true
		default:
			stored = stored || vectorToStack.MatchString(line)
		}
	}
	return false
}
