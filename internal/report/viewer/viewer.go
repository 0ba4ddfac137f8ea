// Package viewer is the page that steps through what each phase does to a function. It
// is saved as one file, or served, and can then change the steps and search from them.
package viewer

import (
	"context"
	_ "embed"
	"html/template"
	"io"

	"github.com/attune/attune/core"
)

var (
	//go:embed page.html
	page string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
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
	Save       func(steps map[string][]string) (message string, err error)
	Strategies []string
}

// A Target is one with the point that it is first shown with.
type Target struct {
	Name   string     `json:"name"`
	Point  core.Point `json:"point"`
	Phases []string   `json:"phases"`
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
		"Title": s.Title, "Style": template.CSS(style), "Script": template.JS(drawing + script),
		"Data": map[string]any{"targets": s.Targets, "editable": served && s.Search != nil, "strategies": s.Strategies},
	})
}
