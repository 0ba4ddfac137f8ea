package cc

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/internal/winners"
)

// Status compiles a source in a folder as attune cc would, and says what has become of its winners. It keeps no object.
func Status(ctx context.Context, file *winners.File, dir string, compiler []string, source string) ([]winners.Status, error) {
	b := &builder{file: file, dir: dir, isQuiet: true}
	defer b.removeScratch()
	folder, err := b.newFolder()
	if err != nil {
		return nil, err
	}
	object := filepath.Join(folder, "status.o")
	command, err := cflags.Parse(dir, slices.Concat(compiler, []string{"-c", source, "-o", object}))
	// Any file will do as the compiler's object, which the winner only replaces.
	if err := errors.Join(err, os.WriteFile(object, nil, 0o666)); err != nil {
		return nil, err
	}
	if len(b.matchesOfGCC(command)) > 0 {
		_, err := b.runGCC(ctx, command.Words(), command)
		return b.statuses, err
	}
	b.refuse(source, b.matchesOf(source), b.replace(ctx, command, source))
	return b.statuses, nil
}
