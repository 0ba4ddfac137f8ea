package llvm

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/evaluators/llvm/internal/compdb"
	"github.com/attune/attune/evaluators/llvm/internal/guard"
	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
	"github.com/attune/attune/internal/paths"
)

// listSources returns the files of a program: those that the settings name, or
// those of their compilation database.
func (e *evaluator) listSources(ctx context.Context, p *program) (sources []*source, err error) {
	settings, dir := p.Settings, e.setup.Dir
	if settings.Database == "" {
		headers, err := settings.libraryHeaders(ctx)
		if err != nil {
			return nil, err
		}
		for _, name := range settings.Sources {
			sources = append(sources, &source{Name: name, Dir: dir, Argument: argument(name), settings: settings, given: headers})
		}
		return sources, nil
	}
	entries, err := compdb.Read(paths.Within(dir, settings.Database))
	if err != nil {
		return nil, wrong("compile_commands", "%v", err)
	}
	chosen := make([]bool, len(entries))
	for _, pattern := range settings.Sources {
		matched := false
		for _, match := range paths.Glob(dir, pattern) {
			for i, entry := range entries {
				if entry.Path == match || strings.HasPrefix(entry.Path, match+"/") {
					chosen[i], matched = true, true
				}
			}
		}
		if !matched {
			return nil, wrong("sources", "%q matches no file of %s; name files, folders or patterns from the problem's folder", pattern, settings.Database)
		}
	}
	compilers := compilers{}
	for i, entry := range entries {
		if settings.Sources != nil && !chosen[i] {
			p.leave(entry.Object)
			continue
		}
		s := &source{Dir: entry.Dir, Argument: argument(entry.Argument), Outputs: []string{entry.Object}, settings: settings, fault: entry.Fault}
		// Warnings are the business of the project's own build, and other levels give others.
		s.Flags.Compiler, s.given = entry.Command.Compiler, append(entry.Command.Flags, "-w")
		if s.Name, err = filepath.Rel(dir, entry.Path); err != nil {
			return nil, err
		} else if strings.ContainsAny(entry.Dir+entry.Path, "\r\n") {
			s.fault = errors.New("its path holds a line break")
		} else if s.fault == nil && s.Flags.Compiler != nil {
			s.clang, s.fault = compilers.identify(ctx, s.Dir, s.Flags.Compiler)
		}
		sources = append(sources, s)
	}
	return sources, nil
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

// leave links an object of the project's own build as it is, if there is one.
func (p *program) leave(object string) {
	if paths.IsFile(object) {
		p.Others = append(p.Others, object)
	}
}

// admit keeps the sources that can be tuned. A fault ends the run, unless the source
// is one of a database. Entries that give the same code become one.
func (p *program) admit(log hclog.Logger) error {
	var kept []*source
	uses := map[string]int{}
	for _, s := range p.Sources {
		same := slices.IndexFunc(kept, func(other *source) bool { return other.Path == s.Path && other.Stamp == s.Stamp })
		switch {
		case s.fault != nil && p.Settings.Database == "":
			return fmt.Errorf("%s: %w", s.Name, s.fault)
		case s.fault != nil:
			log.Warn(fmt.Sprintf("%s is not tuned, and is built as it was: %s", s.Name, firstError(s.fault)))
			p.leave(s.Outputs[0])
		case same >= 0:
			kept[same].Outputs = append(kept[same].Outputs, s.Outputs...)
		default:
			if uses[s.Name]++; uses[s.Name] > 1 {
				s.Name += fmt.Sprint("#", uses[s.Name])
			}
			kept = append(kept, s)
		}
	}
	if kept == nil {
		return wrong("compile_commands", "%s has no file that can be tuned", p.Settings.Database)
	}
	p.Sources = kept
	var baselines []*guard.Baseline
	for _, s := range kept {
		baselines = append(baselines, s.Guards)
	}
	guard.Connect(baselines)
	return nil
}

// firstError returns the line in which a compiler says what is wrong.
func firstError(err error) string {
	lines := strings.Split(err.Error(), "\n")
	return lines[max(0, slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "error:") }))]
}
