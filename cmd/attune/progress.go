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
)

// progress shows a run as it goes: on a terminal as one line that changes, and
// elsewhere as a line now and then.
type progress struct {
	out        *os.File
	terminal   bool
	config     core.Config
	start      time.Time
	quit, done chan struct{}

	mu     sync.Mutex
	counts core.Counts
	latest map[string]core.Event
}

func showProgress(out *os.File, config core.Config) *progress {
	p := &progress{
		out: out, terminal: term.IsTerminal(int(out.Fd())) && os.Getenv("TERM") != "dumb", config: config, start: time.Now(),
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
				p.print(p.line(time.Since(p.start)))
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
	event.Trial = nil
	p.counts, p.latest[event.Target] = event.Counts, event
}

func (p *progress) line(spent time.Duration) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	var (
		trials, toGo   int
		best, baseline float64
	)
	status := "checking the winners"
	for _, event := range p.latest {
		trials, best, baseline = trials+event.Trials, best+event.Best, baseline+event.Baseline
		if event.Stop == "" {
			toGo, status = toGo+p.config.Budget-event.Trials, ""
		}
	}
	return strings.Join([]string{
		strings.TrimSpace(fmt.Sprintf("best %s %s", number(best), change(baseline, best))),
		fmt.Sprintf("%d trials", trials),
		fmt.Sprintf("%.0f/s", float64(trials)/spent.Seconds()),
		fmt.Sprintf("cache saved %d%%", saved(p.counts)),
		cmp.Or(status, p.left(spent, trials, toGo)),
	}, " | ")
}

func (p *progress) left(spent time.Duration, trials, toGo int) string {
	left := time.Duration(math.MaxInt64)
	if p.config.Budget > 0 && trials > 0 {
		left = time.Duration(min(float64(spent)*float64(toGo)/float64(trials), math.MaxInt64/2))
	}
	if p.config.Time > 0 {
		left = min(left, max(0, p.config.Time-spent))
	}
	if left == math.MaxInt64 {
		return "starting"
	}
	return left.Round(time.Second).String() + " left"
}
