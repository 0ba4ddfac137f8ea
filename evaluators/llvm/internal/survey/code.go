package survey

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/attune/attune/evaluators/llvm/internal/capi"
	"github.com/attune/attune/evaluators/llvm/internal/inprocess"
	"github.com/attune/attune/internal/paths"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/llvm/internal/guard"
	"github.com/attune/attune/evaluators/llvm/internal/irtext"
	"github.com/attune/attune/evaluators/llvm/internal/recipe"
	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
)

// Code is one build of a source.
type Code struct {
	// Object and IR are files: the object, and what the code generator made it from.
	Object, IR string
	Hash       core.Hash
	Size       object.Size
	Symbols    []irtext.Symbol
	Functions  []*guard.Function
	Usage      StackUsage
}

// FunctionSizes gives that of each function by name.
func (c *Code) FunctionSizes() map[string]int64 {
	sizes := map[string]int64{}
	for _, f := range c.Functions {
		sizes[f.Name] = f.Size
	}
	return sizes
}

// Baseline builds a source's. The files that it writes begin with a prefix.
func Baseline(ctx context.Context, tools *toolchain.Toolchain, o recipe.Object, prefix string) (*Code, error) {
	forObject := append(o.Flags.ForBaseline(), "-c")
	forIR := o.Flags.ForBaselineIR()
	if o.Optimised != "" {
		o.Source = o.Optimised
		forObject = o.Flags.ForBackEnd()
		forIR = o.Flags.ForFrontEnd()
	}
	if err := compile(ctx, o, append(forObject, "-fstack-usage"), prefix+".o"); err != nil {
		return nil, err
	}
	if err := compile(ctx, o, append(forIR, "-g0"), prefix+".ir"); err != nil {
		return nil, err
	}
	if err := stripIR(ctx, tools, o, prefix+".ir"); err != nil {
		return nil, err
	}
	return readCode(ctx, tools, prefix)
}

// Tuned builds a source by its phases in a folder, as the export's Makefile does. If that
// has been done there before, it only reads the result.
func Tuned(ctx context.Context, tools *toolchain.Toolchain, o recipe.Object, dir string) (*Code, error) {
	o.Inspect = true
	o.Stem = "tuned"
	prefix := filepath.Join(dir, o.Stem)
	if _, err := os.Stat(prefix + ".ir"); err != nil {
		if err := (recipe.Recipe{Tools: tools, Objects: []recipe.Object{o}}).Make(ctx, dir); err != nil {
			return nil, err
		}
	}
	return readCode(ctx, tools, prefix)
}

// TunedInProcess is [Tuned] as attune cc builds a project's winners.
func TunedInProcess(
	ctx context.Context, tools *toolchain.Toolchain, library *capi.Library, o recipe.Object, dir string,
) (*Code, error) {
	prefix := filepath.Join(dir, "tuned")
	if paths.IsFile(prefix + ".o") {
		return readCode(ctx, tools, prefix)
	}
	ir, err := inprocess.FirstIR(ctx, o)
	if err != nil {
		return nil, err
	}
	ir, err = inprocess.Apply(library, ir, o)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	o.Inspect = true
	if err := inprocess.Generate(ctx, ir, o, prefix); err != nil {
		return nil, err
	}
	return readCode(ctx, tools, prefix)
}

// readCode reads the files of a build, which begin with a prefix.
func readCode(ctx context.Context, tools *toolchain.Toolchain, prefix string) (*Code, error) {
	c := &Code{Object: prefix + ".o", IR: prefix + ".ir"}
	data, err := os.ReadFile(c.Object)
	if err != nil {
		return nil, err
	}
	file, err := object.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%w; attune tunes C files for targets that use ELF", err)
	}
	c.Hash = core.HashOf(data)
	c.Size = file.Size()
	c.Symbols, err = readSymbols(ctx, tools, c.IR)
	if err != nil {
		return nil, err
	}
	// A source without functions gives no such file.
	usage, err := os.ReadFile(prefix + ".su")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	c.Usage = ParseStackUsage(string(usage))
	c.Functions, err = guard.Functions(c.Symbols, file, c.Usage.frames())
	return c, err
}

func readSymbols(ctx context.Context, tools *toolchain.Toolchain, ir string) ([]irtext.Symbol, error) {
	text, err := cproject.Output(ctx, "", tools.Opt, "-S", "-strip-debug", "-disable-verify",
		"-passes=name-anon-globals,inferattrs", ir)
	if err != nil {
		return nil, fmt.Errorf("clang made no IR of it, so it is not C: %w", err)
	}
	module, err := irtext.Parse(text)
	if err != nil {
		return nil, err
	}
	return module.Symbols(), nil
}
