package llvm

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/llvm/internal/object"
	"github.com/attune/attune/evaluators/llvm/internal/phases"
	"github.com/attune/attune/evaluators/llvm/internal/recipe"
	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
)

// A source is one target.
type source struct {
	// Name is the path that the problem gives, and Stem that of the exported
	// object without ".o".
	Name, Stem string
	// IR and Object are files: the front end's output, and the baseline.
	IR, Object         string
	IRHash, ObjectHash core.Hash
	Baseline           object.Size
	Fingerprint        core.Hash
	// Phases are those about the source's own functions.
	Phases []*phases.Phase
	Frozen []string
	// Unlinkable names the functions that have only an inline definition here,
	// and that the baseline never calls: nothing shows that any object has them.
	Unlinkable []string

	byName map[string]*phases.Phase
}

func (e *evaluator) source(name string) (*source, error) {
	if i := slices.IndexFunc(e.Sources, func(s *source) bool { return s.Name == name }); i >= 0 {
		return e.Sources[i], nil
	}
	return nil, fmt.Errorf("there is no source %q", name)
}

// argument keeps clang from taking the name for a flag or a file of flags.
func (s *source) argument() string {
	if strings.HasPrefix(s.Name, "-") || strings.HasPrefix(s.Name, "@") {
		return "./" + s.Name
	}
	return s.Name
}

func (s *source) checkImports(imports []string) error {
	for _, name := range imports {
		if slices.Contains(s.Unlinkable, name) {
			return &core.Failure{Cause: core.CauseBuild, Message: fmt.Sprintf("the code calls %s, which has only an inline definition, and might not link", name)}
		}
	}
	return nil
}

// stems names each object after its source. Sources of one name keep their
// folders, and then their extensions, to tell them apart.
func stems(names []string) []string {
	forms := []func(string) string{
		func(name string) string { return strings.TrimSuffix(filepath.Base(name), filepath.Ext(name)) },
		func(name string) string { return strings.TrimSuffix(inside(name), filepath.Ext(name)) },
		inside,
	}
	stems := make([]string, len(names))
	for _, form := range forms {
		uses := map[string]int{}
		for _, stem := range stems {
			uses[stem]++
		}
		for i, stem := range stems {
			if stem == "" || uses[stem] > 1 {
				stems[i] = form(names[i])
			}
		}
	}
	return stems
}

// inside turns a path into one that stays within a folder.
func inside(path string) string {
	return strings.ReplaceAll(strings.TrimPrefix(filepath.Clean(path), "/"), "../", "__/")
}

func (e *evaluator) compileSources(ctx context.Context) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	faults := make([]error, len(e.Settings.Sources))
	for i, stem := range stems(e.Settings.Sources) {
		s := &source{Name: e.Settings.Sources[i], Stem: stem, IR: e.scratch(fmt.Sprintf("%d.bc", i)), Object: e.scratch(fmt.Sprintf("%d.o", i))}
		e.Sources = append(e.Sources, s)
		group.Go(func() error {
			faults[i] = e.compile(ctx, s)
			return nil
		})
	}
	_ = group.Wait() // The faults are reported in the sources' order.
	for i, s := range e.Sources {
		if faults[i] == nil {
			faults[i] = e.inspect(s)
		}
		if faults[i] != nil {
			return fmt.Errorf("%s: %w", s.Name, faults[i])
		}
	}
	return nil
}

func (e *evaluator) clang(ctx context.Context, flags []string, more ...string) error {
	_, err := toolchain.Output(ctx, e.setup.Dir, slices.Concat([]string{e.Tools.Clang}, flags, more)...)
	return err
}

func (e *evaluator) compile(ctx context.Context, s *source) error {
	if err := e.clang(ctx, e.Settings.baselineFlags(), "-c", s.argument(), "-o", s.Object); err != nil {
		return err
	}
	// Debug information changes no size. The export keeps it; the search is
	// several times faster without.
	return e.clang(ctx, e.Settings.frontEndFlags(), "-g0", s.argument(), "-o", s.IR)
}

func readObject(path string) (size object.Size, imports map[string]bool, hash core.Hash, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return size, nil, hash, err
	}
	file, err := object.Parse(data)
	if err != nil {
		return size, nil, hash, fmt.Errorf("%w; attune tunes C files for targets that use ELF", err)
	}
	imports, err = file.Imports()
	return file.Size(), imports, core.HashOf(data), err
}

func (e *evaluator) inspect(s *source) error {
	var (
		imports map[string]bool
		err     error
	)
	if s.Baseline, imports, s.ObjectHash, err = readObject(s.Object); err != nil {
		return err
	}
	ir, err := os.ReadFile(s.IR)
	if err != nil {
		return fmt.Errorf("clang made no IR of it, so it is not C: %w", err)
	}
	s.IRHash = core.HashOf(ir)
	start, err := e.newEngine().Start(s.IRHash, func() ([]byte, error) { return ir, nil })
	if err != nil {
		return err
	}
	for _, f := range start.Functions() {
		switch {
		case f.Borrowed && !imports[f.Name]:
			s.Unlinkable = append(s.Unlinkable, f.Name)
		case !recipe.Nameable(f.Name):
		case f.Frozen:
			s.Frozen = append(s.Frozen, f.Name)
		case f.Inlinable && e.Settings.Phases == nil:
			s.Phases = append(s.Phases, phases.Inlining(f.Name)...)
		}
	}
	return nil
}
