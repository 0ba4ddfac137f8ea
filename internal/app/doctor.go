package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/machine"
	"github.com/attune/attune/core/problem"
	"github.com/attune/attune/evaluators"
	"github.com/attune/attune/internal/proc"
	"github.com/attune/attune/internal/report"
	"github.com/attune/attune/internal/version"
	"github.com/attune/attune/strategies"
)

// Doctor tries each use of attune on this machine, and says what to install for those that fail.
// It is an error only if something fails that needs no tool but attune.
func Doctor(ctx context.Context, console Console) (err error) {
	dir, err := os.MkdirTemp("", "attune-")
	if err != nil {
		return fmt.Errorf("%w; set TMPDIR to a folder that can be written", err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	out := console.Out
	fmt.Fprintf(out, "attune %s on %s\n\n", version.Exact(), machine.Kind())

	isBroken := false
	for i, probe := range allProbes() {
		tools, probeErr := tryProbe(ctx, console, probe, filepath.Join(dir, strconv.Itoa(i)))
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		writeFinding(out, probe.Use, tools, probeErr)
		isBroken = isBroken || probeErr != nil && probe.Essential
	}
	for _, name := range evaluators.NamesWhere(func(d evaluators.Definition) bool { return len(d.Probes) == 0 }) {
		fmt.Fprintf(out, "?    the evaluator %s: built in, with no probe to try\n", name)
	}
	strategiesErr := tryStrategies(ctx)
	writeFinding(out, "strategies", strings.Join(strategies.Names(), ", "), strategiesErr)
	python, pythonErr := tryPython(ctx)
	writeFinding(out, "plugins in Python", python, pythonErr)

	if isBroken || strategiesErr != nil {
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
func tryProbe(ctx context.Context, console Console, probe evaluators.Probe, dir string) (tools string, err error) {
	files := core.Export{Files: map[string][]byte{}}
	for name, text := range probe.Files {
		files.Files[name] = []byte(text)
	}
	if _, err := files.Write(dir); err != nil {
		return "", err
	}
	p, err := problem.Parse(filepath.Join(dir, "probe.toml"), []byte(probe.Problem))
	if err != nil {
		return "", err
	}
	err = withEvaluator(ctx, console, p, func(open *openProblem) error {
		tools = open.description.Tools
		target := open.description.Targets[0]
		s, err := core.NewSpace(target.Space)
		if err != nil {
			return err
		}
		request := core.Request{Target: target.Name, Point: s.Start}
		_, err = open.evaluator.Build(ctx, request)
		if err == nil && open.description.Runs {
			_, err = open.evaluator.Measure(ctx, request)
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
	out, err := proc.Command{Args: []string{"python3", "-c", script}}.Output(ctx)
	if err != nil {
		return "", errors.New(
			"python3 cannot import attune; install the folder python of the release or the checkout with pip")
	}
	return strings.TrimSpace(out), nil
}

func writeFinding(out io.Writer, use, tools string, err error) {
	switch {
	case err != nil:
		fmt.Fprintf(out, "no   %s\n%s\n", use, report.Indent("     ", err.Error()))
	case tools == "":
		fmt.Fprintf(out, "yes  %s\n", use)
	default:
		fmt.Fprintf(out, "yes  %s: %s\n", use, tools)
	}
}
