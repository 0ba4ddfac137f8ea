// Package cc is the command attune cc, which stands in for a compiler.
package cc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/internal/cproject/record"

	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
	"github.com/attune/attune/internal/winners"
)

// run takes the arguments after "attune cc", and returns the exit status.
func run(ctx context.Context, args []string) (status int, err error) {
	path, shared, words := cflags.SplitOwn(args)
	dir, err := os.Getwd()
	if err != nil {
		return 1, err
	}
	named := cflags.NamesCompiler(words)
	if !named {
		words = slices.Insert(words, 0, "clang")
	}
	// A command that cannot be read is left to the compiler, which says what is wrong with it.
	command, _ := cflags.Parse(dir, words)
	if slices.Contains(command.Flags, "-E") && isRunByCcache() {
		// ccache cannot know of the winners, and would answer with objects that lack them. After this
		// failure, it runs the real command and keeps nothing.
		return 1, nil
	}
	file, err := findWinners(cmp.Or(os.Getenv(winners.Variable), path), command.Sources())
	if err != nil {
		return 2, err
	}
	if !named {
		words[0], err = usualCompiler(ctx, file)
		if err != nil {
			return 1, err
		}
		command.Compiler = []string{words[0]}
	}
	b := &builder{file: file, shared: shared, dir: dir}
	defer b.removeScratch()
	if folder := os.Getenv(record.Variable); folder != "" && (command.Compiles() || command.Links()) {
		return b.runAndRecord(ctx, words, command, folder)
	}
	return b.run(ctx, words, command)
}

func isRunByCcache() bool {
	parent, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", os.Getppid())) // Only Linux can tell.
	return filepath.Base(parent) == "ccache"
}

// findWinners reads the file that is named, or else the nearest one in or above the
// folder of the first source, or of the command. It returns nil if there is none.
func findWinners(named string, sources []string) (*winners.File, error) {
	if named == os.DevNull {
		return nil, nil
	}
	if named != "" {
		return winners.Read(named)
	}
	places := []string{winners.Name}
	if len(sources) > 0 {
		places = []string{sources[0], winners.Name}
	}
	for _, from := range places {
		dir, err := filepath.Abs(from)
		if err != nil {
			return nil, err
		}
		for dir != filepath.Dir(dir) {
			dir = filepath.Dir(dir)
			if file, err := winners.Read(filepath.Join(dir, winners.Name)); !errors.Is(err, os.ErrNotExist) {
				return file, err
			}
		}
	}
	return nil, nil
}

// usualCompiler is the clang that the winners are for, or else any.
func usualCompiler(ctx context.Context, file *winners.File) (string, error) {
	if file != nil {
		major, _, _ := strings.Cut(file.LLVM, ".")
		if tools, err := toolchain.Find(ctx, cmp.Or(os.Getenv("ATTUNE_LLVM"), major)); err == nil {
			return tools.Clang, nil
		}
	}
	tools, err := toolchain.Find(ctx, os.Getenv("ATTUNE_LLVM"))
	if err != nil {
		return "", err
	}
	return tools.Clang, nil
}
