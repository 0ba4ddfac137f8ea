package llvm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/arm"
	"github.com/attune/attune/internal/difference"
	"github.com/attune/attune/internal/paths"
	"github.com/attune/attune/internal/trace"
)

const (
	maxOutput = 32 << 20
	// A candidate is taken to hang after hangFactor times the baseline's time,
	// and hangSlack more for a busy machine.
	hangFactor = 20
	hangSlack  = 5 * time.Second
)

// A behaviour is what one run of the check did.
type behaviour struct {
	Stdout []byte
	Status string

	stderr string
	code   int
	took   time.Duration
}

// An expectation is what every candidate must do.
type expectation struct {
	Behaviour   behaviour
	Limit       time.Duration
	Fingerprint core.Hash
	// Simulated, if set, stands in for Behaviour and Limit.
	Simulated *arm.Check

	// program is the baseline, which first ran at began.
	program []byte
	began   time.Time
}

// expect runs the baseline twice, to be sure that there is one right answer.
func (e *evaluator) expect(ctx context.Context, p *program, log hclog.Logger) (*expectation, error) {
	program, err := e.link(ctx, p, nil)
	if err != nil {
		return nil, wrong("check", "needs a whole program, but the sources do not link (libraries go in ldflags): %v", err)
	} else if p.simulated() {
		return e.expectSimulated(ctx, p.Settings, program)
	}
	var runs [2]behaviour
	for i := range runs {
		if runs[i], err = e.run(ctx, p, program, e.setup.Timeout, maxOutput); err != nil {
			return nil, wrong("check", "fails on the baseline: %v", err)
		}
	}
	first := runs[0]
	switch difference := first.differsFrom(runs[1]); {
	case len(first.Stdout) > maxOutput:
		return nil, wrong("check", "prints more than the limit of %d MiB; have it print a checksum", maxOutput>>20)
	case first.code < 0:
		return nil, wrong("check", "dies on the baseline (%s)\n%s", first.Status, first.stderr)
	case difference != "":
		return nil, unsteady(difference)
	case first.code != 0 && len(first.Stdout) == 0 && first.stderr != "":
		return nil, wrong("check", "only complains on the baseline (%s), so it would pass any candidate:\n%s", first.Status, first.stderr)
	case first.code != 0:
		log.Warn("the check fails on the baseline; candidates need only fail in the same way", "status", first.Status, "stderr", first.stderr)
	}
	fingerprint, err := e.checkFingerprint(p.Settings, program, first)
	return &expectation{first, min(e.setup.Timeout, hangFactor*first.took+hangSlack), fingerprint, nil, program, time.Now()}, err
}

func unsteady(difference string) error {
	return wrong("check", "differs between two runs of the baseline, so it cannot judge a candidate: %s. Have the program print times and addresses to standard error, and fix its seed", difference)
}

// expectAgain runs the baseline in a later second, in case it reads the clock.
func (e *evaluator) expectAgain(ctx context.Context, p *program) error {
	if p.Check == nil || p.simulated() {
		return nil
	}
	// The clock that time() reads lags by up to a tick.
	time.Sleep(time.Until(p.Check.began.Truncate(time.Second).Add(time.Second + 20*time.Millisecond)))
	_, err := e.check(ctx, p, p.Check.program)
	if failure, ok := errors.AsType[*core.Failure](err); ok {
		return unsteady(failure.Message)
	}
	return err
}

// checkFingerprint covers the linked program, with its libraries' part in it,
// and every file that the check is known to read.
func (e *evaluator) checkFingerprint(s *settings, program []byte, b behaviour) (core.Hash, error) {
	texts := [][]byte{fmt.Appendf(nil, "%q %q %q", s.Check, s.LDFlags, b.Status), b.Stdout, program}
	for _, path := range slices.Concat([]string{s.Stdin}, s.Check, s.Inputs) {
		path = paths.Within(e.setup.Dir, path)
		if !paths.IsFile(path) {
			continue
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return core.Hash{}, err
		}
		hash := core.HashOf(content)
		texts = append(texts, hash[:])
	}
	return core.HashOf(texts...), nil
}

// check compares what a program does with what the baseline did.
func (e *evaluator) check(ctx context.Context, p *program, content []byte) (core.Metrics, error) {
	if p.simulated() {
		outcome, err := p.Check.Simulated.Run(ctx, content)
		if err != nil {
			return nil, err
		}
		return outcome.Metrics, nil
	}
	want := p.Check.Behaviour
	got, err := e.run(ctx, p, content, p.Check.Limit, len(want.Stdout)+4096)
	if err != nil {
		return nil, err
	}
	if difference := got.differsFrom(want); difference != "" {
		return nil, &core.Failure{Cause: core.CauseOutput, Message: difference, Output: got.stderr}
	}
	return core.Metrics{seconds: got.took.Seconds()}, nil
}

// run stops the check once it has printed more than limit bytes. Every run gets a new
// copy of its program at one path, so that neither its name nor the pages that hold
// it can favour one program over another.
func (e *evaluator) run(ctx context.Context, p *program, content []byte, timeout time.Duration, limit int) (behaviour, error) {
	program, command := e.programPath(), slices.Clone(p.Settings.Check)
	if err := cmp.Or(os.RemoveAll(program), os.WriteFile(program, content, 0o777)); err != nil {
		return behaviour{}, err
	}
	for i, word := range command {
		command[i] = strings.ReplaceAll(word, programWord, program)
	}
	timed, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	stdout, stderr := &capped{limit: limit, full: cancel}, &capped{limit: 2000, full: func() {}}
	cmd := exec.CommandContext(timed, command[0], command[1:]...)
	// A child that outlives the check would hold its output open.
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = e.setup.Dir, stdout, stderr, time.Second
	if p.Settings.Stdin != "" {
		stdin, err := os.Open(paths.Within(e.setup.Dir, p.Settings.Stdin))
		if err != nil {
			return behaviour{}, err
		}
		defer stdin.Close()
		cmd.Stdin = stdin
	}
	start := time.Now()
	err := trace.Run(ctx, cmd)
	took := time.Since(start)
	switch {
	case errors.Is(timed.Err(), context.DeadlineExceeded):
		return behaviour{}, &core.Failure{Cause: core.CauseTimeout, Message: "the check did not end in time"}
	case cmd.ProcessState == nil:
		return behaviour{}, err
	}
	// Every worker's program has another path, and programs print their own.
	unnamed := func(output []byte) []byte {
		output = bytes.ReplaceAll(output, []byte(program), []byte(programWord))
		return bytes.ReplaceAll(output, []byte(filepath.Base(program)), []byte(programWord))
	}
	return behaviour{
		Stdout: unnamed(stdout.kept), Status: cmd.ProcessState.String(),
		stderr: string(unnamed(stderr.kept)), code: cmd.ProcessState.ExitCode(), took: took,
	}, nil
}

// differsFrom describes the first difference, or returns "".
func (b behaviour) differsFrom(want behaviour) string {
	if first := difference.First(b.Stdout, want.Stdout); first != "" {
		return first
	}
	if b.Status != want.Status {
		return fmt.Sprintf("it ended with %s where %s was expected", b.Status, want.Status)
	}
	return ""
}

// capped keeps what is written to it until that passes a limit.
type capped struct {
	kept  []byte
	limit int
	full  func()
}

func (c *capped) Write(p []byte) (int, error) {
	c.kept = append(c.kept, p[:min(len(p), c.limit+1-len(c.kept))]...)
	if len(c.kept) > c.limit {
		c.full()
	}
	return len(p), nil
}
