package main

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/cache"
	"github.com/attune/attune/internal/report/cell"
)

// progress shows a run as it goes: on a terminal as one line that changes, and
// elsewhere as a line now and then.
type progress struct {
	out        *os.File
	terminal   bool
	start      time.Time
	quit, done chan struct{}

	mu     sync.Mutex
	counts cache.Counts
	latest map[string]core.Event
	// trials counts those of all targets and runs.
	trials int
}

func showRun(out *os.File, config core.Config, s *spread) *progress {
	return showProgress(out, func(p *progress, spent time.Duration) string { return p.runLine(config, spent) + s.status() })
}

func showComparison(out *os.File, problem string, trials int, s *spread) *progress {
	return showProgress(out, func(p *progress, spent time.Duration) string {
		return fmt.Sprintf("%s | %d of up to %d trials | cache saved %d%% | %s", problem, p.trials, trials, saved(p.counts), left(core.Config{Budget: trials}, spent, p.trials, trials-p.trials)) + s.status()
	})
}

// showProgress calls line with the lock held.
func showProgress(out *os.File, line func(p *progress, spent time.Duration) string) *progress {
	p := &progress{
		out: out, terminal: term.IsTerminal(int(out.Fd())) && os.Getenv("TERM") != "dumb", start: time.Now(),
		quit: make(chan struct{}), done: make(chan struct{}),
		latest: map[string]core.Event{},
	}
	every := 5 * time.Second
	if p.terminal {
		every = 200 * time.Millisecond
	}
	go func() {
		defer close(p.done)
		for tick := time.Tick(every); ; {
			select {
			case <-tick:
				p.mu.Lock()
				text := line(p, time.Since(p.start))
				p.mu.Unlock()
				p.print(text)
			case <-p.quit:
				return
			}
		}
	}()
	return p
}

func (p *progress) print(line string) {
	if p.terminal {
		// A line that wraps could not be wiped.
		if width, _, err := term.GetSize(int(p.out.Fd())); err == nil && width > 0 {
			line = line[:min(len(line), width-1)]
		}
		line = "\r\x1b[K" + line
	} else {
		line += "\n"
	}
	_, _ = p.out.WriteString(line) // A run is worth more than its progress.
}

func (p *progress) stop() {
	close(p.quit)
	<-p.done
	if p.terminal {
		p.print("")
	}
}

func (p *progress) observe(event core.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if event.Trial != nil {
		p.trials, event.Trial = p.trials+1, nil
	}
	p.counts, p.latest[event.Target] = event.Counts, event
}

func (p *progress) runLine(config core.Config, spent time.Duration) string {
	var (
		trials, toGo   int
		best, baseline float64
	)
	status := "checking the winners"
	for _, event := range p.latest {
		trials, best, baseline = trials+event.Trials, best+event.Best, baseline+event.Baseline
		if event.Stop == "" {
			toGo, status = toGo+config.Budget-event.Trials, ""
		}
	}
	if rest := config.TotalBudget - trials; config.TotalBudget > 0 && (config.Budget == 0 || rest < toGo) {
		config.Budget, toGo = config.TotalBudget, rest
	}
	return strings.Join([]string{
		strings.TrimSpace(fmt.Sprintf("best %s %s", cell.Number(best), cell.Change(baseline, best))),
		fmt.Sprintf("%d trials", trials),
		fmt.Sprintf("%.0f/s", float64(trials)/spent.Seconds()),
		fmt.Sprintf("cache saved %d%%", saved(p.counts)),
		cmp.Or(status, left(config, spent, trials, toGo)),
	}, " | ")
}

func left(config core.Config, spent time.Duration, trials, toGo int) string {
	left := time.Duration(math.MaxInt64)
	if config.Budget > 0 && trials > 0 {
		left = time.Duration(min(float64(spent)*float64(toGo)/float64(trials), math.MaxInt64/2))
	}
	if config.Time > 0 {
		left = min(left, max(0, config.Time-spent))
	}
	if left == math.MaxInt64 {
		return "starting"
	}
	return left.Round(time.Second).String() + " left"
}
