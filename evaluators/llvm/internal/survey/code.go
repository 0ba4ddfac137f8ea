package survey

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/attune/attune/evaluators/llvm/internal/inprocess"
	"github.com/attune/attune/internal/paths"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject/guard"
	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/internal/cproject/symtab"
	"github.com/attune/attune/evaluators/llvm/internal/irtext"
	"github.com/attune/attune/evaluators/llvm/internal/recipe"
)

// Code is one build of a source.
type Code struct {
	// Object and IR are files: the object, and what the code generator made it from.
	Object, IR string
	// First and Middle are the files of a winner's earlier stages, as in [recipe.Object.Inspect].
	First, Middle string
	Hash          core.Hash
	Size          object.Size
	Symbols       []symtab.Symbol
	Definitions   []irtext.Function
	Functions     []*guard.Function
	// Shares has the bytes that each function adds to the object.
	Shares map[string]int64
	Usage  StackUsage
	// Took is the time of a baseline's compile.
	Took time.Duration

	outlinedCalls []string
	// imports names all that the object needs others to define.
	imports []string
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
func (v Surveyor) Baseline(ctx context.Context, o recipe.Object, prefix string) (*Code, error) {
	forObject := append(o.Flags.ForBaseline(), "-c")
	forIR := o.Flags.ForBaselineIR()
	if o.Optimised != "" {
		o.Source = o.Optimised
		forObject = o.Flags.ForBackEnd()
		forIR = o.Flags.ForFrontEnd()
	}
	dumps := prefix + "-dumps"
	started := time.Now()
	if err := compile(ctx, o, slices.Concat(forObject, []string{"-fstack-usage"}, v.dumpFlags(dumps)), prefix+".o"); err != nil {
		return nil, err
	}
	took := time.Since(started)

	ir := prefix + ".ir"
	if !takeDump(dumps, ir) {
		if err := compile(ctx, o, append(forIR, "-g0"), ir); err != nil {
			return nil, err
		}
	}
	if err := v.rewriteAsText(o, ir); err != nil {
		return nil, err
	}
	code, err := v.readCode(prefix)
	if err != nil {
		return nil, err
	}
	code.Took = took
	return code, nil
}

// OrderedIR writes the text of the baseline's IR, with the order of its use lists.
func OrderedIR(ctx context.Context, o recipe.Object, path string) error {
	return compile(ctx, o, append(o.Flags.ForBaselineIR(), "-Xclang", "-emit-llvm-uselists", "-g0"), path)
}

// dumpFlags have a compile leave its last IR in a folder, which saves a second compile. The pass is the
// last that changes a module when clang optimises.
func (v Surveyor) dumpFlags(folder string) []string {
	if !v.Registry.HasFlag("ir-dump-directory") {
		return nil
	}
	return []string{
		"-fdiscard-value-names", "-Xclang", "-mllvm", "-Xclang", "-print-after=rel-lookup-table-converter",
		"-Xclang", "-mllvm", "-Xclang", "-ir-dump-directory=" + folder,
	}
}

// takeDump moves the one file of a folder to a path, and reports whether there was just one.
func takeDump(folder, path string) bool {
	entries, _ := os.ReadDir(folder) // There is no such folder if the pass has not run.
	return len(entries) == 1 && os.Rename(filepath.Join(folder, entries[0].Name()), path) == nil
}

// Tuned builds a source by its phases in a folder, as the export's Makefile does. If that
// has been done there before, it only reads the result.
func (v Surveyor) Tuned(ctx context.Context, o recipe.Object, dir string) (*Code, error) {
	o.Inspect = true
	o.Stem = "tuned"
	prefix := filepath.Join(dir, o.Stem)
	if _, err := os.Stat(prefix + ".ir"); err != nil {
		if err := (recipe.Recipe{Tools: v.Registry.Tools, Objects: []recipe.Object{o}}).Make(ctx, dir); err != nil {
			return nil, err
		}
	}
	return v.readCode(prefix)
}

// TunedInProcess is [Surveyor.Tuned] as attune cc builds a project's winners.
func (v Surveyor) TunedInProcess(ctx context.Context, o recipe.Object, dir string) (*Code, error) {
	prefix := filepath.Join(dir, "tuned")
	if paths.IsFile(prefix + ".o") {
		return v.readCode(prefix)
	}
	ir, err := inprocess.FirstIR(ctx, o)
	if err != nil {
		return nil, err
	}
	middle, last, err := inprocess.ApplyInStages(v.Library, ir, o)
	if err != nil {
		return nil, err
	}
	err = errors.Join(os.MkdirAll(dir, 0o777), os.WriteFile(prefix+".first", ir, 0o666), os.WriteFile(prefix+".middle", middle, 0o666))
	if err != nil {
		return nil, err
	}
	return v.Generate(ctx, last, o, dir)
}

// Generate has clang make the object of a source's last IR, in a folder.
func (v Surveyor) Generate(ctx context.Context, ir []byte, o recipe.Object, dir string) (*Code, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	o.Inspect = true
	prefix := filepath.Join(dir, "tuned")
	if err := inprocess.Generate(ctx, ir, o, prefix); err != nil {
		return nil, err
	}
	return v.readCode(prefix)
}

// readCode reads the files of a build, which begin with a prefix.
func (v Surveyor) readCode(prefix string) (*Code, error) {
	c := &Code{Object: prefix + ".o", IR: prefix + ".ir", First: prefix + ".first", Middle: prefix + ".middle"}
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
	c.Shares = file.FunctionShares()
	_, c.imports = file.Symbols()
	module, err := v.readIR(c.IR)
	if err != nil {
		return nil, err
	}
	c.Symbols = module.Symbols()
	c.Definitions = module.Functions()
	// A source without functions gives no such file.
	usage, err := os.ReadFile(prefix + ".su")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	c.Usage = ParseStackUsage(string(usage))
	c.outlinedCalls, err = guard.OutlinedCalls(file, c.Symbols)
	if err != nil {
		return nil, err
	}
	c.Functions, err = guard.Functions(c.Symbols, file, c.Usage.frames())
	return c, err
}
