package cproject

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/arm"
	"github.com/attune/attune/evaluators/internal/setting"
	"github.com/attune/attune/internal/paths"
)

const (
	// ProgramWord stands for the linked program in a check's command.
	ProgramWord = "{program}"

	maxOutput = 32 << 20
	// outputSlack is how much more than the baseline a candidate may print before it is stopped.
	outputSlack = 4096
	// A candidate is taken to hang after hangFactor times the baseline's time,
	// and hangSlack more for a busy machine.
	hangFactor = 20
	hangSlack  = 5 * time.Second
)

// A Check is the way to run a linked program, and to compare what it does with the baseline.
type Check struct {
	// Dir is where the command runs, and what Stdin and Inputs are relative to.
	Dir string
	// Command has [ProgramWord] for the program.
	Command []string
	Stdin   string
	Inputs  []string
	// LDFlags are those with which the programs were linked. They go into the fingerprint.
	LDFlags []string
	// Path is where the program is put for a run on this machine.
	Path string
	// Timeout limits one run of the baseline.
	Timeout time.Duration
	// Simulated says that the program runs on the ARM simulator, with the cycle model Model.
	Simulated bool
	Model     string
}

// An Expectation is what every candidate must do. It can be passed to other processes as JSON.
type Expectation struct {
	Behaviour Behaviour
	// Limit is the time after which a candidate has hung.
	Limit time.Duration
	// Fingerprint covers the baseline, and every file that the check is known to read.
	Fingerprint core.Hash
	// Simulated, if set, stands in for Behaviour and Limit.
	Simulated *arm.Check

	// baseline is the program, which first ran at ranAt.
	baseline []byte
	ranAt    time.Time
}

// Expect learns what candidates must do from the baseline's program. On this machine it runs
// that twice, to be sure that there is one right answer.
func (c Check) Expect(ctx context.Context, baseline []byte, log hclog.Logger) (*Expectation, error) {
	if c.Simulated {
		return c.expectSimulated(ctx, baseline)
	}
	var runs [2]Behaviour
	for i := range runs {
		run, err := c.execute(ctx, baseline, c.Timeout, maxOutput)
		if err != nil {
			return nil, setting.Errorf("check", "fails on the baseline: %v", err)
		}
		runs[i] = run
	}
	first := runs[0]
	if err := checkBaseline(first, runs[1]); err != nil {
		return nil, err
	}
	if first.exitCode != 0 {
		log.Warn("the check fails on the baseline; candidates need only fail in the same way",
			"status", first.Status, "stderr", first.stderr)
	}
	fingerprint, err := c.fingerprint(baseline, first)
	return &Expectation{
		Behaviour:   first,
		Limit:       min(c.Timeout, hangFactor*first.took+hangSlack),
		Fingerprint: fingerprint,
		baseline:    baseline,
		ranAt:       time.Now(),
	}, err
}

// checkBaseline refuses a check whose two runs of the baseline show that it cannot judge a candidate.
func checkBaseline(first, second Behaviour) error {
	difference := first.differenceFrom(second)
	switch {
	case len(first.Stdout) > maxOutput:
		return setting.Errorf("check", "prints more than the limit of %d MiB; have it print a checksum", maxOutput>>20)
	case first.exitCode < 0:
		return setting.Errorf("check", "dies on the baseline (%s)\n%s", first.Status, first.stderr)
	case difference != "":
		return notRepeatable(difference)
	case first.exitCode != 0 && len(first.Stdout) == 0 && first.stderr != "":
		return setting.Errorf("check", "only complains on the baseline (%s), so it would pass any candidate:\n%s",
			first.Status, first.stderr)
	}
	return nil
}

func notRepeatable(difference string) error {
	return setting.Errorf("check", "differs between two runs of the baseline, so it cannot judge a candidate: %s. "+
		"Have the program print times and addresses to standard error, and fix its seed", difference)
}

func (c Check) expectSimulated(ctx context.Context, baseline []byte) (*Expectation, error) {
	simulated, err := arm.NewCheck(c.Dir, c.Model, c.Command[1:], c.Stdin, c.Inputs)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	if err := simulated.Expect(ctx, baseline); err != nil {
		return nil, setting.Errorf("check", "fails on the baseline: %v", err)
	}
	fingerprint := simulated.Fingerprint()
	return &Expectation{Simulated: simulated, Fingerprint: core.HashOf(baseline, fingerprint[:])}, nil
}

// Confirm runs the baseline once more in a later second, in case it reads the clock. It may have to
// wait for that, so call it last, in the process that called [Check.Expect].
func (c Check) Confirm(ctx context.Context, want *Expectation) error {
	if c.Simulated {
		return nil
	}
	// The clock that time() reads lags by up to a tick.
	const tick = 20 * time.Millisecond
	time.Sleep(time.Until(want.ranAt.Truncate(time.Second).Add(time.Second + tick)))
	_, err := c.Run(ctx, want.baseline, want)
	if failure, ok := errors.AsType[*core.Failure](err); ok {
		return notRepeatable(failure.Message)
	}
	return err
}

func (c Check) fingerprint(baseline []byte, b Behaviour) (core.Hash, error) {
	texts := [][]byte{fmt.Appendf(nil, "%q %q %q", c.Command, c.LDFlags, b.Status), b.Stdout, baseline}
	for _, name := range slices.Concat([]string{c.Stdin}, c.Command, c.Inputs) {
		path := paths.Within(c.Dir, name)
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

// Run runs a candidate, and returns the metric seconds or else [arm.Metrics]. If it does not
// do what the baseline did, the error is a [*core.Failure].
func (c Check) Run(ctx context.Context, program []byte, want *Expectation) (core.Metrics, error) {
	if c.Simulated {
		outcome, err := want.Simulated.Run(ctx, program)
		if err != nil {
			return nil, err
		}
		return outcome.Metrics, nil
	}
	got, err := c.execute(ctx, program, want.Limit, len(want.Behaviour.Stdout)+outputSlack)
	if err != nil {
		return nil, err
	}
	if difference := got.differenceFrom(want.Behaviour); difference != "" {
		return nil, &core.Failure{Cause: core.CauseOutput, Message: difference, Output: got.stderr}
	}
	return core.Metrics{"seconds": got.took.Seconds()}, nil
}
