package cc

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/evaluators/internal/cproject/record"
	"github.com/attune/attune/internal/paths"
)

// runAndRecord runs a command for a run that is tuning the project, and tells that run of it.
func (b *builder) runAndRecord(ctx context.Context, words []string, command cflags.Command, folder string) (int, error) {
	request, err := record.ReadRequest(folder)
	if err != nil {
		return 1, err
	}
	if request.Compiler != nil && (b.compilesRequested(request, command) || request.SwapsLink && b.isRequestedLink(request, command)) {
		command = withCompiler(command, request)
		words = command.Words()
	}
	if flags := b.requestedFlags(request, command); flags != nil {
		words = slices.Concat(words, flags)
		command = command.With(flags...)
	}
	status, err := b.run(ctx, words, command)
	if err != nil {
		return status, err
	}
	if command.Links() {
		err = b.recordLink(ctx, command, status, request, folder)
	} else if status == 0 {
		err = b.recordCompile(ctx, command, request, folder)
	}
	if err != nil {
		return 1, fmt.Errorf("cannot record the command: %w", err)
	}
	return status, nil
}

func withCompiler(command cflags.Command, request record.Request) cflags.Command {
	command.Compiler = request.Compiler
	return command.Rewrite(func(a cflags.Argument) []cflags.Argument {
		if cflags.IsLevel(a.Words[0]) && a.Words[0] != "-O0" {
			a.Words = []string{request.Level}
		} else if !a.IsInput && slices.ContainsFunc(request.Dropped, func(prefix string) bool { return strings.HasPrefix(a.Words[0], prefix) }) {
			return nil
		}
		return []cflags.Argument{a}
	})
}

func (b *builder) compilesRequested(request record.Request, command cflags.Command) bool {
	return slices.ContainsFunc(command.Sources(), func(source string) bool {
		return slices.Contains(request.Sources, filepath.Clean(paths.Within(b.dir, source)))
	})
}

func (b *builder) isRequestedLink(request record.Request, command cflags.Command) bool {
	return command.Links() && command.Program(b.dir) == request.Link
}

func (b *builder) requestedFlags(request record.Request, command cflags.Command) (flags []string) {
	if b.compilesRequested(request, command) {
		flags = request.CompileFlags
	}
	if b.isRequestedLink(request, command) {
		flags = slices.Concat(flags, request.LinkFlags)
	}
	return flags
}

func (b *builder) newEntry(command cflags.Command, output, folder string) record.Entry {
	return record.Entry{
		Dir: b.dir, Command: command, Output: output, Copy: record.NewFile(folder),
		Applied: b.applied, Notes: b.notes, Statuses: b.statuses,
	}
}

// recordCompile adds an entry for each object.
func (b *builder) recordCompile(ctx context.Context, command cflags.Command, request record.Request, folder string) error {
	for _, input := range command.Inputs {
		output := command.Object(b.dir, input)
		if !paths.IsFile(output) {
			continue // A build that only tries a flag sends the object to /dev/null.
		}
		entry := b.newEntry(command, output, folder)
		entry.Source = input
		if err := errors.Join(cproject.CopyFile(output, entry.Copy), markAsChecked(output)); err != nil {
			return err
		}
		if request.Examine {
			if err := b.recordUntouched(ctx, command, &entry, folder); err != nil {
				return err
			}
		}
		if err := record.Add(folder, entry); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) recordLink(
	ctx context.Context, command cflags.Command, status int, request record.Request, folder string,
) error {
	entry := b.newEntry(command, command.Program(b.dir), folder)
	if status != 0 {
		entry.Overflows = cproject.Overflows(b.linkOutput)
	}
	if entry.Overflows == nil && (status != 0 || !paths.IsFile(entry.Output)) {
		return nil
	}
	var err error
	unstripped := b.lastLink.KeepingSymbols()
	isStripped := len(unstripped.Arguments) < len(b.lastLink.SplitLinkerLists().Arguments)
	if isStripped || entry.Overflows != nil {
		err = cproject.LinkAnyway(ctx, b.dir, unstripped, entry.Copy)
	} else {
		err = cproject.CopyFile(entry.Output, entry.Copy)
	}
	if err == nil && request.Examine && entry.Output == request.Link {
		err = b.examine(ctx, &entry, folder)
	}
	if err != nil {
		return err
	}
	return record.Add(folder, entry)
}
