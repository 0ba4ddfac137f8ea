package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/problem"
	"github.com/attune/attune/core/search"
	"github.com/attune/attune/core/store"
	"github.com/attune/attune/evaluators"
	"github.com/attune/attune/internal/host"
	"github.com/attune/attune/internal/report"
	"github.com/attune/attune/internal/report/cell"
)

// RunOptions are those of [Run].
type RunOptions struct {
	SearchOptions
	// Title names the problem in the store and on the page.
	Title string
	// Strategy is a built-in one's name or a plugin's path, with any options after colons.
	Strategy string
	// Time and TotalBudget are those of a [core.Config].
	Time        time.Duration
	TotalBudget int
	// Start names a winners file to start from. Out is a folder to export to, and HTML
	// a file for the page of the winners' phases. Each may be empty.
	Start, Out, HTML string
	// Pick, if set, is the bound by which the winners are taken from fronts.
	Pick string
	// ExportCommand is what the user is told to run to get the winners, if Out is empty.
	ExportCommand []string

	// before and after, if set, are the command's own steps around the search. after stands for the export.
	before func(*openProblem) error
	after  func(*openProblem, *core.Result, selection) error
	// howToUse, if set, tells the reader of a report what that step has given.
	howToUse string
	// began is when the command did, if that was before Run.
	began time.Time
}

// Run searches a problem, reports the result, and exports the winners if it is asked to.
func Run(ctx, interruptCtx context.Context, console Console, p *problem.Problem, options RunOptions) error {
	r := &runCall{RunOptions: options, console: console, started: cmp.Or(options.began, time.Now())}
	choice, err := chooseStrategy("--strategy", options.Strategy, p, options.StrategyOptions, nil)
	if err != nil {
		return err
	}
	strategy, stop, err := choice.start(interruptCtx, options.StrategyTimeout, console.logger())
	if err != nil {
		return err
	}
	defer stop()
	r.strategy = search.NamedStrategy{Name: choice.label, Strategy: strategy}
	r.pool, err = startWorkerPool(interruptCtx, console, options.SearchOptions)
	if err != nil {
		return err
	}
	defer r.pool.close()

	return withEvaluator(interruptCtx, console, p, func(open *openProblem) error {
		r.problem = open
		if err := r.prepare(interruptCtx); err != nil {
			return err
		}
		result, err := r.tune(ctx, interruptCtx)
		if err != nil {
			return err
		}
		if err := r.report(result); err != nil {
			return err
		}
		return r.deliver(ctx, result)
	})
}

// A runCall is one call of Run.
type runCall struct {
	RunOptions
	console Console
	started time.Time
	// preparation is the time up to the first news of the search.
	preparation time.Duration
	strategy    search.NamedStrategy
	pool        *workerPool
	problem     *openProblem
	picker      picker
}

// prepare refuses, before the search, a place that could not be written after it, and adds the starts.
func (r *runCall) prepare(ctx context.Context) (err error) {
	if r.Pick != "" {
		if r.picker, err = newPicker(r.problem, r.Pick); err != nil {
			return err
		}
	}
	if r.Out != "" {
		if err := checkExportFolder(ctx, r.problem, r.Out); err != nil {
			return err
		}
	}
	if r.HTML != "" {
		if err := checkPage(ctx, r.problem, r.HTML); err != nil {
			return err
		}
	}
	if r.before != nil {
		return r.before(r.problem)
	}
	if r.Start != "" {
		return addStarts(r.console, r.problem, r.Start)
	}
	return nil
}

