package project

import (
	"context"
	"fmt"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject/record"
	"github.com/attune/attune/internal/winners"
)

// status is the [evaluators.Definition.Status] of a project. It runs the build, and so leaves what that would.
func status(ctx context.Context, setup core.Setup, winnersFile string) (all []winners.Status, err error) {
	s, err := readSettings(setup)
	if err != nil {
		return nil, err
	}
	b := builder{setup, s}
	built, err := b.build(ctx, record.Request{}, environment(winnersFile))
	if err != nil {
		return nil, err
	}
	if _, err := b.imageOf(built, b.findLink(built)); err != nil {
		return nil, fmt.Errorf("with the winners, %w", err)
	}
	for _, entry := range built.entries {
		all = append(all, entry.Statuses...)
	}
	return all, nil
}
