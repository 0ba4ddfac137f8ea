package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/attune/attune/core"
	problemfile "github.com/attune/attune/core/problem"
	"github.com/attune/attune/core/search"
	storefile "github.com/attune/attune/core/store"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/internal/winners"
)

func exportCommand() *cobra.Command {
	var (
		f   problemFlags
		out string
	)
	cmd := &cobra.Command{
		Use:   "export " + problemUsage + " --out DIR",
		Short: "Write the last run's winners: a file to keep, and a Makefile that builds them",
		RunE: func(cmd *cobra.Command, args []string) error {
			problem, err := readProblem(cmd, args)
			if err != nil {
				return err
			}
			return f.withProblem(cmd.Context(), problem, func(ctx context.Context, o *opened) error {
				return f.withStore(func(store *storefile.Store) error { return f.export(ctx, o, store, problem, out) })
			})
		},
	}
	f.register(cmd)
	cmd.Flags().StringVar(&out, "out", "", "write into `DIR`")
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	return cmd
}

func (f *problemFlags) export(ctx context.Context, o *opened, store *storefile.Store, problem *problemfile.Problem, out string) error {
	var (
		choices []core.Choice
		untuned []string
		// outdated says why an earlier winner no longer holds, if that is known.
		outdated string
	)
	for _, target := range o.description.Targets {
		winner, err := store.Winner(&target, problem.Objective)
		if err != nil {
			return err
		}
		if winner == nil {
			winner = &core.Score{}
			untuned = append(untuned, target.Name)
			why, err := store.WhyNoWinner(&target, problem.Objective)
			if err != nil {
				return err
			}
			outdated = cmp.Or(outdated, why)
		}
		choice := core.Choice{Target: target.Name, Point: winner.Point}
		if winner.Unjudged {
			if choice, err = judgeAgain(ctx, o, choice, winner.Metrics); err != nil {
				return err
			}
		}
		choices = append(choices, choice)
	}
	if len(untuned) == len(choices) && outdated != "" {
		return fmt.Errorf("store %s has no winner for this problem as it is now: %s; use 'attune run' again",
			f.store, outdated)
	}
	if len(untuned) == len(choices) {
		return fmt.Errorf("store %s has no winner for this problem; use 'attune run' first, and again after changing a source, a flag or a tool", f.store)
	}
	for _, name := range untuned {
		say("%s has not been tuned as it is now, and is exported as the baseline.", name)
	}
	shared, err := store.Shared(o.description.Targets, problem.Objective)
	if err != nil {
		return err
	}
	command, err := writeExport(ctx, o, choices, shared, out)
	if err == nil && command != nil {
		say("Exported. To build: %s", shellescape.QuoteCommand(command))
	}
	return err
}

// judgeAgain rebuilds a stored winner. It returns the baseline in its place if the evaluator
// now rejects it, or builds something other than what was measured.
func judgeAgain(ctx context.Context, o *opened, choice core.Choice, stored core.Metrics) (core.Choice, error) {
	baseline := core.Choice{Target: choice.Target}
	rebuilt, err := o.worker.Rebuild(ctx, []core.Choice{choice})
	if failure, ok := errors.AsType[*core.Failure](err); ok {
		say("%s is exported as the baseline, since its stored winner is rejected: %s. Tune it again.", choice.Target, failure.Message)
		return baseline, nil
	} else if err != nil {
		return choice, err
	}
	for name, value := range rebuilt[0] {
		if was, known := stored[name]; known && was != value {
			say("%s is exported as the baseline, since its stored winner now builds to other code. Tune it again.", choice.Target)
			return baseline, nil
		}
	}
	return choice, nil
}

// checkOut refuses, before a search, a folder that could not take its export.
func checkOut(ctx context.Context, o *opened, dir string) error {
	var choices []core.Choice
	for _, target := range o.description.Targets {
		choice := core.Choice{Target: target.Name}
		if target.Baseline == nil && !target.RunsBaseline {
			space, err := core.NewSpace(target.Space)
			if err != nil {
				return err
			}
			choice.Point = &space.Start
		}
		choices = append(choices, choice)
	}
	export, err := makeExport(ctx, o, choices, nil)
	if err != nil {
		// The winners may export though these points do not. They are checked again then.
		export = &core.Export{Files: map[string][]byte{winners.Name: nil}}
	}
	return checkExport(export, dir)
}

// makeExport returns the evaluator's files, if it has any, and the winners file.
func makeExport(ctx context.Context, o *opened, choices []core.Choice, shared []search.Shared) (*core.Export, error) {
	export, err := o.worker.Export(ctx, choices)
	if errors.Is(err, errors.ErrUnsupported) {
		export = &core.Export{}
	} else if err != nil {
		return nil, err
	}
	if export.Files == nil {
		export.Files = map[string][]byte{}
	}
	export.Files[winners.Name], err = winnersText(export.Files[winners.Name], choices, shared)
	return export, err
}

// writeExport returns no command for an evaluator that has no export of its own.
func writeExport(ctx context.Context, o *opened, choices []core.Choice, shared []search.Shared, dir string) (command []string, err error) {
	if dir == "" {
		return nil, usage.Errorf("--out must name a folder")
	}
	export, err := makeExport(ctx, o, choices, shared)
	if err != nil {
		return nil, err
	}
	if err := checkExport(export, dir); err != nil {
		return nil, err
	}
	keepEarlierOutputs(export, dir)
	if command, err = export.Write(dir); err != nil {
		return nil, err
	}
	if say("The winners are in %s.", filepath.Join(dir, winners.Name)); export.Command == nil {
		if len(export.Files) > 1 {
			say("The folder now has %s.", strings.Join(names(export.Files), ", "))
		}
		return nil, nil
	}
	return command, nil
}

// winnersText adds the shared points to the evaluator's winners file, or to one of the choices.
func winnersText(own []byte, choices []core.Choice, shared []search.Shared) (text []byte, err error) {
	file := &winners.File{}
	for _, choice := range choices {
		file.Winners = append(file.Winners, winners.Winner{Target: choice.Target, Baseline: choice.Point == nil, Point: winners.PointOf(*cmp.Or(choice.Point, &core.Point{}), core.Point{})})
	}
	if own != nil {
		if file, err = winners.Parse(winners.Name, own); err != nil {
			return nil, err
		}
	}
	for _, s := range shared {
		file.Shared = append(file.Shared, winners.Shared{Group: s.Group, Point: winners.PointOf(s.Point, core.Point{})})
	}
	return file.Text()
}

func exportAndBuild(ctx context.Context, o *opened, result *core.Result, dir string) error {
	var choices []core.Choice
	for _, target := range result.Targets {
		choices = append(choices, core.Choice{Target: target.Name, Point: cmp.Or(target.Best, &core.Score{}).Point})
	}
	command, err := writeExport(ctx, o, choices, result.Shared, dir)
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

func names[T any](table map[string]T) []string { return slices.Sorted(maps.Keys(table)) }
