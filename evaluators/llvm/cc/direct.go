package cc

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/evaluators/internal/cproject/record"
	"github.com/attune/attune/evaluators/llvm/internal/entry"
	"github.com/attune/attune/evaluators/llvm/internal/inprocess"
	"github.com/attune/attune/evaluators/llvm/internal/recipe"
	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
	"github.com/attune/attune/internal/proc"
	"github.com/attune/attune/internal/winners"
)

// compileDirectly builds the winner of a command's one source, and nothing else, if the IR is that
// which the winner was checked on. It reports whether it did. If not, it has printed nothing, and
// the long way finds out why.
func (b *builder) compileDirectly(ctx context.Context, command cflags.Command) bool {
	if len(command.Inputs) != 1 || len(command.Sources()) != 1 || !makesOnlyAnObject(command) {
		return false
	}
	for _, m := range b.matchesOf(command.Inputs[0]) {
		if m.InProcess && m.point != nil && b.tryDirectly(ctx, command, m) == nil {
			b.use(command.Inputs[0], m, entry.AsTuned(m.winner, m.Source))
			return true
		}
	}
	return false
}

// makesOnlyAnObject reports whether the front end writes all other files that a command asks for.
func makesOnlyAnObject(command cflags.Command) bool {
	isPlain := toolchain.Job(command.Flags).CheckInstrumenting(command.Flags) == nil
	return isPlain && command.SideFile() == "" && !command.Mentions("-fstack-usage") &&
		!command.Mentions("-ftime-trace") && !command.Mentions("-MJ") && command.Output != os.DevNull
}

func (b *builder) tryDirectly(ctx context.Context, command cflags.Command, m match) error {
	if err := b.findTools(ctx, command); err != nil {
		return err
	}
	source := command.Inputs[0]
	output := command.Object(b.dir, source)
	o := recipe.Object{Dir: b.dir, Source: source, Flags: toolchain.Flags{Compiler: command.Compiler}}
	if err := b.tune(&o, m); err != nil {
		return err
	}
	// The front end gets all of the user's flags, and so gives their warnings and their dependency file.
	o.Flags.Own = slices.Concat(command.Flags, dependencyFlags(command, source))
	var warnings bytes.Buffer
	front := proc.Command{
		Args:   slices.Concat(command.Compiler, inprocess.FirstIRFlags(o), []string{source, "-o", "-"}),
		Env:    []string{winners.Variable + "=" + os.DevNull, record.Variable + "="},
		Stderr: &warnings,
	}
	ir, err := front.Output(ctx)
	if err != nil {
		return err
	}
	o.Flags.Own, _, err = cflags.Clean(append(slices.Clone(command.Flags), "-w"))
	if err != nil {
		return err
	}
	if err := b.checkInput([]byte(ir), o, m); err != nil {
		return err
	}
	object, err := b.applyAndGenerate(ctx, []byte(ir), o, m)
	if err != nil {
		return err
	}
	if err := installContent(output, object); err != nil {
		return err
	}
	_, _ = warnings.WriteTo(os.Stderr) // The object is made, whether or not anyone listens.
	return nil
}

// dependencyFlags spell out the names that the compiler would take from the command's output.
func dependencyFlags(command cflags.Command, source string) (flags []string) {
	has := func(prefixes ...string) bool {
		return slices.ContainsFunc(command.Flags, func(flag string) bool {
			return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(flag, prefix) })
		})
	}
	if !has("-MD", "-MMD", "-Wp,-MD", "-Wp,-MMD") {
		return nil
	}
	output := cmp.Or(command.Output, command.Object("", source))
	if !has("-MF", "-Wp,-MD,", "-Wp,-MMD,") {
		flags = append(flags, "-MF", strings.TrimSuffix(output, filepath.Ext(output))+".d")
	}
	if !has("-MT", "-MQ") {
		flags = append(flags, "-MQ", output)
	}
	return flags
}

// checkInput returns an error unless some IR is that which a winner was checked on.
func (b *builder) checkInput(ir []byte, o recipe.Object, m match) error {
	if err := b.loadLibrary(); err != nil {
		return err
	}
	stamps, err := entry.Stamps(b.library, ir)
	if err == nil && !entry.IsAsTuned(m.winner, m.Source, stamps, o.Flags.Own) {
		return errChanged
	}
	return err
}

var errChanged = errors.New("its code has changed")

// applyAndGenerate returns the content of an object.
func (b *builder) applyAndGenerate(ctx context.Context, ir []byte, o recipe.Object, m match) ([]byte, error) {
	ir, err := inprocess.Apply(b.library, ir, o)
	if err != nil {
		return nil, err
	}
	if m.WithoutClang {
		if object, err := inprocess.GenerateWithoutClang(b.library, ir, o); err == nil {
			return object, nil
		}
	}
	folder, err := b.newFolder()
	if err != nil {
		return nil, err
	}
	prefix := filepath.Join(folder, "attune-tuned")
	if err := inprocess.Generate(ctx, ir, o, prefix); err != nil {
		return nil, err
	}
	return os.ReadFile(prefix + ".o")
}
