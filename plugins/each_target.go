package plugins

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
)

// EachTarget lets an evaluator of one target serve a problem with [[target]] tables.
// It is opened once for each, and must be one whose export, if it has any, is built
// by make.
func EachTarget(open OpenFunc) OpenFunc {
	return func(ctx context.Context, setup core.Setup, log hclog.Logger) (core.Evaluator, error) {
		if setup.Targets == nil {
			return open(ctx, setup, log)
		}
		all := &multiTarget{}
		for i, t := range setup.Targets {
			own := setup.For(t)
			own.Scratch = filepath.Join(setup.Scratch, strconv.Itoa(i))
			if err := os.MkdirAll(own.Scratch, 0o777); err != nil {
				return nil, err
			}
			evaluator, err := open(ctx, own, log)
			if err != nil {
				return nil, t.WrapError(err)
			}
			all.members = append(all.members, member{t, evaluator, own.Scratch})
		}
		return all, nil
	}
}

// A member is the evaluator of one target.
type member struct {
	core.TargetSetup
	core.Evaluator
	scratch string
}

// Only one of a run's processes is asked to describe the problem, which can be slow. These
// empty files in a member's scratch folder tell the others which calls not to pass on.
const (
	neverRuns   = "attune-never-runs"
	neverChecks = "attune-never-checks"
)

func (m member) writeMarkers(d *core.Description) error {
	for marker, applies := range map[string]bool{neverRuns: !d.Runs, neverChecks: !d.Checks} {
		if !applies {
			continue
		}
		if err := os.WriteFile(filepath.Join(m.scratch, marker), nil, 0o666); err != nil {
			return err
		}
	}
	return nil
}

func (m member) hasMarker(marker string) bool {
	_, err := os.Stat(filepath.Join(m.scratch, marker))
	return err == nil
}

// A multiTarget passes each call to the member for its target.
type multiTarget struct{ members []member }

func (s *multiTarget) member(name string) member {
	return s.members[slices.IndexFunc(s.members, func(m member) bool { return m.Name == name })]
}

func (s *multiTarget) Build(ctx context.Context, request core.Request) (*core.Build, error) {
	return s.member(request.Target).Build(ctx, request)
}

func (s *multiTarget) Measure(ctx context.Context, request core.Request) (core.Metrics, error) {
	m := s.member(request.Target)
	if m.hasMarker(neverRuns) {
		return core.Metrics{}, nil
	}
	return m.Measure(ctx, request)
}

func (s *multiTarget) Estimate(ctx context.Context, node core.Request) (core.Metrics, error) {
	if estimator, ok := s.member(node.Target).Evaluator.(core.Estimator); ok {
		return estimator.Estimate(ctx, node)
	}
	return nil, errors.ErrUnsupported
}

// Check has each target that checks test its own choice. With no choices, they test their baselines.
func (s *multiTarget) Check(ctx context.Context, choices []core.Choice) error {
	for _, m := range s.members {
		var own []core.Choice
		for _, choice := range choices {
			if choice.Target == m.Name {
				own = append(own, choice)
			}
		}
		if m.hasMarker(neverChecks) || own == nil && len(choices) > 0 {
			continue
		}
		checker, ok := m.Evaluator.(core.Checker)
		if !ok {
			return errors.ErrUnsupported
		}
		if err := checker.Check(ctx, own); err != nil {
			return err
		}
	}
	return nil
}

func (s *multiTarget) Show(ctx context.Context, request core.Request) ([]core.View, error) {
	if shower, ok := s.member(request.Target).Evaluator.(core.Shower); ok {
		return shower.Show(ctx, request)
	}
	return nil, errors.ErrUnsupported
}
