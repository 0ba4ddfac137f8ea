package search

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/search/internal/pipeline"
	"github.com/attune/attune/core/space"
)

// maxExamples is how many failures of one cause are kept for one target.
const maxExamples = 10

// A failureLog counts the failures of one search, and keeps the first few of each cause.
type failureLog struct {
	groups   *[]FailureGroup
	pipeline *pipeline.Pipeline
	// reproducers is [Config.Reproducers].
	reproducers string
	// rejected counts the finalists by cause.
	rejected map[eval.Cause]int
}

func (l *failureLog) add(ctx context.Context, p space.Point, failure *eval.Failure) error {
	group := l.groupOf(failure.Cause)
	group.Count++
	if len(group.Examples) == maxExamples {
		return nil
	}
	example, err := l.exampleOf(ctx, p, failure)
	group.Examples = append(group.Examples, example)
	return err
}

func (l *failureLog) exampleOf(
	ctx context.Context, p space.Point, failure *eval.Failure,
) (example FailedPoint, err error) {
	example = FailedPoint{Point: p, Failure: *failure}
	// The export for an image is only its winners, which no command of attune's builds.
	if l.reproducers != "" && needsReproducer(failure) && !l.pipeline.Description.HasImage {
		example.Command, err = l.writeReproducer(context.WithoutCancel(ctx), p)
	}
	return example, err
}

// addRejected takes the failure of a finalist. That explains the result, so it goes before those of the search.
func (l *failureLog) addRejected(ctx context.Context, p space.Point, failure *eval.Failure) error {
	if failure.Cause == eval.CauseMiscompile {
		return nil // It has been added as a fault.
	}
	rejected := *failure
	rejected.Message = "a finalist was rejected: " + rejected.Message
	example, err := l.exampleOf(ctx, p, &rejected)
	group := l.groupOf(failure.Cause)
	group.Count++
	group.Examples = slices.Insert(group.Examples, min(l.rejected[failure.Cause], len(group.Examples)), example)
	group.Examples = group.Examples[:min(len(group.Examples), maxExamples)]
	l.rejected[failure.Cause]++
	return err
}

// addFault takes one that an examination has found in a finalist, unless another had it too. It writes the reproducer.
func (l *failureLog) addFault(p space.Point, fault eval.Fault) error {
	group := l.groupOf(eval.CauseMiscompile)
	isKnown := func(example FailedPoint) bool { return example.Message == fault.Message }
	if slices.ContainsFunc(group.Examples, isKnown) {
		return nil
	}
	group.Count++
	if len(group.Examples) == maxExamples {
		return nil
	}
	example := FailedPoint{Point: p, Failure: eval.Failure{Cause: eval.CauseMiscompile, Message: fault.Message}}
	if l.reproducers != "" {
		target := l.pipeline.Target
		name := filepath.Base(target) + "-miscompile-" + space.HashOf(target, fault.Message).String()[:8]
		example.Report = filepath.Join(l.reproducers, name)
		if _, err := (&eval.Export{Files: fault.Files}).Write(example.Report); err != nil {
			return err
		}
	}
	group.Examples = append(group.Examples, example)
	return nil
}

func (l *failureLog) groupOf(cause eval.Cause) *FailureGroup {
	i := slices.IndexFunc(*l.groups, func(g FailureGroup) bool { return g.Cause == cause })
	if i < 0 {
		i = len(*l.groups)
		*l.groups = append(*l.groups, FailureGroup{Cause: cause})
	}
	return &(*l.groups)[i]
}

// needsReproducer is false where there is a command already, or where the build itself went well.
func needsReproducer(failure *eval.Failure) bool {
	switch failure.Cause {
	case eval.CauseObjective, eval.CauseRequirement, eval.CauseLimit:
		return false
	}
	return failure.Command == nil
}

// writeReproducer exports a point, and returns the command that builds it. That is nil
// for an evaluator that has no export.
func (l *failureLog) writeReproducer(ctx context.Context, p space.Point) ([]string, error) {
	evaluator, err := l.pipeline.Evaluators.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	defer l.pipeline.Evaluators.Release(evaluator)
	exporter, ok := evaluator.(eval.Exporter)
	if !ok {
		return nil, nil
	}
	target := l.pipeline.Target
	export, err := exporter.Export(ctx, []eval.Choice{{Target: target, Point: &p}})
	// What has made the point fail may do so again here.
	if _, hasFailed := errors.AsType[*eval.Failure](err); hasFailed || errors.Is(err, errors.ErrUnsupported) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	name := filepath.Base(target) + "-" + space.HashOf(target, p.Hash().String()).String()[:8]
	return export.Write(filepath.Join(l.reproducers, name))
}