func (r *runCall) tune(ctx, interruptCtx context.Context) (*core.Result, error) {
	pool, err := r.pool.offer(interruptCtx, r.problem)
	if err != nil {
		return nil, err
	}
	s, err := store.Open(r.Store)
	if err != nil {
		return nil, err
	}
	config := r.config(interruptCtx, r.console, r.problem)
	config.Strategy = r.strategy.Strategy
	config.Time = r.Time
	config.Started = r.started
	config.Delivers = r.Out != "" || r.after != nil
	config.TotalBudget = r.TotalBudget
	config.Pool = pool
	config.Store = s
	config.Label = r.label()
	config.Reproducers = strings.TrimSuffix(r.Store, filepath.Ext(r.Store)) + "-failures"

	progress := report.ShowRun(r.console.Err, config, r.pool.status)
	config.Observe = func(event core.Event) {
		r.preparation = cmp.Or(r.preparation, time.Since(r.started))
		progress.Observe(event)
	}
	result, err := core.Tune(ctx, config)
	progress.Stop()
	closeErr := s.Close()
	if _, isPlugin := errors.AsType[*host.Fault](err); isPlugin && closeErr == nil && !r.NoCache {
		//nolint:staticcheck // It is the last line that the user reads.
		return nil, fmt.Errorf("%w\nThe trials so far are in %s.", err, r.Store)
	}
	return result, cmp.Or(err, closeErr)
}

// report writes the result, and warns of what the user may not expect. It is an error if there is no result.
func (r *runCall) report(result *core.Result) error {
	run := report.Run{
		Result:      result,
		Objective:   r.problem.Objective,
		Tools:       r.problem.description.Tools,
		Strategy:    r.strategy.Name,
		Seed:        r.Seed,
		Took:        time.Since(r.started),
		Preparation: r.preparation,
	}
	if err := run.Write(r.console.Out, r.JSON); err != nil {
		return err
	}
	if err := report.NoResult(result); err != nil {
		return err
	}
	for _, t := range result.Targets {
		if t.Unsteady {
			r.console.say("The winner of %s gave another objective when it ran again. If that is a time, "+
				"list its metric in the evaluator's timed: it is then measured alone, until steady.", t.Name)
		}
		if t.Unsteady && r.Workers.isSet() {
			r.console.say("If the workers lack a file that it reads, list that file in inputs.")
		}
		// With an image, the earlier figure was an estimate, of a winner that its build may have refused.
		if t.Displaced != nil && result.Image == nil {
			r.console.say("An earlier run reached %s on %s. Export gives the last run's winner; "+
				"repeat that run to have its own back.", cell.Number(t.Displaced.Objective), t.Name)
		}
	}
	return nil
}

// deliver writes the page and the export that were asked for.
func (r *runCall) deliver(ctx context.Context, result *core.Result) error {
	var (
		choices []core.Choice
		fronts  []*core.Front
	)
	for _, t := range result.Targets {
		choices = append(choices, core.Choice{Target: t.Name, Point: pointOf(t.Best)})
		fronts = append(fronts, t.Pareto)
	}
	if r.Pick != "" {
		if err := r.picker.pickAll(ctx, r.console, choices, fronts); err != nil {
			return err
		}
	} else if r.Out != "" {
		sayUnpicked(r.console, r.problem.Objective)
	}
	if r.HTML != "" {
		subject := newSubject(r.problem, filepath.Base(r.Title), choices)
		subject.AddResult(result)
		if err := writePage(ctx, r.console, subject, r.HTML); err != nil {
			return err
		}
	}
	if r.after != nil {
		return r.after(r.problem, result, selection{choices, result.Shared})
	}
	if r.Out != "" {
		return exportAndBuild(ctx, r.console, r.problem, selection{choices, result.Shared}, r.Out)
	}
	if slices.ContainsFunc(result.Targets, func(t core.TargetResult) bool { return t.Exported }) {
		r.console.say("To export these: %s", shellescape.QuoteCommand(r.ExportCommand))
	}
	return nil
}

// label is what the store keeps for the run's report.
func (r *runCall) label() search.Label {
	label := search.Label{Problem: r.Title, Strategy: r.strategy.Name, HowToUse: r.howToUse}
	if r.howToUse != "" {
		return label
	}
	label.Command = shellescape.QuoteCommand(r.ExportCommand)
	label.HowToUse = "This command writes a file with the winners of the problem's last run."
	if definition, _ := evaluators.Lookup(r.problem.Use); definition.Export != "" {
		label.HowToUse += " Beside it, it writes " + definition.Export + "."
	}
	return label
}

// pointOf returns nil, which stands for the baseline, where there is no score.
func pointOf(score *core.Score) *core.Point {
	if score == nil {
		return nil
	}
	return score.Point
}
