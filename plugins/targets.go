package plugins

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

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
		all := &several{}
		for i, t := range setup.Targets {
			own := setup.For(t)
			own.Scratch = filepath.Join(setup.Scratch, strconv.Itoa(i))
			if err := os.MkdirAll(own.Scratch, 0o777); err != nil {
				return nil, err
			}
			evaluator, err := open(ctx, own, log)
			if err != nil {
				return nil, t.Blame(err)
			}
			all.members = append(all.members, member{t, evaluator})
		}
		return all, nil
	}
}

type member struct {
	core.TargetSetup
	core.Evaluator
}

type several struct{ members []member }

func (s *several) member(name string) core.Evaluator {
	return s.members[slices.IndexFunc(s.members, func(m member) bool { return m.Name == name })].Evaluator
}

func (s *several) Describe(ctx context.Context) (all *core.Description, err error) {
	for _, m := range s.members {
		d, err := m.Describe(ctx)
		if err != nil {
			return nil, m.Blame(err)
		} else if len(d.Targets) != 1 {
			return nil, fmt.Errorf("%s: must be one target, and is %d", m.Name, len(d.Targets))
		}
		if d.Targets[0].Name = m.Name; d.Explanation != "" {
			d.Explanation = "== " + m.Name + "\n" + d.Explanation
		}
		if all == nil {
			all = d
			continue
		}
		all.Targets, all.Explanation = append(all.Targets, d.Targets[0]), all.Explanation+d.Explanation
		all.Metrics = slices.DeleteFunc(all.Metrics, func(name string) bool { return !slices.Contains(d.Metrics, name) })
		all.Timed = slices.Compact(slices.Sorted(slices.Values(append(all.Timed, d.Timed...))))
		if all.Files = append(all.Files, d.Files...); all.Versions != nil {
			maps.Copy(all.Versions, d.Versions)
		}
		all.OnlyRuns, all.Estimates, all.Serial = all.OnlyRuns && d.OnlyRuns, all.Estimates && d.Estimates, all.Serial || d.Serial
	}
	return all, nil
}

func (s *several) Build(ctx context.Context, request core.Request) (*core.Build, error) {
	return s.member(request.Target).Build(ctx, request)
}

func (s *several) Measure(ctx context.Context, request core.Request) (core.Metrics, error) {
	return s.member(request.Target).Measure(ctx, request)
}

func (s *several) Estimate(ctx context.Context, node core.Request) (core.Metrics, error) {
	if estimator, ok := s.member(node.Target).(core.Estimator); ok {
		return estimator.Estimate(ctx, node)
	}
	return nil, errors.ErrUnsupported
}

var unsafeInFolder = regexp.MustCompile(`\W`)

// Export gives each target a folder, named after it.
func (s *several) Export(ctx context.Context, choices []core.Choice) (*core.Export, error) {
	all := &core.Export{Files: map[string][]byte{}, Command: []string{"make", "-C"}}
	var folders []string
	for _, choice := range choices {
		exporter, ok := s.member(choice.Target).(core.Exporter)
		if !ok {
			return nil, errors.ErrUnsupported
		}
		export, err := exporter.Export(ctx, []core.Choice{choice})
		if err != nil {
			return nil, err
		}
		folder := unsafeInFolder.ReplaceAllString(choice.Target, "_")
		for slices.Contains(folders, folder) {
			folder += "_"
		}
		folders = append(folders, folder)
		for name, content := range export.Files {
			all.Files[folder+"/"+name] = content
		}
	}
	all.Files["Makefile"] = fmt.Appendf(nil, "# Written by attune.\n.PHONY: all-targets %s\nall-targets: %[1]s\n%[1]s:\n\t$(MAKE) -C $@\n", strings.Join(folders, " "))
	return all, nil
}

func (s *several) Rebuild(ctx context.Context, choices []core.Choice) (all []core.Metrics, err error) {
	for _, choice := range choices {
		exporter, ok := s.member(choice.Target).(core.Exporter)
		if !ok {
			return nil, errors.ErrUnsupported
		}
		metrics, err := exporter.Rebuild(ctx, []core.Choice{choice})
		if err != nil {
			return nil, err
		}
		all = append(all, metrics...)
	}
	return all, nil
}
