package history

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/cache"
	"github.com/attune/attune/core/store"
	"github.com/attune/attune/internal/report"
	"github.com/attune/attune/internal/report/cell"
	"github.com/attune/attune/internal/report/chart"
	"github.com/attune/attune/internal/report/style"
)

var (
	//go:embed page.html
	pageText string
	//go:embed page.css
	ownStyle string
)

// So many targets, those with the largest gains, get a section. The others have only a row in a table.
const detailedTargets = 20

type page struct {
	store.Run
	report.Outcome
	Style template.CSS
	// Targets has the largest gain first.
	Targets []*target
	// Shared describes the points that they share.
	Shared []string
	// ReplacedBy is the number of the last run of the same problem, if that is a later one.
	ReplacedBy int
	// Answers counts the trials by what answered them.
	Answers map[string]int
	// Saved is the time that evaluators once took for the trials that came whole from the cache.
	Saved time.Duration
	// Functions is for an image.
	Functions *functionTable
	// Failures are by cause, the commonest first.
	Failures []*failureGroup
}

// WriteHTML writes a page that needs no other file, no network and no script.
func WriteHTML(out io.Writer, from *store.Store, run store.Run) error {
	p := &page{Run: run, Answers: map[string]int{}, Style: style.With(ownStyle)}
	if err := p.read(from); err != nil {
		return err
	}
	p.findOutcome()
	runs, err := from.Runs()
	if err != nil {
		return err
	}
	for _, other := range runs {
		if other.ID > run.ID && other.Problem == run.Problem && other.Result != nil {
			p.ReplacedBy = other.ID
		}
	}
	t, err := chart.Page(pageText, template.FuncMap{
		"number":  cell.Number,
		"change":  cell.Change,
		"briefly": report.DescribeBriefly,
		"command": shellescape.QuoteCommand,
		"isKnown": func(x float64) bool { return !math.IsNaN(x) },
		"growth":  func(before, after float64) string { return fmt.Sprintf("%+.0f", after-before) },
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

func (p *page) findOutcome() {
	if p.Result == nil {
		p.Outcome = report.Outcome{Headline: "The run has not ended", Baseline: math.NaN(), Best: math.NaN()}
		return
	}
	summary := report.Run{Result: p.Result, Objective: p.Objective, Took: p.Took}
	p.Outcome = summary.Outcome()
	p.Shared = summary.DescribeShared()
	if image := p.Result.Image; image != nil {
		p.Functions = newFunctionTable(image.Changes, image.Baseline, image.Best)
	}
	for _, t := range p.Detailed() {
		t.Text = summary.DescribeTarget(*t.result)
	}
}

// Detailed returns the targets that get a section, and Others the rest.
func (p *page) Detailed() []*target { return p.Targets[:min(len(p.Targets), detailedTargets)] }
func (p *page) Others() []*target   { return p.Targets[len(p.Detailed()):] }

// OnlyWinner returns the description of a run's one target, unless that is a file of an image or has a front.
func (p *page) OnlyWinner() string {
	if len(p.Targets) != 1 || !p.HasWinner || p.Result.Image != nil || p.Targets[0].Front != nil {
		return ""
	}
	return p.Targets[0].Text
}

// read goes through the trials twice, for a trial's rank is known only after the last.
func (p *page) read(from *store.Store) error {
	targets := map[string]*target{}
	find := func(name string) *target {
		if targets[name] == nil {
			targets[name] = newTarget(name, p.Run)
			p.Targets = append(p.Targets, targets[name])
		}
		return targets[name]
	}
	failed := failureGroups{}
	for _, result := range cmp.Or(p.Result, &core.Result{}).Targets {
		find(result.Name).setResult(&result)
		for _, group := range result.Failures {
			failed.addResult(result.Name, group)
		}
	}
	err := from.Trials(p.ID, func(t store.Trial) error {
		find(t.Target).addCost(t)
		p.Answers[t.Answer]++
		if cache.Tier(t.Answer) == cache.Attempted {
			p.Saved += t.Took
		}
		if t.Failure != nil {
			failed.addTrial(t.Target, *t.Failure)
		}
		return nil
	})
	if err != nil {
		return err
	}
	p.Failures = failed.sorted()
	p.sortTargets()
	for _, t := range p.Others() {
		delete(targets, t.Name)
	}
	return from.Trials(p.ID, func(trial store.Trial) error {
		// A run that is under way may have added more.
		if t := targets[trial.Target]; t != nil && trial.Failure == nil && int(t.all.n) < len(t.sorted) {
			t.add(trial, t.rank(p.Objective.Value(trial.Objective)))
		}
		return nil
	})
}

func (p *page) sortTargets() {
	total := 0.0
	for _, t := range p.Targets {
		t.sortCosts()
		total += t.gain()
	}
	for _, t := range p.Targets {
		if total > 0 {
			t.ShareOfGain = t.gain() / total
		}
	}
	slices.SortStableFunc(p.Targets, func(a, b *target) int { return cmp.Compare(b.gain(), a.gain()) })
}

// A cacheRow is a line of the table of what the cache saved.
type cacheRow struct {
	cache.TierInfo
	Count int
	Share float64
}

// Cache counts proposals or, if the run has not ended, trials.
func (p *page) Cache() []cacheRow {
	counts := p.Answers
	if p.Result != nil {
		counts = map[string]int{}
		for _, info := range cache.AnsweringTiers() {
			counts[string(info.Tier)] = p.Result.Counts.Of(info.Tier)
		}
	}
	total := 0
	for _, n := range counts {
		total += n
	}
	var rows []cacheRow
	for _, info := range cache.AnsweringTiers() {
		count := counts[string(info.Tier)]
		rows = append(rows, cacheRow{TierInfo: info, Count: count, Share: float64(count) / float64(max(1, total))})
	}
	return rows
}
