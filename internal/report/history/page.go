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
	"time"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/cache"
	"github.com/attune/attune/core/store"
	"github.com/attune/attune/internal/report"
	"github.com/attune/attune/internal/report/cell"
	"github.com/attune/attune/internal/report/chart"
)

//go:embed page.html
var pageText string

type page struct {
	store.Run
	Targets []*target
	// Answers counts the trials by what answered them.
	Answers map[string]int
	// Saved is the time that evaluators once took for the trials that came whole from the cache.
	Saved time.Duration
	// Failures are by cause, the commonest first.
	Failures []*failureGroup
}

type failureGroup struct {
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
	// Front is set for a run with several objectives that has ended. objectives has those of each successful trial.
	Front      *core.Front
	objectives [][]float64
	rankStats
}

// WriteHTML writes a page that needs no other file, no network and no script.
func WriteHTML(out io.Writer, from *store.Store, run store.Run) error {
	p := &page{Run: run, Answers: map[string]int{}}
	if err := p.read(from); err != nil {
		return err
	}
	t, err := chart.Page(pageText, template.FuncMap{
		"number":  cell.Number,
		"change":  cell.Change,
		"briefly": report.DescribeBriefly,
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
	targets := map[string]*target{}
	failed := map[core.Cause]*failureGroup{}
	err := from.Trials(p.ID, func(t store.Trial) error {
		if targets[t.Target] == nil {
			targets[t.Target] = p.newTarget(t.Target)
		}
		targets[t.Target].costs = append(targets[t.Target].costs, p.Objective.Value(t.Objective))
		if t.Objectives != nil {
			targets[t.Target].objectives = append(targets[t.Target].objectives, t.Objectives)
		}
		p.Answers[t.Answer]++
		if cache.Tier(t.Answer) == cache.Attempted {
			p.Saved += t.Took
		}
		if t.Failure != nil {
			failed[t.Failure.Cause] = cmp.Or(failed[t.Failure.Cause], &failureGroup{Example: t})
			failed[t.Failure.Cause].Count++
		}
		return nil
	})
	p.Targets = slices.SortedFunc(maps.Values(targets), func(a, b *target) int { return cmp.Compare(a.Name, b.Name) })
	p.Failures = slices.SortedFunc(maps.Values(failed), func(a, b *failureGroup) int {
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
			t.Winner = result.Best.Objective
			t.Front = result.Pareto
			if result.Baseline != nil {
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

func (t *target) Trials() int { return len(t.costs) }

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
