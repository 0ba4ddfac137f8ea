package cc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/internal/gnu"
	"github.com/attune/attune/internal/winners"
)

// This file builds the winners that are flags of gcc.

// matchesOfGCC returns those that are for a command.
func (b *builder) matchesOfGCC(command cflags.Command) (matches []match) {
	if b.file != nil && command.Links() {
		matches = b.matchesOfLink(command)
	} else if b.file != nil && command.Compiles() {
		for _, source := range command.Sources() {
			matches = append(matches, b.matchesOf(source)...)
		}
	}
	return slices.DeleteFunc(matches, func(m match) bool { return m.winner.GCC == "" })
}

// runGCC takes a command that has such a winner.
func (b *builder) runGCC(ctx context.Context, words []string, command cflags.Command) (status int, err error) {
	if command.Links() || len(command.Inputs) == 1 {
		return b.runOneOfGCC(ctx, words, command)
	}
	for _, input := range command.Inputs {
		one := command.CompileOnly(input, command.Output)
		status, err = b.run(ctx, one.Words(), one)
		if status != 0 {
			break
		}
	}
	return status, err
}

func (b *builder) runOneOfGCC(ctx context.Context, words []string, command cflags.Command) (int, error) {
	name := cmp.Or(command.Output, "a.out")
	if command.Compiles() {
		name = command.Inputs[0]
	}
	matches := b.matchesOfGCC(command)
	m, tuning, err := b.chooseOfGCC(ctx, command, matches)
	if err == nil {
		var status int
		status, err = b.runWithFlags(ctx, command, m, tuning, name)
		if err == nil {
			return status, nil
		}
	}
	b.lastLink = command
	status, failure := b.runAsGiven(ctx, words, command)
	if status == 0 {
		b.refuse(name, matches, err)
	}
	return status, failure
}

func (b *builder) chooseOfGCC(ctx context.Context, command cflags.Command, matches []match) (match, gnu.Tuning, error) {
	i := slices.IndexFunc(matches, func(m match) bool { return m.Flags == gnu.FlagsStamp(command.Flags) })
	m := matches[max(0, i)]
	identity, err := gnu.Identify(ctx, b.dir, command.Compiler)
	switch {
	case err != nil:
		return m, gnu.Tuning{}, fmt.Errorf("that is for gcc, and %w", err)
	case identity != m.winner.GCC:
		return m, gnu.Tuning{}, fmt.Errorf("that is for gcc %s, and this is %s; run 'attune update', "+
			"with your build's command after -- if that has changed", m.winner.GCC, identity)
	case i < 0:
		return m, gnu.Tuning{}, errOfFlags(m)
	}
	tuning, err := gnu.NewTuning(m.point.Core())
	return m, tuning, err
}

// runWithFlags returns an error, and has printed nothing, if the command is to run as it was given.
func (b *builder) runWithFlags(ctx context.Context, command cflags.Command, m match, tuning gnu.Tuning, name string) (int, error) {
	flags := tuning.ForCompile(command, m.Path)
	if m.Link {
		flags = tuning.ForLink()
	}
	tuned := command.With(flags...)
	var said strings.Builder
	status, _ := runCompiler(ctx, tuned.Words(), &said)
	diagnostics := tuning.WithoutNotes(said.String())
	hasWarnings := len(gnu.Warnings(diagnostics)) > 0
	if status != 0 && hasWarnings {
		// If the user's own command has that warning too, it fails below.
		tuned = tuned.With("-w")
		status, _ = runCompiler(ctx, tuned.Words(), io.Discard)
	}
	if status != 0 && cproject.Overflows(diagnostics) == nil {
		return status, errors.New("it does not build so: " + cproject.FirstError(errors.New(diagnostics)))
	}

	stamps, err := b.stampsOfGCC(ctx, tuned, m)
	if err != nil {
		return 1, errors.New(cproject.FirstError(err))
	}
	result := statusOfGCC(m, stamps)
	isObjectEdited := result.IsRechecked && !m.Link
	hasKnownWarnings := stamps != nil && !result.IsRechecked && tuning.ByFunction == nil && !slices.Contains(tuned.Flags, "-w")
	if status == 0 && (isObjectEdited || hasWarnings && !hasKnownWarnings) {
		diagnostics, err = b.ownDiagnostics(ctx, command)
		if err != nil {
			return 1, err
		}
	}
	if isObjectEdited {
		if err := b.guardEdited(ctx, command, m, flags, &result); err != nil {
			return 1, err
		}
	}
	fmt.Fprint(os.Stderr, diagnostics)
	b.lastLink, b.linkOutput = tuned, diagnostics
	b.applied = append(b.applied, m.winner.Target)
	b.statuses = append(b.statuses, result)
	if isObjectEdited {
		b.say(name + " has changed. Its flags are checked again in each build, until you run 'attune update'")
	}
	return status, nil
}

