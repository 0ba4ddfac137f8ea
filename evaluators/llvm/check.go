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
	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
	"github.com/attune/attune/internal/paths"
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
}

// expect runs the baseline twice, to be sure that there is one right answer.
func (e *evaluator) expect(ctx context.Context, log hclog.Logger) (*expectation, error) {
	program, err := e.link(ctx, nil)
	if err != nil {
		return nil, wrong("check", "needs a whole program, but the sources do not link (libraries go in ldflags): %v", err)
	}
	var runs [2]behaviour
	for i := range runs {
		if runs[i], err = e.run(ctx, program, e.setup.Timeout, maxOutput); err != nil {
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
		return nil, wrong("check", "differs between two runs of the baseline, so it cannot judge a candidate: %s", difference)
	case first.code != 0 && len(first.Stdout) == 0 && first.stderr != "":
		return nil, wrong("check", "only complains on the baseline (%s), so it would pass any candidate:\n%s", first.Status, first.stderr)
	case first.code != 0:
		log.Warn("the check fails on the baseline; candidates need only fail in the same way", "status", first.Status, "stderr", first.stderr)
	}
	fingerprint, err := e.checkFingerprint(program, first)
	return &expectation{first, min(e.setup.Timeout, hangFactor*first.took+hangSlack), fingerprint}, err
}

// checkFingerprint covers the linked program, with its libraries' part in it,
// and every file that the check is known to read.
func (e *evaluator) checkFingerprint(program string, b behaviour) (core.Hash, error) {
	s := e.Settings
	texts := [][]byte{fmt.Appendf(nil, "%q %q %q", s.Check, s.LDFlags, b.Status), b.Stdout}
	for _, path := range slices.Concat([]string{program, s.Stdin}, s.Check, s.Inputs) {
		path = paths.Within(e.setup.Dir, path)
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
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

// check links the objects with the baselines of the other sources, and compares
// what the program does with what the baseline did.
func (e *evaluator) check(ctx context.Context, objects map[*source]string) error {
	program, err := e.link(ctx, objects)
	if failed, ok := errors.AsType[*toolchain.Error](err); ok {
		return &core.Failure{Cause: core.CauseBuild, Message: "the program does not link", Output: ending(failed.Stderr)}
	}
	want := e.Check.Behaviour
	got, err := e.run(ctx, program, e.Check.Limit, len(want.Stdout)+4096)
	if err != nil {
		return err
	}
	if difference := got.differsFrom(want); difference != "" {
		return &core.Failure{Cause: core.CauseOutput, Message: difference, Output: got.stderr}
	}
	return nil
}

func (e *evaluator) link(ctx context.Context, objects map[*source]string) (program string, err error) {
	var words []string
	for _, s := range e.Sources {
		words = append(words, cmp.Or(objects[s], s.Object))
	}
	words = slices.Concat(words, e.Settings.CFlags, e.Settings.LDFlags)
	if strings.Contains(e.Machine.Triple, "linux") && !slices.Contains(words, "-nostdlib") {
		words = append(words, "-Wl,--as-needed", "-lm")
	}
	program = e.scratch(fmt.Sprintf("program-%d", os.Getpid()))
	return program, e.clang(ctx, words, "-Qunused-arguments", "-o", program)
}

// run stops the check once it has printed more than limit bytes.
func (e *evaluator) run(ctx context.Context, program string, timeout time.Duration, limit int) (behaviour, error) {
	command := slices.Clone(e.Settings.Check)
	for i, word := range command {
		command[i] = strings.ReplaceAll(word, programWord, program)
	}
	timed, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	stdout, stderr := &capped{limit: limit, full: cancel}, &capped{limit: 2000, full: func() {}}
	cmd := exec.CommandContext(timed, command[0], command[1:]...)
	// A child that outlives the check would hold its output open.
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = e.setup.Dir, stdout, stderr, time.Second
	if e.Settings.Stdin != "" {
		stdin, err := os.Open(paths.Within(e.setup.Dir, e.Settings.Stdin))
		if err != nil {
			return behaviour{}, err
		}
		defer stdin.Close()
		cmd.Stdin = stdin
	}
	start := time.Now()
	err := cmd.Run()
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
		stderr: string(unnamed(stderr.kept)), code: cmd.ProcessState.ExitCode(), took: time.Since(start),
	}, nil
}

// differsFrom describes the first difference, or returns "".
func (b behaviour) differsFrom(want behaviour) string {
	if !bytes.Equal(b.Stdout, want.Stdout) {
		same := 0
		for same < min(len(b.Stdout), len(want.Stdout)) && b.Stdout[same] == want.Stdout[same] {
			same++
		}
		start := max(bytes.LastIndexByte(b.Stdout[:same], '\n')+1, same-40)
		line := func(output []byte) []byte {
			line, _, _ := bytes.Cut(output[start:], []byte("\n"))
			return line
		}
		return fmt.Sprintf("line %d of the output has %.80q where %.80q was expected", 1+bytes.Count(b.Stdout[:same], []byte("\n")), line(b.Stdout), line(want.Stdout))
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
