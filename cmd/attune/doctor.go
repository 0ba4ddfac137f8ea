package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/machine"
	problemfile "github.com/attune/attune/core/problem"
	"github.com/attune/attune/evaluators"
	"github.com/attune/attune/internal/version"
	"github.com/attune/attune/strategies"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			fmt.Printf("attune %s, %s, %s/%s\n", version.Exact(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
		},
	}
}

func doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Try each use on this machine, and say what to install for those that fail",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return doctor(cmd.Context()) },
	}
}

func doctor(ctx context.Context) (err error) {
	dir, err := os.MkdirTemp("", "attune-")
	if err != nil {
		return fmt.Errorf("%w; set TMPDIR to a folder that can be written", err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	fmt.Printf("attune %s on %s\n\n", version.Exact(), machine.Kind())

	broken := false
	for i, probe := range allProbes() {
		tools, failure := tryProbe(ctx, probe, filepath.Join(dir, strconv.Itoa(i)))
		verdict(probe.Use, tools, failure)
		broken = broken || failure != nil && probe.Essential
	}
	for _, name := range evaluatorNames(func(d evaluators.Definition) bool { return len(d.Probes) == 0 }) {
		fmt.Printf("?    the evaluator %s: built in, with no probe to try\n", name)
	}
	failure := tryStrategies(ctx)
	verdict("strategies", strings.Join(strategies.Names(), ", "), failure)
	broken = broken || failure != nil
	python, failure := tryPython(ctx)
	verdict("plugins in Python", python, failure)

	if broken {
		return errors.New("what needs only attune does not work here")
	}
	return nil
}

// allProbes returns the probes of all evaluators, the essential ones first.
func allProbes() []evaluators.Probe {
	var essential, others []evaluators.Probe
	for _, d := range evaluators.All() {
		for _, probe := range d.Probes {
			if probe.Essential {
				essential = append(essential, probe)
			} else {
				others = append(others, probe)
			}
		}
	}
	return append(essential, others...)
}

// tryProbe makes one trial in a new folder, and returns the tools that it used.
func tryProbe(ctx context.Context, probe evaluators.Probe, dir string) (tools string, err error) {
	files := core.Export{Files: map[string][]byte{}}
	for name, text := range probe.Files {
		files.Files[name] = []byte(text)
	}
	if _, err := files.Write(dir); err != nil {
		return "", err
	}
	problem, err := problemfile.Parse(filepath.Join(dir, "probe.toml"), []byte(probe.Problem))
	if err != nil {
		return "", err
	}
	err = (&problemFlags{}).withProblem(ctx, problem, func(ctx context.Context, o *opened) error {
		tools = o.description.Tools
		target := o.description.Targets[0]
		space, err := core.NewSpace(target.Space)
		if err != nil {
			return err
		}
		request := core.Request{Target: target.Name, Point: space.Start}
		_, err = o.worker.Build(ctx, request)
		if err == nil && o.description.Runs {
			_, err = o.worker.Measure(ctx, request)
		}
		return err
	})
	return tools, err
}

// tryStrategies lets each strategy make a few trials in a tiny space.
func tryStrategies(ctx context.Context) error {
	const budget = 4
	function := &core.Function{
		Name:  "probe",
		Space: core.SpaceDef{Params: []core.Param{{Name: "x", Range: &core.Range{Min: 1, Max: 8}}}},
		Cost:  func(_ context.Context, p core.Point) (float64, error) { return float64(p.Params["x"].Int), nil },
	}
	var failures []error
	for _, d := range strategies.All() {
		if _, err := core.Tune(ctx, function.Config(d.New(), budget)); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", d.Name, err))
		}
	}
	return errors.Join(failures...)
}

func tryPython(ctx context.Context) (release string, err error) {
	const script = "import attune, sys; print('Python', sys.version.split()[0])"
	out, err := exec.CommandContext(ctx, "python3", "-c", script).Output()
	if err != nil {
		return "", errors.New(
			"python3 cannot import attune; install the folder python of the release or the checkout with pip")
	}
	return strings.TrimSpace(string(out)), nil
}

func verdict(use, tools string, err error) {
	switch {
	case err != nil:
		fmt.Printf("no   %s\n     %s\n", use, strings.ReplaceAll(err.Error(), "\n", "\n     "))
	case tools == "":
		fmt.Printf("yes  %s\n", use)
	default:
		fmt.Printf("yes  %s: %s\n", use, tools)
	}
}
