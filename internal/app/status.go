package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"al.essio.dev/pkg/shellescape"
	"github.com/pelletier/go-toml/v2"

	"github.com/attune/attune/core/problem"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/evaluators"
	"github.com/attune/attune/internal/report"
	"github.com/attune/attune/internal/winners"
)

// Kept is a winners file that a project keeps, with the problem that it is for.
type Kept struct {
	path    string
	file    *winners.File
	problem *problem.Problem
}

// ReadKept reads the winners file at a path. The problem is the one that the file holds, unless files and flags
// name another. Flags alone are another command for its build.
func ReadKept(path string, files, flags []string) (k Kept, err error) {
	k.path = path
	k.file, err = winners.Read(path)
	switch {
	case err != nil:
		return k, usage.Errorf("%v", err)
	case len(files) > 0:
		k.problem, err = ReadProblem(files, flags)
	case k.file.Problem == nil:
		return k, usage.Errorf("%s does not say which problem it is for. Name that as you did for 'attune run'", path)
	default:
		k.problem, err = problemOf(k.file, flags)
	}
	if err != nil {
		return k, err
	}
	if definition, _ := evaluators.Lookup(k.problem.Use); definition.Status == nil {
		names := evaluators.NamesWhere(func(d evaluators.Definition) bool { return d.Status != nil })
		return k, usage.Errorf("the winners of %s do not follow changes of the code; those of %q do", k.problem.Use, names)
	}
	return k, nil
}

func problemOf(file *winners.File, build []string) (*problem.Problem, error) {
	if evaluator, isTable := file.Problem["evaluator"].(map[string]any); isTable && len(build) > 0 {
		definition, _ := evaluators.Lookup(fmt.Sprint(evaluator["use"]))
		if definition.Shrinker == nil {
			return nil, usage.Errorf("these winners are for no build; to give other flags, name the files too")
		}
		evaluator[definition.Shrinker.BuildKey] = build
	}
	text, err := toml.Marshal(file.Problem)
	if err != nil {
		return nil, err
	}
	return problem.Parse("", text)
}

const notBuilt = "nothing builds it now"

// statuses returns one for each source of each winner that is not the baseline.
func (k Kept) statuses(ctx context.Context) (all []winners.Status, err error) {
	path, err := filepath.Abs(k.path)
	if err != nil {
		return nil, err
	}
	setup := k.problem.Setup
	setup.Scratch, err = os.MkdirTemp("", "attune-status-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(setup.Scratch)) }()
	definition, _ := evaluators.Lookup(k.problem.Use)
	found, err := definition.Status(ctx, setup, path)
	if err != nil {
		return nil, k.problem.Locate(err)
	}
	for _, winner := range k.file.Winners {
		for _, s := range winner.Sources {
			status := winners.Status{Target: winner.Target, Path: s.Path, Refusal: notBuilt, Lost: s.Saves()}
			isIt := func(other winners.Status) bool { return other.Target == winner.Target && other.Path == s.Path }
			// A project may compile a source several times, and only once as it was tuned.
			i := slices.IndexFunc(found, func(other winners.Status) bool { return isIt(other) && other.Applies() })
			if i < 0 {
				i = slices.IndexFunc(found, isIt)
			}
			if i >= 0 {
				status = found[i]
			}
			if !winner.Baseline {
				all = append(all, status)
			}
		}
	}
	return append(all, slices.DeleteFunc(found, func(s winners.Status) bool { return s.Untuned == 0 })...), nil
}

// announce names the build that the winners file holds, which may no longer be the project's.
func (k Kept) announce(console Console) {
	var build []string
	definition, _ := evaluators.Lookup(k.problem.Use)
	shrinker := definition.Shrinker
	if shrinker != nil && json.Unmarshal(k.problem.Setup.Settings[shrinker.BuildKey], &build) == nil {
		console.say("Building with: %s", shellescape.QuoteCommand(build))
	}
}

// Status says which winners still apply. With strict, it is an error if any does not.
func Status(ctx context.Context, console Console, k Kept, strict, asJSON bool) error {
	k.announce(console)
	statuses, err := k.statuses(ctx)
	if err != nil {
		return err
	}
	if err := report.WriteStatus(console.Out, k.file, statuses, asJSON); err != nil {
		return err
	}
	if strict && slices.ContainsFunc(statuses, func(s winners.Status) bool { return !s.Applies() }) {
		return errors.New("some winners no longer apply")
	}
	return nil
}
