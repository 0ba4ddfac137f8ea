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
	"time"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/llvm/internal/object"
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
	if err == nil {
		_, err = export.Write(e.scratch("suite"))
	}
	for _, p := range e.Programs {
		if err == nil && p.Settings.Check != nil && p.Check == nil {
			if err = e.runSuite(ctx, p, objects); err == nil && choices == nil {
				err = e.trySpoilt(ctx, p)
			}
		}
	}
	return err
}

// trySpoilt refuses a test that passes with rubbish for objects: it does not link them.
func (e *evaluator) trySpoilt(ctx context.Context, p *program) error {
	rubbish, objects := e.scratch("rubbish.o"), map[*source]string{}
	for _, s := range p.Sources {
		objects[s] = rubbish
	}
	if err := os.WriteFile(rubbish, []byte("This is no object.\n"), 0o666); err != nil || e.runSuite(ctx, p, objects) != nil {
		return err
	}
	return errors.New("it passes whatever the objects hold, so it would pass any winner. Have it build before it tests")
}

// runSuite has the test link the objects, by links to them where the project's build has its
// own. A build that compiles anew must come to the same, through attune cc.
//
// The links lead through a file descriptor of this process. However the process ends, they
// then lead nowhere, and the next build takes the objects for missing and makes its own.
func (e *evaluator) runSuite(ctx context.Context, p *program, objects map[*source]string) (err error) {
	scratch, err := os.Open(e.setup.Scratch)
	if err != nil {
		return err
	}
	defer scratch.Close()
	folder, err := os.MkdirTemp(fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), scratch.Fd()), "attune-check-")
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, removeLinks(p, folder), os.RemoveAll(folder)) }()
	if err := placeLinks(p, objects, folder); err != nil {
		return err
	}
	timed, cancel := context.WithTimeout(ctx, suiteTimeouts*e.setup.Timeout)
	defer cancel()
	output := &tail.Buffer{Size: 2000}
	cmd := exec.CommandContext(timed, p.Settings.Check[0], p.Settings.Check[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = e.setup.Dir, output, output, time.Second
	cmd.Env = append(os.Environ(), winners.Variable+"="+filepath.Join(e.scratch("suite"), winners.Name), winners.CheckVariable+"="+folder)
	switch err := cmd.Run(); {
	case errors.Is(timed.Err(), context.DeadlineExceeded):
		return &core.Failure{Cause: core.CauseTimeout, Message: "the project's test did not end in time", Output: output.String()}
	case cmd.ProcessState == nil:
		return err
	case !cmd.ProcessState.Success():
		return &core.Failure{Cause: core.CauseOutput, Message: fmt.Sprintf("the project's test ended with %v", cmd.ProcessState), Output: output.String()}
	}
	return checkLinks(p, objects, folder)
}

func placeLinks(p *program, objects map[*source]string, folder string) error {
	for _, s := range p.Sources {
		content, err := os.ReadFile(cmp.Or(objects[s], s.Object))
		if err != nil {
			return err
		}
		for _, path := range s.Outputs {
			if filepath.Ext(path) != ".o" && filepath.Ext(path) != ".obj" {
				return wrong("check", "cannot test %s, whose command makes %s and no object; leave it out with sources", s.Name, path)
			}
			if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
				return err
			}
			if err := object.Link(path, content, folder); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkLinks finds the objects that the test has built for itself.
func checkLinks(p *program, objects map[*source]string, folder string) error {
	for _, s := range p.Sources {
		// attune cc has the compiler itself make a baseline, so only winners are compared.
		winner, _ := os.ReadFile(objects[s])
		for _, path := range s.Outputs {
			content, _ := os.ReadFile(path) // One that is gone is no link either.
			if !object.IsLinked(path, folder) || winner != nil && !bytes.Equal(content, winner) {
				return fmt.Errorf("it made its own %s, and so did not test attune's. Have the build compile through 'attune cc', as with -DCMAKE_C_COMPILER_LAUNCHER='attune;cc'", path)
			}
		}
	}
	return nil
}

func removeLinks(p *program, folder string) (err error) {
	for _, s := range p.Sources {
		for _, path := range s.Outputs {
			if object.IsLinked(path, folder) {
				err = cmp.Or(err, os.Remove(path))
			}
		}
	}
	return err
}
