package report

import (
	"fmt"
	"io"
	"math"
	"strings"
	"sync"
	"time"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/cache"
	"github.com/attune/attune/core/timing"
	"github.com/attune/attune/internal/report/cell"
)

// Progress shows a run or a comparison as it goes.
type Progress struct {
	start time.Time
	line  *statusLine

	mu     sync.Mutex
	counts cache.Counts
	// latest holds the last event of each target, and trials counts those of all targets and runs.
	latest map[string]core.Event
	trials int
}

// ShowRun begins to show a run. suffix gives the end of each line.
func ShowRun(out io.Writer, config core.Config, suffix func() string) *Progress {
	return showProgress(out, func(p *Progress) string { return p.describeRun(config) + suffix() })
}

// ShowComparison begins to show a comparison of up to so many trials, or 0 if that is not known.
func ShowComparison(out io.Writer, problem string, trials int, suffix func() string) *Progress {
	return showProgress(out, func(p *Progress) string { return p.describeComparison(problem, trials) + suffix() })
}

// showProgress calls describe with the lock held.
func showProgress(out io.Writer, describe func(*Progress) string) *Progress {
	p := &Progress{start: time.Now(), latest: map[string]core.Event{}}
	p.line = startStatusLine(out, func() string {
		p.mu.Lock()
		defer p.mu.Unlock()
		if timing.IsKeptWaiting() {
			return "waiting for another attune to time its trials | " + describe(p)
		}
		return describe(p)
	})
	return p
}

// Observe is for [search.Config.Observe].
func (p *Progress) Observe(event core.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if event.Trial != nil {
		p.trials++
	}
	event.Trial = nil // It need not be kept in memory.
	p.counts = event.Counts
	p.latest[event.Target] = event
}

// Stop wipes the line.
func (p *Progress) Stop() { p.line.stop() }

func (p *Progress) describeComparison(problem string, maxTrials int) string {
	if p.trials > maxTrials {
		return fmt.Sprintf("%s | %d trials | cache saved %d%%", problem, p.trials, percentSaved(p.counts))
	}
	left := describeTimeLeft(timeForTrials(maxTrials-p.trials, p.trials, time.Since(p.start)))
	const format = "%s | %d of up to %d trials | cache saved %d%% | %s"
	return fmt.Sprintf(format, problem, p.trials, maxTrials, percentSaved(p.counts), left)
}

func (p *Progress) describeRun(config core.Config) string {
	var (
		trials         int
		best, baseline float64
	)
	status := "checking the winners"
	for _, event := range p.latest {
		trials += event.Trials
		best += event.Best
		baseline += event.Baseline
	}
	if p.isSearching() {
		status = describeTimeLeft(p.timeLeft(config, trials))
	}
	standing := strings.TrimSpace(fmt.Sprintf("best %s %s", cell.Number(best), cell.Change(baseline, best)))
	if config.Description.HasImage {
		// The targets of an image overlap, so only their gains add up.
		standing = "gained about " + cell.Number(math.Abs(baseline-best))
	}
	return strings.Join([]string{
		standing,
		fmt.Sprintf("%d trials", trials),
		fmt.Sprintf("%.0f/s", float64(trials)/time.Since(p.start).Seconds()),
		fmt.Sprintf("cache saved %d%%", percentSaved(p.counts)),
		status,
	}, " | ")
}

func (p *Progress) isSearching() bool {
	for _, event := range p.latest {
		if event.Stop == "" {
			return true
		}
	}
	return false
}

// unknownTime is longer than any estimate.
const unknownTime = time.Duration(math.MaxInt64)

// timeLeft is that until the first of the run's limits is met.
func (p *Progress) timeLeft(config core.Config, trials int) time.Duration {
	spent := time.Since(p.start)
	left := unknownTime
	if config.Budget > 0 {
		toGo := 0
		for _, event := range p.latest {
			if event.Stop == "" {
				toGo += config.Budget - event.Trials
			}
		}
		left = timeForTrials(toGo, trials, spent)
	}
	if config.TotalBudget > 0 {
		left = min(left, timeForTrials(config.TotalBudget-trials, trials, spent))
	}
	if config.Time > 0 {
		left = min(left, max(0, config.Time-time.Since(config.Started)))
	}
	return left
}

// timeForTrials estimates it from the pace so far.
func timeForTrials(toGo, done int, spent time.Duration) time.Duration {
	if done == 0 {
		return unknownTime
	}
	return time.Duration(min(float64(spent)*float64(toGo)/float64(done), float64(unknownTime/2)))
}

func describeTimeLeft(left time.Duration) string {
	if left == unknownTime {
		return "starting"
	}
	return left.Round(time.Second).String() + " left"
}
