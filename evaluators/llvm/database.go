package llvm

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/compdb"
	"github.com/attune/attune/evaluators/internal/cproject/guard"
	"github.com/attune/attune/evaluators/internal/setting"
	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
	"github.com/attune/attune/internal/paths"
)

// listSources returns the files of a program: those that the settings name, or
// those of their compilation database.
func (e *evaluator) listSources(ctx context.Context, p *program) ([]*source, error) {
	if p.Settings.Database != "" {
		return e.readDatabase(ctx, p)
	}
	headers, err := p.Settings.libraryHeaders(ctx)
	if err != nil {
		return nil, err
	}
	var sources []*source
	for _, name := range p.Settings.Sources {
		sources = append(sources, &source{
			Name:     name,
			Dir:      e.setup.Dir,
			Argument: cproject.AsArgument(name),
			settings: p.Settings,
			given:    headers,
		})
	}
	return sources, nil
}

// readDatabase returns the entries that the settings choose. The objects of the others are linked as they are.
func (e *evaluator) readDatabase(ctx context.Context, p *program) ([]*source, error) {
	dir := e.setup.Dir
	entries, err := compdb.Read(paths.Within(dir, p.Settings.Database))
	if err != nil {
		return nil, setting.Errorf("compile_commands", "%v", err)
	}
	chosen := make([]bool, len(entries))
	for _, pattern := range p.Settings.Sources {
		matching := compdb.Matching(entries, dir, pattern)
		if matching == nil {
			return nil, setting.Errorf("sources",
				"%q matches no file of %s; name files, folders or patterns from the problem's folder",
				pattern, p.Settings.Database)
		}
		for _, i := range matching {
			chosen[i] = true
		}
	}
	var sources []*source
	compilers := compilers{}
	for i, entry := range entries {
		if p.Settings.Sources != nil && !chosen[i] {
			p.linkAsBuilt(entry.Object)
			continue
		}
		s, err := e.sourceOf(ctx, p, entry, compilers)
		if err != nil {
			return nil, err
		}
		sources = append(sources, s)
	}
	return sources, nil
}

// sourceOf returns the source that a project's own build compiles by an entry.
func (e *evaluator) sourceOf(ctx context.Context, p *program, entry compdb.Entry, compilers compilers) (*source, error) {
	name, err := filepath.Rel(e.setup.Dir, entry.Path)
	if err != nil {
		return nil, err
	}
	s := &source{
		Name:     name,
		Dir:      entry.Dir,
		Argument: cproject.AsArgument(entry.Argument),
		Flags:    toolchain.Flags{Compiler: entry.Command.Compiler},
		Outputs:  []string{entry.Object},
		settings: p.Settings,
		// Warnings are the business of the project's own build, and other levels give others.
		given: append(entry.Command.Flags, "-w"),
		fault: entry.Fault,
	}
	if strings.ContainsAny(entry.Dir+entry.Path, "\r\n") {
		s.fault = errors.New("its path holds a line break")
	} else if s.fault == nil && s.Flags.Compiler != nil {
		s.clang, s.fault = compilers.identify(ctx, s.Dir, s.Flags.Compiler)
	}
	return s, nil
}

// compilers remembers what each of a project's compilers said of itself.
type compilers map[string]identity

type identity struct {
	clang toolchain.Compiler
	err   error
}

func (c compilers) identify(ctx context.Context, dir string, words []string) (toolchain.Compiler, error) {
	// A relative path names another program in each folder.
	key := fmt.Sprintf("%q %q", dir, words)
	known, asked := c[key]
	if !asked {
		known.clang, known.err = toolchain.Identify(ctx, dir, words)
		c[key] = known
	}
	return known.clang, known.err
}

// linkAsBuilt links an object of the project's own build as it is, if there is one.
func (p *program) linkAsBuilt(object string) {
	if paths.IsFile(object) {
		p.Others = append(p.Others, object)
	}
}

// isSameCode reports whether two entries compile one file in the same way.
func isSameCode(ctx context.Context, a, b *source) bool {
	if a.Path != b.Path {
		return false
	}
	stamp, err := a.takeStamp(ctx)
	other, otherErr := b.takeStamp(ctx)
	return err == nil && otherErr == nil && stamp == other
}

// keepTunable keeps the sources that can be tuned. A fault ends the run, unless the source
// is one of a database. Entries that give the same code become one.
func (p *program) keepTunable(ctx context.Context, log hclog.Logger) error {
	var kept []*source
	uses := map[string]int{}
	for _, s := range p.Sources {
		same := slices.IndexFunc(kept, func(other *source) bool { return s.fault == nil && isSameCode(ctx, other, s) })
		switch {
		case s.fault != nil && s.Outputs == nil:
			return fmt.Errorf("%s: %w", s.Name, s.fault)
		case s.fault != nil:
			log.Warn(fmt.Sprintf("%s is not tuned, and is built as it was: %s", s.Name, cproject.FirstError(s.fault)))
			p.linkAsBuilt(s.Outputs[0])
		case same >= 0:
			kept[same].Outputs = append(kept[same].Outputs, s.Outputs...)
		default:
			uses[s.Name]++
			if uses[s.Name] > 1 {
				s.Name += fmt.Sprint("#", uses[s.Name])
			}
			kept = append(kept, s)
		}
	}
	if kept == nil && p.Image != nil {
		return setting.Errorf("build", "compiles no file of %s that can be tuned: %s",
			p.Image.Name, cproject.FirstError(p.Sources[0].fault))
	}
	if kept == nil {
		return setting.Errorf("compile_commands", "%s has no file that can be tuned", p.Settings.Database)
	}
	p.Sources = kept
	var baselines []*guard.Baseline
	for _, s := range kept {
		baselines = append(baselines, s.Guards)
	}
	guard.Connect(baselines)
	return nil
}
