package cc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/llvm/internal/recipe"
	"github.com/attune/attune/evaluators/llvm/internal/survey"
	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
	"github.com/attune/attune/internal/paths"
	"github.com/attune/attune/internal/winners"
)

// replace puts the winner of a source in place of the compiler's object. It returns an error
// where the source has a winner that it cannot be built with, and the object is then untouched.
func (b *builder) replace(ctx context.Context, command cflags.Command, source string) error {
	matches := b.matchesOf(source)
	path := command.Object(b.dir, source)
	switch {
	case matches == nil && (!b.shared || b.file.Global() == nil):
		return nil
	case !paths.IsFile(path):
		// A build that only tries a flag sends the object to /dev/null.
		return nil
	}
	if err := b.findTools(ctx, command); err != nil {
		return err
	}
	job, o, err := b.readCommand(ctx, command, source)
	if err != nil {
		return err
	}
	m, err := b.choose(ctx, &o, job.Level(), matches)
	if err != nil {
		return err
	}
	if m.point == nil && m.Baseline == job.Level() {
		return markAsChecked(path)
	}
	scratch, err := b.newFolder()
	if err != nil {
		return err
	}
	code, status, err := b.build(ctx, o, m, scratch)
	if err != nil {
		return err
	}
	if err := install(path, code.Object); err != nil {
		return err
	}
	b.use(source, m, status)
	if usage := job.Value("-stack-usage-file"); usage != "" {
		return rewriteStackUsage(paths.Within(b.dir, usage), source, code)
	}
	return nil
}

// readCommand returns what the command comes to for one of its sources.
func (b *builder) readCommand(
	ctx context.Context, c cflags.Command, source string,
) (job toolchain.Job, o recipe.Object, err error) {
	if flag := c.SideFile(); flag != "" {
		return nil, o, fmt.Errorf("%s writes a file about the compiler's own object", flag)
	}
	o = recipe.Object{Dir: b.dir, Source: source, Flags: toolchain.Flags{Compiler: c.Compiler}}
	o.Flags.Own, _, err = cflags.Clean(append(slices.Clone(c.Flags), "-w"))
	if err != nil {
		return nil, o, err
	}
	o.Flags.Own, err = toolchain.WithoutPrecompiled(ctx, b.dir, c.Compiler, o.Flags.Own)
	if err != nil {
		return nil, o, err
	}
	if cflags.IsIR(source) {
		ofModule, err := toolchain.FlagsOfIR(ctx, b.tools, b.dir, source)
		if err != nil {
			return nil, o, err
		}
		o.Flags.Own = append(ofModule, o.Flags.Own...)
	}
	job, err = toolchain.AskDriver(ctx, b.dir,
		slices.Concat(c.Compiler, c.Flags, []string{source, "-o", c.Object(b.dir, source)}))
	if err != nil {
		return nil, o, err
	}
	return job, o, job.CheckInstrumenting(c.Flags)
}

// install writes the winner. While a project's check runs, it must not outlive the run that
// is testing it, so the build folder gets only a link to it.
func install(path, winner string) error {
	content, err := os.ReadFile(winner)
	if err != nil {
		return err
	}
	return installContent(path, content)
}

func installContent(path string, content []byte) error {
	if folder := os.Getenv(winners.CheckVariable); folder != "" {
		return object.Link(path, content, folder)
	}
	return object.Replace(path, content)
}

// markAsChecked shows a run whose check is under way that the compiler's own object has
// come through attune cc.
func markAsChecked(path string) error {
	folder := os.Getenv(winners.CheckVariable)
	if folder == "" || object.IsLinked(path, folder) {
		return nil
	}
	return install(path, path)
}

func rewriteStackUsage(path, source string, code *survey.Code) error {
	old, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		// The source has no functions.
		return nil
	}
	if err != nil {
		return err
	}
	return object.Replace(path, []byte(code.Usage.Text(survey.ParseStackUsage(string(old)), source)))
}
