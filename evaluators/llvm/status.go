package llvm

import (
	"context"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/llvm/cc"
	"github.com/attune/attune/internal/winners"
)

// status is the [evaluators.Definition.Status] of a problem's sources.
func status(ctx context.Context, setup core.Setup, winnersFile string) (all []winners.Status, err error) {
	file, err := winners.Read(winnersFile)
	if err != nil {
		return nil, err
	}
	e, err := open(ctx, setup, hclog.NewNullLogger(), nil)
	if err != nil {
		return nil, err
	}
	for _, s := range e.allSources() {
		statuses, err := cc.Status(ctx, file, s.Dir, slices.Concat(s.Flags.Compiler, s.Flags.ForBaseline()), s.Argument)
		if err != nil {
			return nil, err
		}
		all = append(all, statuses...)
	}
	for _, t := range e.targets {
		all = append(all, file.Untuned(t.name, t.baselineSize())...)
	}
	return all, nil
}

func (t *target) baselineSize() (size int64) {
	for _, s := range t.sources {
		size += s.Baseline.Stored()
	}
	return size
}
