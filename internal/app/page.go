package app

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/dustin/go-humanize/english"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/evaluators"
	"github.com/attune/attune/internal/outfile"
	"github.com/attune/attune/internal/report/viewer"
)

// newSubject returns what the viewer is to show of a problem. A target for which
// the choices have no point is shown with its start.
func newSubject(p *openProblem, title string, choices []core.Choice) viewer.Subject {
	subject := viewer.Subject{Title: title}
	subject.Show = func(ctx context.Context, target string, point core.Point) ([]core.View, error) {
		views, err := p.evaluator.Show(ctx, core.Request{Target: target, Point: point})
		if errors.Is(err, errors.ErrUnsupported) {
			return nil, noStepsError()
		}
		return views, err
	}
	chosen := map[string]*core.Point{}
	for _, choice := range choices {
		chosen[choice.Target] = choice.Point
	}
	for _, t := range p.description.Targets {
		shown := viewer.Target{Name: t.Name}
		if point := chosen[t.Name]; point != nil {
			shown.Point = *point
		} else if len(t.Space.Starts) > 0 {
			shown.Point = t.Space.Starts[0]
		}
		for _, phase := range t.Space.Phases {
			shown.Phases = append(shown.Phases, phase.Name)
		}
		subject.Targets = append(subject.Targets, shown)
	}
	return subject
}

func noStepsError() error {
	others := evaluators.NamesWhere(func(d evaluators.Definition) bool { return d.ShowsSteps })
	return usage.Errorf("this problem's evaluator has no steps to show; those of %s have. "+
		"For a page of any run, use 'attune report' after it", english.WordSeries(others, "and"))
}

// checkPage refuses, before a search, a page that could not be written after it.
func checkPage(ctx context.Context, p *openProblem, path string) error {
	if err := outfile.CheckReplace("--html", path); err != nil {
		return err
	}
	first := newSubject(p, "", nil).Targets[0]
	// A whole sequence could take much of the run's time.
	_, err := p.evaluator.Show(ctx, core.Request{Target: first.Name, Point: core.Point{Params: first.Point.Params}})
	if errors.Is(err, errors.ErrUnsupported) {
		return noStepsError()
	}
	return nil // The search itself explains a start that fails.
}

func writePage(ctx context.Context, console Console, subject viewer.Subject, path string) error {
	if err := outfile.CheckReplace("--html", path); err != nil {
		return err
	}
	var page bytes.Buffer
	if err := subject.Write(ctx, &page); err != nil {
		return err
	}
	if err := writeWithFolder(path, page.Bytes()); err != nil {
		return err
	}
	console.say("The page of each phase's work is %s.", path)
	return nil
}

// writeWithFolder makes the file's folder too.
func writeWithFolder(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o666)
}
