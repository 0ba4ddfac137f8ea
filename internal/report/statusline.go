package report

import (
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"
)

// How often a status line is printed: over the last on a terminal, and elsewhere below it.
const (
	terminalInterval = 200 * time.Millisecond
	logInterval      = 5 * time.Second
)

// A statusLine prints a text again and again, from a goroutine of its own, until it is stopped.
type statusLine struct {
	out io.Writer
	// terminal is out, if that is one which can wipe a line.
	terminal   *os.File
	quit, done chan struct{}
}

func startStatusLine(out io.Writer, text func() string) *statusLine {
	s := &statusLine{out: out, quit: make(chan struct{}), done: make(chan struct{})}
	interval := logInterval
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		s.terminal = file
		interval = terminalInterval
	}
	go func() {
		defer close(s.done)
		tick := time.Tick(interval)
		for {
			select {
			case <-tick:
				s.print(text())
			case <-s.quit:
				return
			}
		}
	}()
	return s
}

// print ignores errors, for a run is worth more than its progress.
func (s *statusLine) print(line string) {
	if s.terminal == nil {
		fmt.Fprintln(s.out, line)
		return
	}
	// A line that wraps could not be wiped.
	if width, _, err := term.GetSize(int(s.terminal.Fd())); err == nil && width > 0 {
		line = line[:min(len(line), width-1)]
	}
	fmt.Fprint(s.out, "\r\x1b[K"+line)
}

func (s *statusLine) stop() {
	close(s.quit)
	<-s.done
	if s.terminal != nil {
		s.print("")
	}
}
