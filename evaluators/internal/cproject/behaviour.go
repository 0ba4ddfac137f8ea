package cproject

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/difference"
	"github.com/attune/attune/internal/paths"
	"github.com/attune/attune/internal/proc"
)

// outputDelay limits the wait for a child that outlives a check, and holds its output open.
const outputDelay = time.Second

// A Behaviour is what one run of a check did on this machine.
type Behaviour struct {
	Stdout []byte
	Status string

	stderr   string
	exitCode int
	took     time.Duration
}

// differenceFrom describes the first difference, or returns "".
func (b Behaviour) differenceFrom(want Behaviour) string {
	if first := difference.First(b.Stdout, want.Stdout); first != "" {
		return first
	}
	if b.Status != want.Status {
		return fmt.Sprintf("it ended with %s where %s was expected", b.Status, want.Status)
	}
	return ""
}

// execute runs the check once, and stops it if it prints more than limit bytes. Every run gets a
// new copy of its program at one path, so that neither its name nor the pages that hold it can
// favour one program over another.
func (c Check) execute(ctx context.Context, program []byte, timeout time.Duration, limit int) (Behaviour, error) {
	if err := os.RemoveAll(c.Path); err != nil {
		return Behaviour{}, err
	}
	if err := os.WriteFile(c.Path, program, 0o777); err != nil {
		return Behaviour{}, err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	stdout := &limitedBuffer{limit: limit, onFull: stop}
	stderr := &limitedBuffer{limit: shownOutput, onFull: func() {}}
	command := proc.Command{
		Dir:         c.Dir,
		Stdout:      stdout,
		Stderr:      stderr,
		OutputDelay: outputDelay,
		Timeout:     timeout,
		Traced:      true,
	}
	for _, word := range c.Command {
		command.Args = append(command.Args, strings.ReplaceAll(word, ProgramWord, c.Path))
	}
	if c.Stdin != "" {
		stdin, err := os.Open(paths.Within(c.Dir, c.Stdin))
		if err != nil {
			return Behaviour{}, err
		}
		defer stdin.Close()
		command.Stdin = stdin
	}
	result, err := command.Run(ctx)
	if result.TimedOut {
		return Behaviour{}, &core.Failure{Cause: core.CauseTimeout, Message: "the check did not end in time"}
	}
	if result.State == nil {
		return Behaviour{}, err
	}
	return Behaviour{
		Stdout:   c.withoutPath(stdout.kept),
		Status:   result.State.String(),
		stderr:   string(c.withoutPath(stderr.kept)),
		exitCode: result.State.ExitCode(),
		took:     result.Took,
	}, nil
}

// withoutPath hides the program's own path in its output, since that differs among evaluators.
func (c Check) withoutPath(output []byte) []byte {
	output = bytes.ReplaceAll(output, []byte(c.Path), []byte(ProgramWord))
	return bytes.ReplaceAll(output, []byte(filepath.Base(c.Path)), []byte(ProgramWord))
}

// A limitedBuffer keeps what is written to it until that passes a limit.
type limitedBuffer struct {
	kept   []byte
	limit  int
	onFull func()
}

func (b *limitedBuffer) Write(p []byte) (int, error) {
	room := b.limit + 1 - len(b.kept)
	b.kept = append(b.kept, p[:min(len(p), room)]...)
	if len(b.kept) > b.limit {
		b.onFull()
	}
	return len(p), nil
}
