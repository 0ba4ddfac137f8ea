package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/attune/attune/core"
)

func exportCommand() *cobra.Command {
	var (
		f   problemFlags
		out string
	)
	cmd := &cobra.Command{
		Use:   "export " + problemUsage + " --out DIR",
		Short: "Write the last run's winners: a Makefile that builds them, or their parameters",
		RunE: func(cmd *cobra.Command, args []string) error {
			problem, err := readProblem(cmd, args)
			if err != nil {
				return err
			}
			return problem.Locate(f.export(cmd.Context(), problem, out))
		},
	}
	f.register(cmd)
	cmd.Flags().StringVar(&out, "out", "", "write into `DIR`")
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	return cmd
}

func (f *problemFlags) export(ctx context.Context, problem *core.Problem, out string) (err error) {
	ctx, _, release := onSignals(ctx)
	defer release()
	o, err := f.open(ctx, problem)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, o.host.Close()) }()
	if _, err := os.Stat(f.store); err != nil {
		return fmt.Errorf("there is no store %s; use 'attune run' first, or name the run's store with --store", f.store)
	}
	store, err := core.OpenStore(f.store)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()

	var (
		choices []core.Choice
		untuned []string
	)
	for _, target := range o.description.Targets {
		winner, err := store.Winner(&target, problem.Objective)
		if err != nil {
			return err
		}
		if winner == nil {
			winner, untuned = &core.Score{}, append(untuned, target.Name)
		}
		choices = append(choices, core.Choice{Target: target.Name, Point: winner.Point})
	}
	if len(untuned) == len(choices) {
		return fmt.Errorf("store %s has no winner for this problem; use 'attune run' first, and again after changing a source, a flag or a tool", f.store)
	}
	for _, name := range untuned {
		say("%s has not been tuned as it is now, and is exported as the baseline.", name)
	}
	command, err := writeExport(ctx, o, choices, out)
	if err == nil && command != nil {
		say("Exported. To build: %s", shellescape.QuoteCommand(command))
	}
	return err
}

// signature is in the first line of every file that an export may replace.
const signature = " Written by attune."

// checkOut refuses a folder that holds the user's own Makefile.
func checkOut(dir string) error {
	if dir == "" {
		return mistake("--out must name a folder")
	}
	return checkReplace(filepath.Join(dir, "Makefile"))
}

func checkReplace(path string) error {
	old, err := os.ReadFile(path)
	switch first, _, _ := bytes.Cut(old, []byte("\n")); {
	case errors.Is(err, os.ErrNotExist):
		return nil
	case err != nil:
		return mistake("--out: %v", err)
	case !bytes.Contains(first, []byte(signature)):
		return mistake("--out: %s was not written by attune, and would be lost; name another folder", path)
	}
	return nil
}

func writeExport(ctx context.Context, o *opened, choices []core.Choice, dir string) (command []string, err error) {
	if err := checkOut(dir); err != nil {
		return nil, err
	}
	export, err := o.worker.Export(ctx, choices)
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, writeWinners(choices, dir)
	} else if err != nil {
		return nil, err
	}
	for _, name := range names(export.Files) {
		if err := checkReplace(filepath.Join(dir, name)); err != nil {
			return nil, err
		}
	}
	return export.Write(dir)
}

// writeWinners is the export of an evaluator that has none of its own.
func writeWinners(choices []core.Choice, dir string) error {
	winners := map[string]*core.Point{}
	for _, choice := range choices {
		winners[choice.Target] = choice.Point
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	return writeFile(filepath.Join(dir, "attune-winners.json"), func(out io.Writer) error {
		return writeJSON(out, map[string]any{"format": jsonFormat, "winners": winners})
	})
}

func exportAndBuild(ctx context.Context, o *opened, result *core.Result, dir string) error {
	var choices []core.Choice
	for _, target := range result.Targets {
		choices = append(choices, core.Choice{Target: target.Name, Point: cmp.Or(target.Best, &core.Score{}).Point})
	}
	command, err := writeExport(ctx, o, choices, dir)
	if err != nil || command == nil {
		return err
	}
	if output, err := exec.CommandContext(ctx, command[0], command[1:]...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", shellescape.QuoteCommand(command), err, output)
	}
	say("The objects are in %s. To build them again: %s", dir, shellescape.QuoteCommand(command))
	return nil
}

// say prints a line for people. Standard output is for results.
func say(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }
