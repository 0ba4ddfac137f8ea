package history

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"maps"
	"math"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/store"
	"github.com/attune/attune/internal/report/cell"
	"github.com/attune/attune/internal/report/chart"
)

//go:embed page.html
var pageText string

// maxDots is about the most trials that a chart shows beside its line.
const maxDots = 600

type page struct {
	store.Run
	Targets []*target
	// Answers counts the trials by what answered them.
	Answers map[string]int
	// Saved is the time that evaluators once took for the trials that came whole from the cache.
	Saved time.Duration
	// Failures are by cause, the commonest first.
	Failures []*failures
}

type failures struct {
	Count   int
	Example store.Trial
}

type target struct {
	Name string
	// Baseline and Winner are NaN if there is none.
	Baseline, Winner float64
	// costs has each trial's, and NaN for a failure; sorted has those of the others.
	costs, sorted []float64
	objective     core.Objective
	tallies
}

// WriteHTML writes a page that needs no other file, no network and no script.
func WriteHTML(out io.Writer, from *store.Store, run store.Run) error {
	p := &page{Run: run, Answers: map[string]int{}}
	if err := p.read(from); err != nil {
		return err
	}
	t, err := chart.Page(pageText, template.FuncMap{
		"number": cell.Number, "change": cell.Change,
		"percent": func(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) },
		"round":   func(d time.Duration) time.Duration { return d.Round(10 * time.Millisecond) },
	})
	if err != nil {
		return err
	}
	// The template would drop a comment.
	_, err = io.WriteString(out, "<!doctype html><!-- Written by attune. -->")
	return cmp.Or(err, t.Execute(out, p))
}

// read goes through the trials twice, for a trial's rank is known only after the last.
func (p *page) read(from *store.Store) error {
	targets, failed := map[string]*target{}, map[core.Cause]*failures{}
	err := from.Trials(p.ID, func(t store.Trial) error {
		if targets[t.Target] == nil {
			targets[t.Target] = p.newTarget(t.Target)
		}
		targets[t.Target].costs = append(targets[t.Target].costs, p.Objective.Value(t.Objective))
		if p.Answers[t.Answer]++; t.Answer == "attempted" {
			p.Saved += t.Took
		}
		if t.Failure != nil {
			failed[t.Failure.Cause] = cmp.Or(failed[t.Failure.Cause], &failures{Example: t})
			failed[t.Failure.Cause].Count++
		}
		return nil
	})
	p.Targets = slices.SortedFunc(maps.Values(targets), func(a, b *target) int { return cmp.Compare(a.Name, b.Name) })
	p.Failures = slices.SortedFunc(maps.Values(failed), func(a, b *failures) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Example.Failure.Cause, b.Example.Failure.Cause))
	})
	for _, t := range p.Targets {
		t.sorted = slices.DeleteFunc(slices.Sorted(slices.Values(t.costs)), math.IsNaN)
	}
	return cmp.Or(err, from.Trials(p.ID, func(trial store.Trial) error {
		// A run that is under way may have added more.
		if t := targets[trial.Target]; t != nil && trial.Failure == nil && int(t.all.n) < len(t.sorted) {
			t.add(trial, t.rank(p.Objective.Value(trial.Objective)))
		}
		return nil
	}))
}

func (p *page) newTarget(name string) *target {
	t := &target{Name: name, Baseline: math.NaN(), Winner: math.NaN(), objective: p.Objective}
	if baseline, ok := p.Baselines[name]; ok {
		t.Baseline = baseline
	}
	for _, result := range cmp.Or(p.Result, &core.Result{}).Targets {
		if result.Name == name && result.Best != nil {
			if t.Winner = result.Best.Objective; result.Baseline != nil {
				t.Baseline = result.Baseline.Objective
			}
		}
	}
	return t
}

// rank gives equal costs the middle of their places.
func (t *target) rank(cost float64) float64 {
	end := sort.Search(len(t.sorted), func(i int) bool { return t.sorted[i] > cost })
	return float64(sort.SearchFloat64s(t.sorted, cost)+end) / 2 / float64(len(t.sorted))
}

type answer struct {
	Name, Saves string
	Count       int
	Share       float64
}

// Cache counts proposals or, if the run has not ended, trials.
func (p *page) Cache() []answer {
	counts := p.Answers
	if p.Result != nil {
		c := p.Result.Counts
		counts = map[string]int{"attempted": c.Attempted, "active": c.Active, "identical": c.Identical, "equivalent": c.Equivalent, "inferred": c.Inferred, "measured": c.Measured}
	}
	answers := []answer{
		{Name: "attempted", Saves: "the same point: no build, no run"}, {Name: "active", Saves: "the same active phases: no run, and often no build"},
		{Name: "identical", Saves: "the same code: no run"}, {Name: "equivalent", Saves: "the same code but for register names: no run"},
		{Name: "inferred", Saves: "the same control flow: no run"}, {Name: "measured", Saves: "nothing"},
	}
	total := 0
	for _, n := range counts {
		total += n
	}
	for i, a := range answers {
		answers[i].Count, answers[i].Share = counts[a.Name], float64(counts[a.Name])/float64(max(1, total))
	}
	return answers
}

func (t *target) Trials() int       { return len(t.costs) }
func (t *target) Factors() []factor { return t.factors() }

// A convergence holds the points of SVG shapes.
type convergence struct {
	chart.Frame
	Line, Dots string
	// Baseline has its height, if there is one.
	Baseline []float64
}

// Chart returns nil if no trial succeeded. The worst quarter, which would flatten the rest, may be beyond its frame.
func (t *target) Chart() *convergence {
	if len(t.sorted) == 0 {
		return nil
	}
	low, high := t.sorted[0], t.sorted[len(t.sorted)*3/4]
	if baseline := t.objective.Value(t.Baseline); !math.IsNaN(baseline) {
		low, high = min(low, baseline), max(baseline, min(high, baseline+math.Abs(baseline-low)))
	}
	pad := max((high-low)/20, 1e-3*math.Abs(low), 1e-12)
	a, b := t.objective.Value(low-pad), t.objective.Value(high+pad)
	c := &convergence{Frame: chart.Frame{XLabel: "trials", YLabel: "objective", X: chart.Scale{High: float64(len(t.costs))}, Y: chart.Scale{Low: min(a, b), High: max(a, b)}}}
	if !math.IsNaN(t.Baseline) {
		c.Baseline = []float64{c.Down(t.Baseline)}
	}
	var line, dots strings.Builder
	best := math.Inf(1)
	for i, cost := range t.costs {
		x, y := c.Across(float64(i+1)), c.Down(t.objective.Value(cost))
		if cost < best && math.IsInf(best, 1) {
			fmt.Fprintf(&line, "M%.1f %.1f", x, y)
		} else if cost < best {
			fmt.Fprintf(&line, "H%.1fV%.1f", x, y)
		}
		if !math.IsNaN(cost) {
			if best = min(best, cost); i%(1+len(t.costs)/maxDots) == 0 {
				fmt.Fprintf(&dots, "M%.0f %.0fh0", x, y)
			}
		}
	}
	c.Line, c.Dots = fmt.Sprintf("%sH%.0f", &line, c.Across(c.X.High)), dots.String()
	return c
}
