package app

import (
	"cmp"
	"context"
	"os"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/problem"
	"github.com/attune/attune/core/store"
	"github.com/attune/attune/evaluators"
	"github.com/attune/attune/internal/host"
	"github.com/attune/attune/internal/outfile"
	"github.com/attune/attune/internal/paths"
	"github.com/attune/attune/internal/report/viewer"
	"github.com/attune/attune/strategies"
)

// ViewOptions are those of [View].
type ViewOptions struct {
	Title string
	// Start names a winners file to show. Without it, the winners are those of Store, if that exists.
	Start, Store string
	// HTML names a file to write the page to. Without it, the page is served on Port, and saves to Save.
	HTML, Save string
	Port       int
}

// View shows what each phase does to the winners: in a file, or on a page that it serves until ctx ends.
func View(ctx context.Context, console Console, p *problem.Problem, options ViewOptions) error {
	return withEvaluator(ctx, console, p, func(open *openProblem) error {
		choices, err := choicesToView(console, open, options)
		if err != nil {
			return err
		}
		subject := newSubject(open, options.Title, choices)
		if options.HTML != "" {
			return writePage(ctx, console, subject, options.HTML)
		}
		// An evaluator that has no steps is refused before the page is served.
		first := subject.Targets[0]
		if _, err := subject.Show(ctx, first.Name, first.Point); err != nil {
			return err
		}
		if err := allowEditing(&subject, console, p, options); err != nil {
			return err
		}
		return subject.Serve(ctx, options.Port, func(url string) { console.say("Open %s\nCtrl-C ends it.", url) })
	})
}

func choicesToView(console Console, p *openProblem, options ViewOptions) ([]core.Choice, error) {
	if options.Start != "" {
		return choicesInFile(console, p, options.Start)
	}
	if _, err := os.Stat(options.Store); err != nil {
		return nil, nil
	}
	var choices []core.Choice
	err := withStore(options.Store, func(s *store.Store) error {
		for _, target := range p.description.Targets {
			winner, err := s.Winner(&target, p.Objective)
			if err != nil {
				return err
			}
			choices = append(choices, core.Choice{Target: target.Name, Point: pointOf(winner)})
		}
		return nil
	})
	return choices, err
}

func choicesInFile(console Console, p *openProblem, path string) ([]core.Choice, error) {
	file, err := readStart(path, p.Problem)
	if err != nil {
		return nil, err
	}
	var choices []core.Choice
	for _, w := range file.Winners {
		if !slices.ContainsFunc(p.description.Targets, func(t core.Target) bool { return t.Name == w.Target }) {
			console.say("%s has steps for %q, which is no target of this problem.", path, w.Target)
		}
		if !w.Baseline {
			choices = append(choices, core.Choice{Target: w.Target, Point: new(w.Core())})
		}
	}
	return choices, nil
}

// allowEditing lets the page change, search from and save the steps, if the evaluator
// can begin after any steps and the problem gives it none of its own.
func allowEditing(subject *viewer.Subject, console Console, p *problem.Problem, options ViewOptions) error {
	definition, _ := evaluators.Lookup(p.Use)
	editor := definition.Editor
	if editor == nil || editor.Steps(p.Setup.Settings) != nil {
		return nil
	}
	if err := outfile.CheckReplace("--save", options.Save); err != nil {
		return err
	}
	if options.Start == "" && paths.IsFile(options.Save) {
		console.say("%s has steps from before, which a save keeps. To go on from them, give --start %[1]s.", options.Save)
	}
	file := &stepsFile{path: options.Save, known: subject.Steps(), chosen: options.Start != ""}
	subject.Save = file.save
	subject.Strategies = strategies.Names()
	subject.Search = func(
		ctx context.Context, q viewer.Query, stop <-chan struct{}, observe func(core.Event),
	) ([]string, error) {
		narrowed := *p
		narrowed.Setup.Settings = editor.StartAfter(p.Setup.Settings, q.Target, q.Steps)
		config := core.Config{Seed: 1, Budget: q.Budget, Interrupt: stop, Observe: observe}
		return bestSequence(ctx, console, &narrowed, q.Strategy, config)
	}
	return nil
}

// bestSequence tunes a problem of one target, with no store. It fills in what config lacks.
func bestSequence(
	ctx context.Context, console Console, p *problem.Problem, strategyName string, config core.Config,
) (sequence []string, err error) {
	choice, err := chooseStrategy("the strategy", strategyName, p, nil, nil)
	if err != nil {
		return nil, err
	}
	strategy, stop, err := choice.start(ctx, host.DefaultStrategyTimeout, console.logger())
	if err != nil {
		return nil, err
	}
	defer stop()
	err = withEvaluator(ctx, console, p, func(open *openProblem) error {
		config.Strategy = strategy
		config.Workers = []core.Evaluator{open.evaluator}
		config.Description = open.description
		config.Objective = p.Objective
		result, err := core.Tune(ctx, config)
		if err != nil {
			return err
		}
		target := result.Targets[0]
		sequence = cmp.Or(pointOf(target.Best), &target.Start).Sequence
		return nil
	})
	return sequence, err
}
