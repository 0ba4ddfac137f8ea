// Package record is the command 'attune record', which finds the shapes that a program multiplies.
package record

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/evaluators"
	"github.com/attune/attune/evaluators/loopnest/internal/gemm"
	"github.com/attune/attune/evaluators/loopnest/internal/gemm/interpose"
	"github.com/attune/attune/internal/outfile"
	"github.com/attune/attune/internal/proc"
)

//go:embed recorder.c.txt
var recorder string

// options has the flags.
type options struct {
	out, typeName string
	shapes        int
}

// Command returns the subcommand.
func Command() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:     "record [--out FILE] -- PROGRAM [ARG...]",
		GroupID: evaluators.TuneGroup,
		Short:   "Run a program, and write a problem file for the matrix multiplies that it calls",
		Long: `Run a program, and write a problem file for the matrix multiplies that it calls.

The program, and all that it starts, must call dgemm or sgemm in a shared library.
The file lists the shapes that took most time, and has that library as the baseline.`,
		Example: `  attune record -- python3 train.py
  attune run gemm.toml --time 2m --out tuned`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), args) },
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.StringVar(&o.out, "out", "gemm.toml", "write the problem to this `FILE`")
	flags.StringVar(&o.typeName, "type", "", "list the calls on this `TYPE`: float or double (default the one with more time)")
	flags.IntVar(&o.shapes, "shapes", 16, "list at most `N` shapes")
	return cmd
}

func (o options) check() error {
	switch {
	case runtime.GOOS != "linux":
		return usage.Errorf("attune record needs Linux; list the shapes in a problem file instead")
	case o.typeName != "" && o.typeName != "float" && o.typeName != "double":
		return usage.Errorf("--type must be float or double")
	case o.shapes < 1 || o.shapes > gemm.MaxShapes:
		return usage.Errorf("--shapes must be from 1 to %d", gemm.MaxShapes)
	}
	return outfile.CheckReplace("--out", o.out)
}

func (o options) run(ctx context.Context, program []string) error {
	o.typeName = strings.ToLower(o.typeName)
	if err := o.check(); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "attune-record-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	r, err := record(ctx, dir, program)
	if err != nil {
		return err
	}
	chosen := r.choose(o.typeName, o.shapes)
	switch {
	case len(chosen) == 0 && r.hasFailed:
		return fmt.Errorf("%s failed before it multiplied any matrices, so nothing was written", program[0])
	case len(chosen) == 0:
		return fmt.Errorf("%s multiplied no matrices of %ss in a shared BLAS, so nothing was written; "+
			"if it has its BLAS linked in, list the shapes in a problem file", program[0], cmp.Or(o.typeName, "floats or double"))
	}
	if err := o.write(r.problem(chosen)); err != nil {
		return err
	}
	// Each export needs a folder of its own.
	folder := map[string]string{"double": "tuned", "float": "tuned-float"}[typeNames[chosen[0].ElementBytes]]
	fmt.Fprintf(os.Stderr, "%s\nTo tune: attune run %s --time 2m --out %s\n",
		strings.Join(r.summary(chosen), "\n"), shellescape.Quote(o.out), folder)
	return nil
}

// write keeps a copy of an earlier problem file, which the user may have edited.
func (o options) write(problem string) error {
	if err := os.MkdirAll(filepath.Dir(o.out), 0o777); err != nil {
		return err
	}
	if earlier, err := os.ReadFile(o.out); err == nil && len(earlier) > 0 {
		copyPath, err := outfile.WriteNumberedCopy(o.out, earlier)
		if err != nil {
			return err
		}
		fmt.Fprintf(os.Stderr, "The earlier %s is now %s.\n", o.out, copyPath)
	}
	return os.WriteFile(o.out, []byte(problem), 0o666)
}

// record keeps its files in a folder. What a program has called before it fails, or is stopped, still counts.
func record(ctx context.Context, dir string, program []string) (*recording, error) {
	library, tablePath := filepath.Join(dir, "recorder.so"), filepath.Join(dir, "table")
	if strings.ContainsAny(library, " :") {
		return nil, fmt.Errorf("LD_PRELOAD cannot name a file in %s; set TMPDIR to a folder without spaces or colons", dir)
	}
	source := interpose.Lookup + recorder + interpose.Symbols("float") + interpose.Symbols("double")
	output, err := proc.Command{
		Args:  []string{"cc", "-O2", "-fPIC", "-shared", "-x", "c", "-", "-ldl", "-o", library},
		Stdin: strings.NewReader(source),
	}.CombinedOutput(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot build the recorder with cc: %w; install gcc\n%s", err, output)
	}
	if err := createTable(tablePath); err != nil {
		return nil, err
	}
	// The terminal gives Ctrl-C to the program too, which may take its time to end.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	ctx, stop := signal.NotifyContext(context.WithoutCancel(ctx), syscall.SIGTERM)
	defer stop()
	result, err := proc.Command{
		Args:  program,
		Env:   []string{"LD_PRELOAD=" + strings.TrimSpace(library+" "+os.Getenv("LD_PRELOAD")), "ATTUNE_GEMM_TABLE=" + tablePath},
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
	}.Run(ctx)
	if result.State == nil {
		return nil, fmt.Errorf("cannot run %s: %w", program[0], err)
	}
	hasFailed := err != nil
	if hasFailed {
		fmt.Fprintf(os.Stderr, "attune: %s ended with %v\n", program[0], result.State)
	}
	r, err := readTable(tablePath)
	if err != nil {
		return nil, err
	}
	r.took = result.Took
	r.hasFailed = hasFailed
	return r, nil
}
