package cc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/evaluators/internal/cproject/linkopt"
	"github.com/attune/attune/evaluators/llvm/internal/entry"
	"github.com/attune/attune/evaluators/llvm/internal/lto"
	"github.com/attune/attune/internal/winners"
)

// link runs a command that links, and may compile too.
func (b *builder) link(ctx context.Context, words []string, command cflags.Command) (int, error) {
	if b.file == nil {
		return b.linkPlainly(ctx, words, command)
	}
	matches := b.matchesOfLink(command)
	hasWinner := func(source string) bool { return b.matchesOf(source) != nil }
	needsObjects := slices.ContainsFunc(command.Sources(), hasWinner) ||
		command.Sources() != nil && slices.ContainsFunc(matches, isForModule)
	if needsObjects {
		if err := b.checkSplit(ctx, command); err != nil {
			b.note(strings.Join(command.Sources(), ", "), err)
			return b.linkPlainly(ctx, words, command)
		}
		link, _, status, err := b.compileApart(ctx, command)
		if status != 0 {
			return status, err
		}
		command = link
		words = command.Words()
	}
	if status, isDone := b.linkWithWinners(ctx, command, matches); isDone {
		return status, nil
	}
	return b.linkPlainly(ctx, words, command)
}

var errNoFileForLink = errors.New("its compiles have found " + winners.Name + ", and this link has not. " +
	"Name that file, as in: attune cc --winners FILE clang")

// linkPlainly makes what the compiler would without attune.
func (b *builder) linkPlainly(ctx context.Context, words []string, command cflags.Command) (int, error) {
	command, changed, err := b.finish(ctx, command)
	if err != nil {
		return 1, err
	}
	if changed {
		words = command.Words()
	}
	if changed && b.file == nil && os.Getenv(winners.Variable) == "" {
		b.note(cmp.Or(command.Output, "a.out"), errNoFileForLink)
	}
	b.lastLink = command
	return b.runAsGiven(ctx, words, command)
}

func isForModule(m match) bool { return m.InProcess }

// checkSplit returns an error unless the sources of a link can be compiled apart.
func (b *builder) checkSplit(ctx context.Context, command cflags.Command) error {
	if len(b.matchesOfGCC(command.With("-c"))) > 0 {
		return errors.New("gcc's flags are for one source, and this command links too; compile it with -c")
	}
	return cmp.Or(command.CheckSplit(), b.findTools(ctx, command))
}

// compileApart compiles the sources of a link, and returns the link of their objects, and those by source.
func (b *builder) compileApart(
	ctx context.Context, command cflags.Command,
) (link cflags.Command, objects map[string]string, status int, err error) {
	objects = map[string]string{}
	for _, source := range command.Sources() {
		folder, err := b.newFolder()
		if err != nil {
			return link, nil, 1, err
		}
		objects[source] = cflags.Command{}.Object(folder, source)
		compile := command.CompileOnly(source, objects[source])
		if status, err := b.run(ctx, compile.Words(), compile); status != 0 {
			return link, nil, status, err
		}
	}
	link = command.Rewrite(func(a cflags.Argument) []cflags.Argument {
		if object, isSource := objects[a.Words[0]]; isSource && a.IsInput {
			a = cflags.Input(object)
		}
		return []cflags.Argument{a}
	})
	return link.With("-Qunused-arguments"), objects, 0, nil
}

// linkWithWinners reports whether it has linked. If not, the user's own command is still to run.
func (b *builder) linkWithWinners(ctx context.Context, command cflags.Command, matches []match) (status int, isDone bool) {
	name := cmp.Or(command.Output, "a.out")
	var applied []match
	var statuses []winners.Status
	for _, m := range matches {
		tuned, status, err := b.tuneLink(ctx, command, m)
		b.refuse(name, []match{m}, err)
		if err == nil {
			command = tuned
			applied = append(applied, m)
			statuses = append(statuses, status)
		}
	}
	if applied == nil {
		return 0, false
	}
	// The linker's options may apply though the module's winner does not.
	command, _, err := b.finish(ctx, command)
	if err != nil {
		return 0, false
	}
	var output strings.Builder
	status, _ = runCompiler(ctx, command.Words(), &output)
	// An image that does not fit with its winners fits even less without them.
	if status != 0 && cproject.Overflows(output.String()) == nil {
		b.refuse(name, applied, fmt.Errorf("it does not link so: %s", cproject.FirstError(errors.New(output.String()))))
		return 0, false
	}
	fmt.Fprint(os.Stderr, output.String())
	for i, m := range applied {
		b.use(name, m, statuses[i])
	}
	b.lastLink = command
	b.linkOutput = output.String()
	return status, true
}

// tuneLink returns the link with one more winner.
func (b *builder) tuneLink(ctx context.Context, command cflags.Command, m match) (cflags.Command, winners.Status, error) {
	status := entry.AsTuned(m.winner, m.Source)
	if isForModule(m) {
		tuned, err := b.tuneModule(ctx, command, m)
		if errors.Is(err, errChanged) {
			return b.carryModule(ctx, command, m)
		}
		return tuned, status, err
	}
	if !b.hasSeenLLD && !linkopt.IsLLD(ctx, b.dir, command) {
		return command, status, errors.New("its options are for lld")
	}
	return command.With(linkopt.Flags(m.point.Core().Params)...), status, nil
}

// openLTO returns nil for a link without bitcode. Otherwise it also finds the tools that the link needs.
func (b *builder) openLTO(ctx context.Context, command cflags.Command) (*lto.Link, error) {
	folder, err := b.newFolder()
	if err != nil {
		return nil, err
	}
	link := lto.Read(b.dir, command, folder)
	if link == nil {
		return nil, nil
	}
	if err := b.findTools(ctx, command); err != nil {
		return nil, err
	}
	return link, b.loadLibrary()
}
