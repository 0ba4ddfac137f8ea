package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/dustin/go-humanize/english"

	"github.com/attune/attune/core"
	problemfile "github.com/attune/attune/core/problem"
	storefile "github.com/attune/attune/core/store"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/evaluators"
	"github.com/attune/attune/internal/outfile"
	"github.com/attune/attune/internal/paths"
	"github.com/attune/attune/internal/report/viewer"
	"github.com/attune/attune/strategies"
)

var errNoSteps = usage.Errorf(
	"this problem's evaluator has no steps to show; those of %s have. "+
		"For a page of any run, use 'attune report' after it",
	english.WordSeries(evaluatorNames(func(d evaluators.Definition) bool { return d.ShowsSteps }), "and"))

type viewFlags struct {
	problemFlags
	html, start, save string
	port              int
}

func viewCommand() *cobra.Command {
	var f viewFlags
	editable := evaluatorNames(func(d evaluators.Definition) bool { return d.Editor != nil })
	cmd := &cobra.Command{
		Use:   "view " + problemUsage,
		Short: "Step through what each phase does to the winners, in a browser",
		Long: `Step through what each phase does to the winners, in a browser.

It shows the last run's winners, or else the baseline's phases. With the evaluator ` +
			english.WordSeries(editable, "or") + `
you can also apply phases, edit the code, search from any step, and save the steps.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			problem, err := readProblem(cmd, args)
			if err != nil {
				return err
			}
			return f.withProblem(cmd.Context(), problem, func(ctx context.Context, o *opened) error { return f.view(ctx, o, problem, filepath.Base(args[0])) })
		},
	}
	f.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.html, "html", "", "write the page to this `FILE`, and serve nothing")
	flags.StringVar(&f.start, "start", "", "show the steps or the winners in this `FILE`")
	flags.StringVar(&f.save, "save", "attune-steps.toml", "the `FILE` to which the page saves the steps")
	flags.IntVar(&f.port, "port", 0, "serve on this `PORT` of 127.0.0.1 (default any free one)")
	return cmd
}

func (f *viewFlags) view(ctx context.Context, o *opened, problem *problemfile.Problem, title string) error {
	points, err := f.points(o, problem)
	if err != nil {
		return err
	}
	subject := subjectOf(o, title, points)
	if f.html != "" {
		return writePage(ctx, subject, f.html)
	} else if _, err := subject.Show(ctx, subject.Targets[0].Name, subject.Targets[0].Point); err != nil {
		return err
	}
	definition, _ := evaluators.Lookup(problem.Use)
	editor := definition.Editor
	if editor != nil && editor.Steps(problem.Setup.Settings) == nil {
		if err := outfile.CheckReplace("--save", f.save); err != nil {
			return err
		}
		file := &stepsFile{path: f.save, known: subject.Steps(), chosen: f.start != ""}
		if f.start == "" && paths.IsFile(f.save) {
			say("%s has steps from before, which a save keeps. To go on from them, give --start %[1]s.", f.save)
		}
		subject.Strategies, subject.Save = strategies.Names(), file.save
		subject.Search = func(ctx context.Context, q viewer.Query, stop <-chan struct{}, observe func(core.Event)) ([]string, error) {
			narrowed := *problem
			narrowed.Setup.Settings = editor.StartAfter(problem.Setup.Settings, q.Target, q.Steps)
			return f.searchFrom(ctx, narrowed, q, stop, observe)
		}
	}
	return subject.Serve(ctx, f.port, func(url string) { say("Open %s\nCtrl-C ends it.", url) })
}

// points returns those of the file, if one is named, or else of the store, if there is one.
func (f *viewFlags) points(o *opened, problem *problemfile.Problem) (points map[string]*core.Point, err error) {
	points = map[string]*core.Point{}
	if f.start != "" {
		file, err := readStart(f.start, problem)
		if err != nil {
			return nil, err
		}
		for _, w := range file.Winners {
			if !slices.ContainsFunc(o.description.Targets, func(t core.Target) bool { return t.Name == w.Target }) {
				say("%s has steps for %q, which is no target of this problem.", f.start, w.Target)
			}
			if !w.Baseline {
				points[w.Target] = new(w.Core())
			}
		}
		return points, nil
	} else if _, err := os.Stat(f.store); err != nil {
		return points, nil
	}
	return points, f.withStore(func(store *storefile.Store) error {
		for _, target := range o.description.Targets {
			winner, err := store.Winner(&target, problem.Objective)
			if err != nil {
				return err
			}
			points[target.Name] = cmp.Or(winner, &core.Score{}).Point
		}
		return nil
	})
}

// subjectOf shows a target that has no point with its start.
func subjectOf(o *opened, title string, points map[string]*core.Point) viewer.Subject {
	s := viewer.Subject{Title: title, Show: func(ctx context.Context, target string, p core.Point) ([]core.View, error) {
		views, err := o.worker.Show(ctx, core.Request{Target: target, Point: p})
		if errors.Is(err, errors.ErrUnsupported) {
			err = errNoSteps
		}
		return views, err
	}}
	for _, t := range o.description.Targets {
		shown := viewer.Target{Name: t.Name}
		if p := points[t.Name]; p != nil {
			shown.Point = *p
		} else if len(t.Space.Starts) > 0 {
			shown.Point = t.Space.Starts[0]
		}
		for _, phase := range t.Space.Phases {
			shown.Phases = append(shown.Phases, phase.Name)
		}
		s.Targets = append(s.Targets, shown)
	}
	return s
}

// checkPage refuses, before a search, a page that could not be written after it.
func checkPage(ctx context.Context, o *opened, path string) error {
	if err := outfile.CheckReplace("--html", path); err != nil {
		return err
	}
	s := subjectOf(o, "", nil)
	// The search itself explains a start that fails.
	if _, err := s.Show(ctx, s.Targets[0].Name, s.Targets[0].Point); errors.Is(err, errNoSteps) {
		return err
	}
	return nil
}

func writePage(ctx context.Context, subject viewer.Subject, path string) error {
	var page bytes.Buffer
	if err := cmp.Or(outfile.CheckReplace("--html", path), subject.Write(ctx, &page)); err != nil {
		return err
	} else if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, page.Bytes(), 0o666)); err != nil {
		return err
	}
	say("The page of each phase's work is %s.", path)
	return nil
}

// searchFrom tunes a problem of one target, and returns the best sequence.
func (f *viewFlags) searchFrom(ctx context.Context, problem problemfile.Problem, q viewer.Query, stop <-chan struct{}, observe func(core.Event)) (_ []string, err error) {
	chosen, err := chooseStrategy("the strategy", q.Strategy, &problem, nil)
	if err != nil {
		return nil, err
	}
	strategy, end, err := chosen.start(ctx, 0, f.log())
	if err != nil {
		return nil, err
	}
	defer end()
	o, err := f.open(ctx, &problem)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, o.host.Close()) }()
	result, err := core.Tune(ctx, core.Config{
		Workers: []core.Evaluator{o.worker}, Description: o.description, Objective: problem.Objective, Strategy: strategy, Seed: 1, Budget: q.Budget, Interrupt: stop, Observe: observe,
	})
	if err != nil {
		return nil, err
	}
	t := result.Targets[0]
	return cmp.Or(cmp.Or(t.Best, &core.Score{}).Point, &t.Start).Sequence, nil
}
