package llvm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/tail"
	"github.com/attune/attune/internal/winners"
)

// suiteTimeouts is the time that a project's own test gets, in timeouts.
const suiteTimeouts = 20

// Check runs each project's own test on the choices.
func (e *evaluator) Check(ctx context.Context, choices []core.Choice) error {
	objects, _, err := e.makeAll(ctx, choices)
	if err != nil {
		return err
	}
	all := slices.Clone(choices)
	for _, t := range e.targets {
		if !slices.ContainsFunc(choices, func(c core.Choice) bool { return c.Target == t.name }) {
			all = append(all, core.Choice{Target: t.name})
		}
	}
	export, err := e.Export(ctx, all)
	if err != nil {
		return err
	}
	if _, err := export.Write(e.scratch("suite")); err != nil {
		return err
	}
	for _, p := range e.Programs {
		if p.Settings.Check == nil || p.Check != nil {
			continue
		}
		if err := e.runSuite(ctx, p, objects); err != nil {
			return err
		}
		if choices != nil {
			continue
		}
		if err := e.trySpoilt(ctx, p); err != nil {
			return err
		}
	}
	return nil
}

// trySpoilt refuses a test that passes with rubbish for objects: it does not link them.
func (e *evaluator) trySpoilt(ctx context.Context, p *program) error {
	rubbish, objects := e.scratch("rubbish.o"), map[*source]string{}
	for _, s := range p.Sources {
		objects[s] = rubbish
	}
	if err := os.WriteFile(rubbish, []byte("This is no object.\n"), 0o666); err != nil {
		return err
	}
	err := e.runSuite(ctx, p, objects)
	if err == nil {
		return errors.New("it passes whatever the objects hold, so it would pass any winner. Have it build before it tests")
	}
	_, failed := errors.AsType[*core.Failure](err)
	// A build through attune cc compiles each object anew, and has shown that it does.
	if failed || errors.Is(err, errRebuilt) {
		return nil
	}
	return err
}

// runSuite has the test link the objects, in the places where the project's build has its own.
// A build that compiles anew must come to the same, through attune cc.
func (e *evaluator) runSuite(ctx context.Context, p *program, objects map[*source]string) (err error) {
	links, err := placeLinks(p, objects, e.setup.Scratch)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, links.remove()) }()
	timed, cancel := context.WithTimeout(ctx, suiteTimeouts*e.setup.Timeout)
	defer cancel()
	output := &tail.Buffer{Size: 2000}
	cmd := exec.CommandContext(timed, p.Settings.Check[0], p.Settings.Check[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = e.setup.Dir, output, output, time.Second
	cmd.Env = append(os.Environ(), winners.Variable+"="+filepath.Join(e.scratch("suite"), winners.Name), winners.CheckVariable+"="+links.folder)
	switch err := cmd.Run(); {
	case errors.Is(timed.Err(), context.DeadlineExceeded):
		return &core.Failure{Cause: core.CauseTimeout, Message: "the project's test did not end in time", Output: output.String()}
	case cmd.ProcessState == nil:
		return err
	case !cmd.ProcessState.Success():
		return &core.Failure{Cause: core.CauseOutput, Message: fmt.Sprintf("the project's test ended with %v", cmd.ProcessState), Output: output.String()}
	}
	return links.check(p, objects)
}
