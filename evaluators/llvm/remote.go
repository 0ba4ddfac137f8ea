package llvm

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
	"github.com/attune/attune/internal/paths"
)

// A worker on another machine gets the plan, with the front end's output, in place of the
// sources. So it needs no headers, and its code cannot differ by a path in __FILE__.

// files returns the paths of those that the preparation has made of a source.
func (s *source) files() []*string {
	files := []*string{&s.IR, &s.BaselineIR, &s.Object}
	if s.OrderedIR != "" {
		files = append(files, &s.OrderedIR)
	}
	return files
}

// workerFiles returns what such a worker needs.
func (e *evaluator) workerFiles() []string {
	files := []string{e.scratch(planName)}
	for _, p := range e.Programs {
		for _, s := range p.Sources {
			for _, path := range s.files() {
				files = append(files, *path)
			}
		}
		if p.Expected == nil {
			continue
		}
		s := p.Settings
		files = slices.Concat(files, p.Others, s.Inputs)
		for _, word := range slices.Concat([]string{s.Stdin}, s.Check, s.Linker, s.LDFlags, s.CFlags) {
			for _, name := range strings.Split(strings.TrimPrefix(word, "-T"), ",") {
				if paths.IsFile(paths.Within(e.Dir, name)) {
					files = append(files, name)
				}
			}
			if folder, ok := strings.CutPrefix(word, "-L"); ok && !filepath.IsAbs(folder) {
				files = append(files, paths.Glob(e.Dir, filepath.Join(folder, "lib*"))...)
			}
		}
	}
	return files
}

// adoptPlan fits a plan from another machine to this one, and proves that its checks pass here.
func (e *evaluator) adoptPlan(ctx context.Context) (err error) {
	made := e.Tools
	e.Tools, err = toolchain.Find(ctx, cmp.Or(os.Getenv("ATTUNE_LLVM"), strconv.Itoa(made.Major)))
	if err != nil {
		return err
	}
	if e.Tools.Version != made.Version {
		return fmt.Errorf("LLVM: the run has %s, and the worker %s", made.Version, e.Tools.Version)
	}
	e.Registry.Tools = e.Tools
	if err := e.loadLibrary(); err != nil {
		return err
	}
	from := e.Dir
	e.Dir = e.setup.Dir
	for _, p := range e.Programs {
		e.relocate(p, from)
		if p.Expected == nil {
			continue
		}
		baseline, err := e.link(ctx, p, nil)
		if err == nil {
			_, err = e.runCheck(ctx, p, baseline)
		}
		if err != nil {
			return fmt.Errorf("the baseline fails its check on the worker, which may lack a library, "+
				"or a file that is to be listed in inputs: %s", err.Error())
		}
	}
	return nil
}

// relocate points a program's paths at this machine's copies. from is the problem's folder on the run's machine.
func (e *evaluator) relocate(p *program, from string) {
	moved := func(path string) string {
		relative, err := filepath.Rel(from, path)
		if err == nil && paths.IsFile(filepath.Join(e.Dir, relative)) {
			return filepath.Join(e.Dir, relative)
		}
		return path
	}
	for _, s := range p.Sources {
		for _, path := range s.files() {
			*path = e.scratch(filepath.Base(*path))
		}
	}
	p.Settings.Stdin = moved(p.Settings.Stdin)
	for _, words := range [][]string{p.Others, p.Settings.Check, p.Settings.Linker, p.Settings.LDFlags} {
		for i := range words {
			words[i] = moved(words[i])
		}
	}
}
