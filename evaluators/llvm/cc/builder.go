package cc

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/evaluators/internal/cproject/record"
	"github.com/attune/attune/evaluators/llvm/internal/capi"
	"github.com/attune/attune/evaluators/llvm/internal/lto"
	"github.com/attune/attune/evaluators/llvm/internal/phases"
	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
	"github.com/attune/attune/internal/proc"
	"github.com/attune/attune/internal/winners"
)

// A builder runs one command of a project's build, with the winners that are for it.
type builder struct {
	// file is nil if there are no winners.
	file *winners.File
	// shared gives the global point to a source that has no winner, or has changed.
	shared bool
	// dir is where the command runs.
	dir string

	// Each of these is set when it is first needed.
	scratch  string
	tools    *toolchain.Toolchain
	registry *phases.Registry
	library  *capi.Library

	// hasSeenLLD says that a merge has shown the linker to be lld, which saves asking it.
	hasSeenLLD bool

	// applied, notes and statuses are as in [record.Entry].
	applied, notes []string
	statuses       []winners.Status
	// isQuiet keeps the notes from the user.
	isQuiet bool
	// lastLink is the link that ran last, and linkOutput is what it said, if that was kept.
	lastLink   cflags.Command
	linkOutput string
}

// run takes a command both as it was given and as it was parsed, and returns its exit status.
func (b *builder) run(ctx context.Context, words []string, command cflags.Command) (int, error) {
	b.lastLink = command
	switch {
	case len(b.matchesOfGCC(command)) > 0:
		return b.runGCC(ctx, words, command)
	case b.file != nil && command.Compiles():
		return b.compileAll(ctx, words, command)
	case command.Links():
		status, err := b.link(ctx, words, command)
		return status, cmp.Or(err, lto.RestoreDependencies(b.dir, command, b.scratch))
	}
	return b.runAsGiven(ctx, words, command)
}

// compileAll builds a winner directly where that is known to be safe. Otherwise it first runs the
// compiler's command just as it is, and then replaces each object that has a winner.
func (b *builder) compileAll(ctx context.Context, words []string, command cflags.Command) (int, error) {
	if canLeaveUntouched(command) && b.wantsUntouched(command.Inputs[0]) {
		return b.compileUntouched(ctx, words, command)
	}
	if b.compileDirectly(ctx, command) {
		return 0, nil
	}
	status, err := b.runAsGiven(ctx, words, command)
	if status != 0 {
		return status, err
	}
	for _, source := range command.Sources() {
		b.refuse(source, b.matchesOf(source), b.replace(ctx, command, source))
	}
	return 0, nil
}

// runAsGiven leaves the diagnostics, the files and the status to the compiler.
func (b *builder) runAsGiven(ctx context.Context, words []string, command cflags.Command) (int, error) {
	if !command.Links() || os.Getenv(record.Variable) == "" {
		return runCompiler(ctx, words, os.Stderr)
	}
	var output strings.Builder
	status, err := runCompiler(ctx, words, io.MultiWriter(os.Stderr, &output))
	b.linkOutput = output.String()
	return status, err
}

func runCompiler(ctx context.Context, words []string, stderr io.Writer) (status int, err error) {
	compiler := proc.Command{Args: words, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: stderr}
	result, err := compiler.Run(ctx)
	if result.State == nil {
		return 1, err
	}
	if err != nil {
		return max(1, result.State.ExitCode()), nil
	}
	return 0, nil
}

// note tells the user why a file is built without its winner, unless the error is nil.
func (b *builder) note(file string, err error) {
	if err == nil {
		return
	}
	note := fmt.Sprintf("%s is built without its winner: %v", file, err)
	b.notes = append(b.notes, note)
	b.say(note)
}

func (b *builder) say(note string) {
	if !b.isQuiet {
		fmt.Fprintln(os.Stderr, "attune cc: note:", note)
	}
}

// refuse is like note, and also counts the first of a file's winners as lost.
func (b *builder) refuse(file string, matches []match, err error) {
	b.note(file, err)
	if err == nil || matches == nil || matches[0].point == nil {
		return
	}
	m := matches[0]
	b.statuses = append(b.statuses, winners.Status{Target: m.winner.Target, Path: m.Path, Refusal: err.Error(), Lost: m.Saves()})
}

// use notes that a file is built with a winner, and tells the user if that has had to change.
func (b *builder) use(file string, m match, status winners.Status) {
	b.applied = append(b.applied, m.winner.Target)
	if m.point != nil && !m.shared {
		b.statuses = append(b.statuses, status)
	}
	if count := len(status.Changed); count > 0 {
		b.say(fmt.Sprintf("%s has changed in %s. Its winner is checked again in each build, until you run 'attune update'",
			file, english.Plural(count, "function", "")))
	}
}

// newFolder returns one that lasts as long as the command does.
func (b *builder) newFolder() (folder string, err error) {
	if b.scratch == "" {
		b.scratch, err = os.MkdirTemp("", "attune-cc-")
		if err != nil {
			return "", err
		}
	}
	return os.MkdirTemp(b.scratch, "")
}

func (b *builder) removeScratch() {
	_ = os.RemoveAll(b.scratch) // What is left in the temporary folder does no harm.
}
