package plugins_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/need"
	"github.com/attune/attune/plugins"
)

// onlyBuilt is a target that needs no more than a build.
type onlyBuilt struct{}

func (onlyBuilt) Describe(context.Context) (*core.Description, error) {
	return &core.Description{Targets: make([]core.Target, 1), Metrics: []string{"size"}, Free: true}, nil
}

func (onlyBuilt) Build(context.Context, core.Request) (*core.Build, error) { return &core.Build{}, nil }

func (onlyBuilt) Measure(context.Context, core.Request) (core.Metrics, error) {
	return nil, errors.New("there is nothing to run")
}

// capable is a target that runs, checks, shows and exports.
type capable struct{ onlyBuilt }

func (capable) Describe(context.Context) (*core.Description, error) {
	return &core.Description{
		Targets: make([]core.Target, 1), MoreMetrics: true, Runs: true, Checks: true,
		Versions: map[string]string{"cc": "1"},
	}, nil
}

func (capable) Check(_ context.Context, choices []core.Choice) error {
	if len(choices) > 0 {
		return &core.Failure{Cause: core.CauseOutput, Message: choices[0].Target}
	}
	return nil
}

func (capable) Show(context.Context, core.Request) ([]core.View, error) {
	return []core.View{{Name: "f"}}, nil
}

func (capable) Export(context.Context, []core.Choice) (*core.Export, error) {
	files := map[string][]byte{"Makefile": []byte("all:\n\ttouch built\n")}
	return &core.Export{Files: files, Command: []string{"make", "-C"}}, nil
}

func (capable) Rebuild(context.Context, []core.Choice) ([]core.Metrics, error) { return nil, nil }

func openUnlikeTargets(t *testing.T) core.Evaluator {
	members := []core.Evaluator{onlyBuilt{}, capable{}}
	open := plugins.EachTarget(func(context.Context, core.Setup, hclog.Logger) (core.Evaluator, error) {
		next := members[0]
		members = members[1:]
		return next, nil
	})
	setup := core.Setup{Scratch: t.TempDir(), Targets: []core.TargetSetup{{Name: "a"}, {Name: "b"}}}
	all, err := open(t.Context(), setup, hclog.NewNullLogger())
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestEachTargetKeepsEveryCapability(t *testing.T) {
	all, ctx := openUnlikeTargets(t), t.Context()
	d, err := all.Describe(ctx)
	if err != nil || !d.Runs || !d.Checks || d.Free || d.Versions["cc"] != "1" {
		t.Fatalf("got %+v and %v", d, err)
	}
	if !slices.Equal(d.Metrics, []string{"size"}) {
		t.Errorf("the metrics are %q", d.Metrics)
	}
	if _, err := all.Measure(ctx, core.Request{Target: "a"}); err != nil {
		t.Errorf("a target that is only built was run: %v", err)
	}
	checker := all.(core.Checker)
	if err := errors.Join(checker.Check(ctx, nil), checker.Check(ctx, []core.Choice{{Target: "a"}})); err != nil {
		t.Error(err)
	}
	err = checker.Check(ctx, []core.Choice{{Target: "a"}, {Target: "b"}})
	if failure, ok := errors.AsType[*core.Failure](err); !ok || failure.Message != "b" {
		t.Errorf("the check gave %v", err)
	}
	if views, err := all.(core.Shower).Show(ctx, core.Request{Target: "b"}); len(views) != 1 {
		t.Errorf("got %v and %v", views, err)
	}
}

func TestEachTargetRunsOnlyItsOwnMakefiles(t *testing.T) {
	choices := []core.Choice{{Target: "a"}, {Target: "b"}}
	export, err := openUnlikeTargets(t).(core.Exporter).Export(t.Context(), choices)
	if err != nil {
		t.Fatal(err)
	}
	dir := need.Files(t, map[string]string{"makefile": "$(error the user's)", "b/GNUmakefile": "$(error the user's)"})
	command, err := export.Write(dir)
	if err != nil {
		t.Fatal(err)
	}
	need.Output(t, "", command...)
	if _, err := os.Stat(filepath.Join(dir, "b", "built")); err != nil {
		t.Error(err)
	}
}