// stampsOfGCC returns those of the functions that a command has made, or nil if they are not compared. An image's
// take another link, which only attune status and update ask for.
func (b *builder) stampsOfGCC(ctx context.Context, tuned cflags.Command, m match) (map[string]string, error) {
	if m.Functions == nil || m.Link && !b.reportsStatus() {
		return nil, nil
	}
	if !m.Link {
		file, err := object.Read(tuned.Object(b.dir, tuned.Inputs[0]))
		if err != nil {
			return nil, nil // A build that only tries a flag sends the object to /dev/null.
		}
		return gnu.Stamps(file), nil
	}
	folder, err := b.newFolder()
	if err != nil {
		return nil, err
	}
	code, err := gnu.Link(ctx, b.dir, tuned, folder)
	if err != nil {
		return nil, err
	}
	return code.Stamps, nil
}

// statusOfGCC compares those with the entries of a winner.
func statusOfGCC(m match, stamps map[string]string) winners.Status {
	status := winners.Status{Target: m.winner.Target, Path: m.Path}
	if stamps == nil {
		return status
	}
	for _, name := range slices.Sorted(maps.Keys(stamps)) {
		switch m.Functions[name].Code {
		case stamps[name]:
			status.Applying++
		case "":
			status.New = append(status.New, name)
		default:
			status.Changed = append(status.Changed, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.Functions)) {
		if m.Functions[name].Code != "" && stamps[name] == "" {
			status.Gone = append(status.Gone, name)
		}
	}
	status.IsRechecked = !status.Applies() || status.New != nil
	return status
}

// ownDiagnostics returns those of a command without a winner's flags.
func (b *builder) ownDiagnostics(ctx context.Context, command cflags.Command) (string, error) {
	folder, err := b.newFolder()
	if err != nil {
		return "", err
	}
	output := filepath.Join(folder, "own")
	if command.Links() {
		return gnu.LinkAside(ctx, b.dir, command, nil, output)
	}
	return gnu.CompileAside(ctx, b.dir, command, command.Inputs[0], nil, output)
}

// guardEdited returns an error unless a winner's flags still keep the guards in an edited source, and still gain.
func (b *builder) guardEdited(ctx context.Context, command cflags.Command, m match, flags []string, status *winners.Status) error {
	var codes []*gnu.Code
	for _, more := range [][]string{nil, flags} {
		folder, err := b.newFolder()
		if err != nil {
			return err
		}
		code, err := gnu.Compile(ctx, b.dir, command.With("-w"), command.Inputs[0], more, folder)
		if err != nil {
			return errors.New(cproject.FirstError(err))
		}
		codes = append(codes, code)
	}
	own, tuned := codes[0], codes[1]
	guards := gnu.NewGuards(own)
	guards.PlaceApart(m.Placed)
	if broken := guards.Violations(tuned); broken != nil {
		return fmt.Errorf("it has changed, and now %s; run 'attune update'", broken[0].Message)
	}
	if tuned.Size.Stored() > own.Size.Stored() {
		return errLarger
	}
	status.Lost = max(0, m.Saves()-(own.Size.Stored()-tuned.Size.Stored()))
	return nil
}
