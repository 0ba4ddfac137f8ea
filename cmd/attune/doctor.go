package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/version"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			fmt.Printf("attune %s, %s, %s/%s\n", version.Exact(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
		},
	}
}

// A probe is the least problem that needs all of one use's tools.
type probe struct {
	use, evaluator, objective string
	// essential says that it needs only attune.
	essential bool
}

const probeSource = "int twice(int x) { return 2 * x; }\nint main(void) { return twice(0); }\n"

var probes = []probe{
	{"attune's own compiler and simulator", `use = "rtl", sources = ["probe.c"]`, "instructions", true},
	{"shrinking or speeding up C", `use = "llvm", sources = ["probe.c"], check = ["{program}"]`, "size", false},
	{"C for ARM, on the simulator", `use = "llvm", sources = ["probe.c"], cflags = ["--target=arm-none-eabi", "-mcpu=cortex-m4"]`, "cycles", false},
	{"matrix multiply and loop nests", `use = "loopnest", nest = "matmul", sizes = { M = 8, N = 8, K = 8 }`, "seconds", false},
}

func doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Try each use on this machine, and say what to install for those that fail",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			dir, err := os.MkdirTemp("", "attune-")
			if err != nil {
				return fmt.Errorf("%w; set TMPDIR to a folder that can be written", err)
			}
			defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
			if err := os.WriteFile(dir+"/probe.c", []byte(probeSource), 0o666); err != nil {
				return err
			}
			fmt.Printf("attune %s on %s\n\n", version.Exact(), core.MachineKind())
			for _, p := range probes {
				tools, failure := p.try(cmd.Context(), dir)
				if verdict(p.use, tools, failure); failure != nil && p.essential {
					err = errors.New("what needs only attune does not work here")
				}
			}
			out, failure := exec.CommandContext(cmd.Context(), "python3", "-c", "import attune, sys; print('Python', sys.version.split()[0])").Output()
			if failure != nil {
				failure = errors.New("python3 cannot import attune; install the folder python of the release or the checkout with pip")
			}
			verdict("plugins in Python", strings.TrimSpace(string(out)), failure)
			return err
		},
	}
}

func (p probe) try(ctx context.Context, dir string) (tools string, err error) {
	problem, err := core.ParseProblem(dir+"/probe.toml", fmt.Appendf(nil, "evaluator = { %s }\nobjective.minimize = %q", p.evaluator, p.objective))
	if err != nil {
		return "", err
	}
	err = (&problemFlags{}).withProblem(ctx, problem, func(ctx context.Context, o *opened) error {
		target := o.description.Targets[0]
		request := core.Request{Target: target.Name, Point: target.Space.Starts[0]}
		_, err := o.worker.Build(ctx, request)
		if tools = o.description.Tools; err == nil {
			_, err = o.worker.Measure(ctx, request)
		}
		return err
	})
	return tools, err
}

func verdict(use, tools string, err error) {
	if err != nil {
		fmt.Printf("no   %s\n     %s\n", use, strings.ReplaceAll(err.Error(), "\n", "\n     "))
	} else {
		fmt.Printf("yes  %s: %s\n", use, tools)
	}
}
