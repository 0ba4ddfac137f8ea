package llvm

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/cflags"
)

func (e *evaluator) programPath() string { return e.scratch(fmt.Sprintf("program-%07d", os.Getpid())) }

// link returns the program of some objects and the baselines of the other sources.
func (e *evaluator) link(ctx context.Context, p *program, objects map[*source]string) ([]byte, error) {
	var files []string
	for _, s := range p.Sources {
		files = append(files, cmp.Or(objects[s], s.Object))
	}
	return e.linker(p).Link(ctx, append(files, p.Others...), e.programPath())
}

func (e *evaluator) linker(p *program) cproject.Linker {
	dir := e.setup.Dir
	if p.Settings.Linker != nil {
		return cproject.Linker{Dir: dir, Command: p.Settings.Linker, Libraries: p.Settings.LDFlags}
	}
	first := p.Sources[0]
	cPlusPlus := slices.ContainsFunc(p.Sources, func(s *source) bool { return cflags.IsCPlusPlus(s.Argument) })
	if cproject.IsBareARM(first.Machine.Triple) {
		bare := cproject.BareProgram{
			Triple:    first.Machine.Triple,
			CPU:       first.Machine.CPU,
			CPlusPlus: cPlusPlus,
			CFlags:    first.Flags.OfCode(),
			LDFlags:   p.Settings.LDFlags,
		}
		return bare.Linker(dir)
	}
	command := []string{e.Tools.Clang, "-Qunused-arguments"}
	if cPlusPlus {
		command = append(command, "--driver-mode=g++")
	}
	// The flags may name libraries, which must follow the objects.
	flags := slices.Concat(p.Settings.CFlags, p.Settings.LDFlags)
	if strings.Contains(first.Machine.Triple, "linux") && !slices.Contains(flags, "-nostdlib") {
		flags = append(flags, "-Wl,--as-needed", "-lm")
	}
	return cproject.Linker{Dir: dir, Command: command, Libraries: flags}
}

// libraryHeaders returns the flags with which a program that attune links with newlib finds its headers.
func (s *settings) libraryHeaders(ctx context.Context) ([]string, error) {
	if !s.links() || s.Linker != nil || !slices.ContainsFunc(s.CFlags, cproject.IsBareARM) {
		return nil, nil
	}
	return cproject.NewlibHeaders(ctx)
}
