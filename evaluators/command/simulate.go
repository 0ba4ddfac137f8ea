package command

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/arm"
	"github.com/attune/attune/evaluators/internal/setting"
	"github.com/attune/attune/internal/paths"
)

// prepareSimulator reads the program's input, and learns from the baseline what it must do.
func (e *evaluator) prepareSimulator(ctx context.Context) (err error) {
	args := slices.Clone(e.Run[1:])
	for _, word := range e.Run[1:] {
		for _, p := range e.setup.Space.Params {
			for i := 0; mentions([]string{word}, p.Name) && i < len(p.Values); i++ {
				args = append(args, e.expand([]string{word}, map[string]core.Value{p.Name: p.Values[i]}, "")...)
			}
		}
		if pattern := placeholder.ReplaceAllString(word, "*"); pattern != word && strings.ContainsAny(pattern, "./") {
			args = append(args, paths.Glob(e.setup.Dir, pattern)...)
		}
	}
	e.simulator, err = arm.NewCheck(e.setup.Dir, e.Model, args, e.Stdin, e.Inputs)
	if err != nil {
		return err
	}
	if e.Baseline == nil {
		return setting.Errorf("baseline",
			"is needed with model: its output is the one that candidates must give. Give a value for every parameter")
	}
	ctx, cancel := context.WithTimeout(ctx, e.setup.Timeout)
	defer cancel()
	var b artifact
	if e.settings.Build != nil {
		b, err = e.runBuild(ctx, e.Baseline, nil) // The first trial checks how the build uses make.
	}
	if err == nil {
		e.simulator.Baseline, err = e.simulate(ctx, e.Baseline, b.program)
	}
	if err != nil {
		return setting.Errorf("baseline", "fails: %v", err)
	}
	return nil
}

func (e *evaluator) simulate(ctx context.Context, values map[string]core.Value, program string) (*arm.Outcome, error) {
	command := e.expand(e.Run, values, program)
	elf, err := arm.ReadFile(e.path(command[0]))
	if err != nil {
		return nil, &core.Failure{Cause: core.CauseBuild, Message: fmt.Sprintf("there is no program to simulate: %v", err)}
	}
	e.simulator.Args = command[1:]
	outcome, err := e.simulator.Run(ctx, elf)
	if failure, ok := errors.AsType[*core.Failure](err); ok {
		failure.Command = e.reproduce(values, e.settings.Build, e.simulation())
	}
	return outcome, err
}

// simulation returns the command that runs a program as a trial does.
func (e *evaluator) simulation() []string {
	command := []string{"attune", "arm", fmt.Sprint("--max-instructions=", e.simulator.Limit())}
	for _, input := range e.Inputs {
		command = append(command, "--input="+input)
	}
	if e.Stdin != "" {
		command = append([]string{"sh", "-c", `exec "$@" < "$0"`, e.Stdin}, command...)
	}
	return append(command, e.Run...)
}

func (e *evaluator) measureSimulated(
	ctx context.Context, values map[string]core.Value, program string,
) (core.Metrics, error) {
	outcome, err := e.simulate(ctx, values, program)
	if err != nil {
		return nil, err
	}
	metrics := maps.Clone(outcome.Metrics)
	metrics["size"] = float64(outcome.Size)
	return metrics, nil
}
