package plugins

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/makefile"
	"github.com/attune/attune/internal/paths"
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
			all.members = append(all.members, member{t, evaluator, own.Scratch})
		}
		return all, nil
	}
}

type member struct {
	core.TargetSetup
	core.Evaluator
	scratch string
}

// Only one of a run's processes is asked to describe the problem, which can be slow. These
// empty files in a member's scratch folder tell the others which calls not to pass on.
const neverRuns, neverChecks = "attune-never-runs", "attune-never-checks"

func (m member) remember(d *core.Description) error {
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

func (m member) has(marker string) bool { return paths.IsFile(filepath.Join(m.scratch, marker)) }

type several struct{ members []member }

func (s *several) member(name string) member {
	return s.members[slices.IndexFunc(s.members, func(m member) bool { return m.Name == name })]
}

func (s *several) Describe(ctx context.Context) (*core.Description, error) {
	var descriptions []*core.Description
	for _, m := range s.members {
		d, err := m.Describe(ctx)
		if err != nil {
			return nil, m.Blame(err)
		}
		if len(d.Targets) != 1 {
			return nil, fmt.Errorf("%s: must be one target, and is %d", m.Name, len(d.Targets))
		}
		if err := m.remember(d); err != nil {
			return nil, err
		}
		d.Targets[0].Name = m.Name
		descriptions = append(descriptions, d)
	}
	return mergeDescriptions(descriptions), nil
}

func (s *several) Build(ctx context.Context, request core.Request) (*core.Build, error) {
	return s.member(request.Target).Build(ctx, request)
}

func (s *several) Measure(ctx context.Context, request core.Request) (core.Metrics, error) {
	m := s.member(request.Target)
	if m.has(neverRuns) {
		return core.Metrics{}, nil
	}
	return m.Measure(ctx, request)
}

func (s *several) Estimate(ctx context.Context, node core.Request) (core.Metrics, error) {
	if estimator, ok := s.member(node.Target).Evaluator.(core.Estimator); ok {
		return estimator.Estimate(ctx, node)
	}
	return nil, errors.ErrUnsupported
}

// Check has each target that checks test its own choice. With no choices, they test their baselines.
func (s *several) Check(ctx context.Context, choices []core.Choice) error {
	for _, m := range s.members {
		var own []core.Choice
		for _, choice := range choices {
			if choice.Target == m.Name {
				own = append(own, choice)
			}
		}
		if m.has(neverChecks) || own == nil && len(choices) > 0 {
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

func (s *several) Show(ctx context.Context, request core.Request) ([]core.View, error) {
	if shower, ok := s.member(request.Target).Evaluator.(core.Shower); ok {
		return shower.Show(ctx, request)
	}
	return nil, errors.ErrUnsupported
}

var unsafeInFolder = regexp.MustCompile(`\W`)

// Export gives each target that has an export a folder, named after it.
func (s *several) Export(ctx context.Context, choices []core.Choice) (*core.Export, error) {
	all := &core.Export{Files: map[string][]byte{}, Command: []string{"make", "-C"}}
	var (
		folders []string
		rules   []byte
	)
	for _, choice := range choices {
		export, err := s.member(choice.Target).export(ctx, choice)
		if errors.Is(err, errors.ErrUnsupported) {
			continue
		} else if err != nil {
			return nil, err
		}
		folder := unsafeInFolder.ReplaceAllString(choice.Target, "_")
		for slices.Contains(folders, folder) || folder == makefile.Name {
			folder += "_"
		}
		folders = append(folders, folder)
		for name, content := range export.Files {
			all.Files[folder+"/"+name] = content
		}
		rules = fmt.Appendf(rules, "%s:\n", folder)
		// make takes the first of these that it finds, and the folder may have the user's.
		for _, name := range []string{"GNUmakefile", "makefile", makefile.Name} {
			if export.Files[name] != nil {
				rules = fmt.Appendf(rules, "\t$(MAKE) -f %s -C $@\n", name)
				break
			}
		}
	}
	if folders == nil {
		return nil, errors.ErrUnsupported
	}
	// The empty rule keeps a built-in one from remaking this file. A plugin's own Makefile may need the others.
	const layout = "# Written by attune.\n.PHONY: all-targets %s\nall-targets: %[1]s\n%sMakefile: ;\n"
	all.Files[makefile.Name] = fmt.Appendf(nil, layout, strings.Join(folders, " "), rules)
	return all, nil
}

func (m member) export(ctx context.Context, choice core.Choice) (*core.Export, error) {
	if exporter, ok := m.Evaluator.(core.Exporter); ok {
		return exporter.Export(ctx, []core.Choice{choice})
	}
	return nil, errors.ErrUnsupported
}

func (s *several) Rebuild(ctx context.Context, choices []core.Choice) (all []core.Metrics, err error) {
	for _, choice := range choices {
		exporter, ok := s.member(choice.Target).Evaluator.(core.Exporter)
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
