// Package proc is the one way to run a child process.
//
// A [Command] has its timeout, its process group and the writers of its output, and may be traced.
// A [Tail] keeps the end of that output. A [Group] is a child with all that it starts, which can be
// killed as one and held to a memory cap.
//
// An evaluator leads a group, and its own children stay in that group. So they need no cap of their
// own, and they end when the host ends the evaluator.
package proc

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/attune/attune/internal/trace"
)

// An Isolation says how far a child is set apart from its parent.
type Isolation int

const (
	// SameGroup leaves the child in its parent's process group.
	SameGroup Isolation = iota
	// NewGroup makes the child the leader of a [Group]. It misses the terminal's Ctrl-C.
	NewGroup
	// NewSession also takes it from the terminal, for a child that must outlive its parent.
	NewSession
)

// A Command says how to run a program. Only Args is required.
type Command struct {
	// Args are the program and its arguments.
	Args []string
	Dir  string
	// Env is added to the environment of this process.
	Env []string

	// Each of these is the null device if it is nil. Stdout and Stderr may be the same writer.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// OutputDelay limits the wait for output once the program has ended, since a child that it
	// left behind can hold its output open. With 0, the wait has no limit.
	OutputDelay time.Duration

	// Timeout is the time after which the program is killed, unless it is 0. It is killed too when
	// its context ends. If it leads a group, all of that is killed.
	Timeout   time.Duration
	Isolation Isolation
	// Traced lets the host learn which files the program uses, unless the call is one that is timed.
	Traced bool
}

// A Result is how a command went.
type Result struct {
	// State is nil if the program did not start.
	State *os.ProcessState
	// Took is the time from its start to its end, without the wait for its output.
	Took time.Duration
	// TimedOut says that its timeout, or the deadline of its context, has passed.
	TimedOut bool
}

// Run runs the program to its end. The error is an [*exec.ExitError] if it started and did not succeed.
func (c Command) Run(ctx context.Context) (Result, error) {
	p, err := c.Start(ctx)
	if err != nil {
		return Result{TimedOut: errors.Is(err, context.DeadlineExceeded)}, err
	}
	return p.Wait()
}

// Output is like Run, and returns the standard output.
func (c Command) Output(ctx context.Context) (string, error) {
	var output bytes.Buffer
	c.Stdout = &output
	_, err := c.Run(ctx)
	return output.String(), err
}

// CombinedOutput is like Run, and returns the standard output and the standard error as one text.
func (c Command) CombinedOutput(ctx context.Context) (string, error) {
	var output bytes.Buffer
	c.Stdout = &output
	c.Stderr = &output
	_, err := c.Run(ctx)
	return output.String(), err
}

// A Process is a program that has started.
type Process struct {
	cmd         *exec.Cmd
	ctx         context.Context
	cancel      context.CancelFunc
	pipes       outputPipes
	outputDelay time.Duration
	started     time.Time
}

// Start starts the program. Unless that fails, the caller must call Wait.
func (c Command) Start(ctx context.Context) (*Process, error) {
	p := &Process{ctx: ctx, cancel: func() {}, outputDelay: c.OutputDelay}
	if c.Timeout != 0 {
		p.ctx, p.cancel = context.WithTimeout(ctx, c.Timeout)
	}
	p.cmd = c.Cmd(p.ctx)
	if err := p.start(c.Traced); err != nil {
		p.release()
		return nil, err
	}
	return p, nil
}

// Cmd is for a library that must start the program itself. It leaves out Timeout, OutputDelay and Traced.
func (c Command) Cmd(ctx context.Context) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Dir = c.Dir
	cmd.Stdin = c.Stdin
	cmd.Stdout = c.Stdout
	cmd.Stderr = c.Stderr
	if c.Env != nil {
		cmd.Env = append(cmd.Environ(), c.Env...)
	}
	if c.Isolation != SameGroup {
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: c.Isolation == NewGroup, Setsid: c.Isolation == NewSession}
		cmd.Cancel = func() error {
			Group{cmd.Process.Pid}.Kill()
			return nil
		}
	}
	return cmd
}

func (p *Process) start(traced bool) error {
	if err := p.pipes.connect(p.cmd); err != nil {
		return err
	}
	p.started = time.Now()
	if traced {
		return trace.Start(p.ctx, p.cmd)
	}
	return p.cmd.Start()
}

// Wait waits for the program's end and for its output, and returns what [Command.Run] does.
func (p *Process) Wait() (Result, error) {
	err := p.cmd.Wait()
	took := time.Since(p.started)
	p.release()
	timedOut := errors.Is(p.ctx.Err(), context.DeadlineExceeded)
	return Result{State: p.cmd.ProcessState, Took: took, TimedOut: timedOut}, err
}

func (p *Process) release() {
	p.pipes.drain(p.outputDelay)
	p.cancel()
}
