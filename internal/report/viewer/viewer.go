// Package viewer is the page that steps through what each phase does to a function. It
// is saved as one file, or served, and can then change the steps and search from them.
package viewer

import (
	"context"
	_ "embed"
	"fmt"
	"html/template"
	"io"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/report/cell"
	"github.com/attune/attune/internal/report/style"
)

var (
	//go:embed page.html
	page string
	//go:embed page.css
	ownStyle string
	//go:embed page.js
	script string
	//go:embed steps.js
	stepsScript string
	//go:embed draw.js
	drawing string
)

// A Subject is a problem and the points to show.
type Subject struct {
	Title   string
	Targets []Target
	Show    func(ctx context.Context, target string, p core.Point) ([]core.View, error)
	// Search, if set, lets the user change the steps. It returns the best phases to follow
	// some steps, once its budget is spent or stop yields.
	Search func(ctx context.Context, q Query, stop <-chan struct{}, observe func(core.Event)) ([]string, error)
	// Save keeps the steps of the targets, and returns what to tell the user.
	Save       func(steps map[string][]string) (message string, undo Undo, err error)
	Strategies []string
}

// An Undo puts back what a save replaced, and returns what to tell the user.
type Undo func() (message string, err error)

// A Target is one with the point that it is first shown with.
type Target struct {
	Name   string     `json:"name"`
	Point  core.Point `json:"point"`
	Phases []string   `json:"phases"`
	// Summary is the whole target's line in that of a run, if the point is the run's winner.
	Summary string `json:"summary"`
	// Size is then that of the whole target, or 0.
	Size float64 `json:"size"`
	// Views are filled in for a page that is saved.
	Views []core.View `json:"views"`
}

// A Query is what the page asks about.
type Query struct {
	Target string
	Steps  []string
	// Replaces is set if Steps are a change, to the steps that the page had before it.
	Replaces *[]string
	Strategy string
	Budget   int
}

// Steps returns those of each target.
func (s Subject) Steps() map[string][]string {
	steps := map[string][]string{}
	for _, t := range s.Targets {
		steps[t.Name] = t.Point.Sequence
	}
	return steps
}

// AddResult gives each target whose point is a run's winner the figures of that run.
func (s Subject) AddResult(result *core.Result) {
	for i, t := range result.Targets {
		if t.Best != nil && t.Best.Point != nil && t.Baseline != nil && t.Best.Point.Hash() == s.Targets[i].Point.Hash() {
			baseline, best := t.Baseline.Objective, t.Best.Objective
			s.Targets[i].Summary = fmt.Sprintf("In the run, the objective of all of %s went from the baseline's %s to %s (%s).",
				t.Name, cell.Number(baseline), cell.Number(best), cell.Change(baseline, best))
			s.Targets[i].Size = t.Best.Metrics["size"]
		}
	}
}

// Write saves the page, with every view in it.
func (s Subject) Write(ctx context.Context, out io.Writer) error {
	for i, t := range s.Targets {
		views, err := s.Show(ctx, t.Name, t.Point)
		if err != nil {
			return err
		}
		s.Targets[i].Views = views
	}
	return s.render(out, false)
}

func (s Subject) render(out io.Writer, served bool) error {
	t, err := template.New("page").Parse(page)
	if err != nil {
		return err
	}
	return t.Execute(out, map[string]any{
		"Title": s.Title, "Style": style.With(ownStyle), "Script": template.JS(drawing + stepsScript + script),
		"Data": map[string]any{
			"targets": s.Targets, "served": served, "editable": served && s.Search != nil, "strategies": s.Strategies,
		},
	})
}
