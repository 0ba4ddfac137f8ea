package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/go-hclog"
	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/attune/attune/core"
	problemfile "github.com/attune/attune/core/problem"
	storefile "github.com/attune/attune/core/store"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/evaluators"
	"github.com/attune/attune/internal/host"
	"github.com/attune/attune/internal/paths"
)

const problemUsage = "(PROBLEM.toml | compile_commands.json | FILE.c... [-- CFLAG...])"

// problemFlags are the flags of every command that opens a problem.
type problemFlags struct {
	store   string
	verbose bool
}

func (f *problemFlags) registerStore(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.store, "store", "attune.db", "the `FILE` that keeps trials and winners")
}

func (f *problemFlags) registerVerbose(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&f.verbose, "verbose", "v", false, "log what evaluators and plugins do")
}

func (f *problemFlags) register(cmd *cobra.Command) {
	f.registerStore(cmd)
	f.registerVerbose(cmd)
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		if _, unknown := errors.AsType[*pflag.NotExistError](err); unknown {
			return fmt.Errorf("%w; flags for the compiler go after --", err)
		}
		return err
	})
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if files, _ := splitAtDash(cmd, args); len(files) == 0 {
			return errors.New("name a problem file, or C files")
		}
		return nil
	}
}

func splitAtDash(cmd *cobra.Command, args []string) (files, cflags []string) {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		return args[:dash], args[dash:]
	}
	return args, nil
}

// readProblem reads a problem file, or has an evaluator make a problem of other files.
func readProblem(cmd *cobra.Command, args []string) (*problemfile.Problem, error) {
	files, cflags := splitAtDash(cmd, args)
	tables, err := expandShorthand(files, cflags)
	switch {
	case err != nil:
		return nil, err
	case tables != nil:
	case len(files) > 1:
		return nil, usage.Errorf("name only one problem file")
	case len(cflags) > 0 && isProblemFile(files[0]):
		return nil, usage.Errorf("flags after -- go with C files; with a problem file, put them in its cflags")
	default:
		return readProblemFile(files[0])
	}
	// This changes args, so that the run's label and its hints have the clean names.
	for i, file := range files {
		files[i] = filepath.Clean(file)
	}
	text, err := toml.Marshal(tables)
	if err != nil {
		return nil, err
	}
	return problemfile.Parse("", text)
}

// expandShorthand returns the problem of the first evaluator that takes the files, or nil.
func expandShorthand(files, flags []string) (map[string]any, error) {
	for _, d := range evaluators.All() {
		if d.Shorthand == nil {
			continue
		}
		if tables, err := d.Shorthand(files, flags); tables != nil || err != nil {
			return tables, err
		}
	}
	return nil, nil
}

// isProblemFile reports whether a file is named as a problem file, or at least reads as TOML.
// A file that cannot be read, or only once, is left to the reader of problem files.
func isProblemFile(path string) bool {
	if strings.EqualFold(filepath.Ext(path), ".toml") {
		return true
	}
	if !paths.IsFile(path) {
		return filepath.Ext(path) == ""
	}
	text, err := os.ReadFile(path)
	if err != nil || bytes.Contains(text, []byte("[evaluator]")) {
		return true
	}
	var tables map[string]any
	return toml.Unmarshal(text, &tables) == nil && len(tables) > 0
}

func readProblemFile(path string) (*problemfile.Problem, error) {
	if !isProblemFile(path) {
		return nil, usage.Errorf("%s is no input that attune takes. Name C or C++ files (.c, .cc, .cpp, .cxx), "+
			"a compile_commands.json, or a problem file (.toml). To tune a program in another language, "+
			"begin with 'attune init %s'", path, evaluators.DefaultTemplate(evaluators.Folder{}).Name)
	}
	return problemfile.Read(path)
}

func (f *problemFlags) log() hclog.Logger {
	options := &hclog.LoggerOptions{Level: hclog.Warn, Output: os.Stderr, DisableTime: true}
	if f.verbose {
		options.Level, options.DisableTime = hclog.Debug, false
	}
	return hclog.New(options)
}

func (f *problemFlags) host(problem *problemfile.Problem) (*host.Host, error) {
	definition, builtIn := evaluators.Lookup(problem.Use)
	if real, err := filepath.EvalSymlinks(problem.Setup.Dir); err == nil && !definition.KeepsLinks {
		problem.Setup.Dir = real
	}
	if strings.Contains(problem.Use, "/") {
		return host.NewExternal(problem.Use, problem.Setup, f.log())
	}
	use := strings.ToLower(problem.Use)
	if !builtIn {
		return nil, &core.SettingError{Key: "evaluator.use", Message: "there is no such evaluator" + usage.Suggest(use, evaluators.Names()) + "; a plugin's path has a slash, as in ./" + problem.Use}
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return host.New([]string{self, "serve", use}, problem.Setup, f.log())
}

// An opened problem has its evaluator running.
type opened struct {
	host        *host.Host
	worker      *host.Evaluator
	description *core.Description
}

// open starts the problem's evaluator. The caller must close the host.
func (f *problemFlags) open(ctx context.Context, problem *problemfile.Problem) (*opened, error) {
	host, err := f.host(problem)
	if err != nil {
		return nil, err
	}
	o := &opened{host: host, worker: host.NewEvaluator()}
	if o.description, err = o.worker.Describe(ctx); err != nil {
		return nil, errors.Join(err, host.Close())
	}
	return o, nil
}

// withProblem calls do with the problem open, and a context that Ctrl-C ends.
func (f *problemFlags) withProblem(ctx context.Context, problem *problemfile.Problem, do func(context.Context, *opened) error) error {
	ctx, _, release := onSignals(ctx)
	defer release()
	o, err := f.open(ctx, problem)
	if err == nil {
		err = do(ctx, o)
		err = errors.Join(err, o.host.Close())
	}
	return problem.Locate(err)
}

// withStore calls do with a store that must exist.
func (f *problemFlags) withStore(do func(*storefile.Store) error) error {
	if _, err := os.Stat(f.store); err != nil {
		return fmt.Errorf("there is no store %s; use 'attune run' first, or name the run's store with --store", f.store)
	}
	store, err := storefile.Open(f.store)
	if err != nil {
		return err
	}
	err = do(store)
	return errors.Join(err, store.Close())
}
