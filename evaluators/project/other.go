package project

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/evaluators/internal/cproject/record"
	"github.com/attune/attune/evaluators/llvm"
)

// adviseOnCompiler builds a project of gcc's with clang, or one of clang's with gcc. It returns a sentence if that is smaller.
func (e *evaluator) adviseOnCompiler(ctx context.Context) ([]string, error) {
	r := e.recording
	first := slices.IndexFunc(r.Entries, func(entry record.Entry) bool { return entry.Command.Sources() != nil && !r.isForAnotherProgram(entry) })
	if first < 0 || e.gcc != nil && e.clang != nil {
		return nil, nil
	}
	swap := toGCC
	if e.gcc != nil {
		swap = toClang
	}
	request := swap(ctx, r.Entries[first], r.Link.Command)
	if request.Compiler == nil {
		return nil, nil
	}
	request.Sources = r.sourcesFor(func(_, _ cflags.Command) bool { return true })
	saved, err := e.tryRequest(ctx, request)
	if saved <= 0 {
		return nil, err
	}
	how := []string{filepath.Base(request.Compiler[0]), request.Level}
	for _, flag := range []string{"-fomit-frame-pointer", "-fuse-ld=lld"} {
		if slices.Contains(slices.Concat(request.CompileFlags, request.LinkFlags), flag) {
			how = append(how, flag)
		}
	}
	const format = "%s would save the baseline %d bytes, and attune can tune that too; that image has not been tested."
	return []string{fmt.Sprintf(format, strings.Join(how, " "), saved)}, nil
}

// tripleOf returns the machine that a compile is for, or "".
func tripleOf(ctx context.Context, compile record.Entry) string {
	words := slices.Concat(compile.Command.Compiler, targetFlags(compile.Command), []string{"-dumpmachine"})
	triple, _ := cproject.Output(ctx, compile.Dir, words...) // Advice may be left out.
	return strings.TrimSpace(triple)
}

func targetFlags(command cflags.Command) (flags []string) {
	for _, a := range command.Arguments {
		if strings.HasPrefix(a.Words[0], "--target") || a.Words[0] == "-target" {
			flags = append(flags, a.Words...)
		}
	}
	return flags
}

// toClang returns a request without a compiler if none is installed. gcc goes on linking, for it knows its libraries.
func toClang(ctx context.Context, compile record.Entry, link cflags.Command) (request record.Request) {
	clang, err := llvm.FindClang(ctx)
	if err != nil {
		return request
	}
	triple := tripleOf(ctx, compile)
	request.Compiler = []string{clang, "--target=" + triple}
	request.Level = "-Oz"
	request.CompileFlags = []string{"-w"}
	request.Dropped = []string{"-flto-", "-ffat-lto-objects"}
	if !compile.Command.Mentions("omit-frame-pointer") {
		request.CompileFlags = append(request.CompileFlags, "-fomit-frame-pointer")
	}
	if cproject.IsBareARM(triple) && !compile.Command.Mentions("short-enums") {
		request.CompileFlags = append(request.CompileFlags, "-fshort-enums")
	}
	if !strings.Contains(triple, "linux") {
		headers, _ := cproject.LibraryHeaders(ctx, compile.Command.Compiler) // The build shows whether it needs them.
		request.CompileFlags = append(request.CompileFlags, headers...)
	}
	if compile.Command.Mentions("-flto") {
		lld, _ := cproject.Output(ctx, "", clang, "-print-prog-name=ld.lld")
		request.LinkFlags = []string{"-fuse-ld=lld", "-B" + filepath.Dir(strings.TrimSpace(lld))}
		if link.Sources() == nil {
			request.LinkFlags = append(request.LinkFlags, "-fno-lto") // lld does that for clang's objects by itself.
		}
	}
	return request
}

// toGCC returns a request without a compiler if none is installed for the machine. Only with -flto does gcc link too.
func toGCC(ctx context.Context, compile record.Entry, link cflags.Command) (request record.Request) {
	triple := tripleOf(ctx, compile)
	machine, _, _ := strings.Cut(triple, "-")
	prefix := machine + "-linux-gnu-"
	if cproject.IsBareARM(triple) {
		prefix = "arm-none-eabi-"
	} else if strings.HasPrefix(machine, "riscv") && !strings.Contains(triple, "linux") {
		prefix = "riscv64-unknown-elf-"
	}
	driver := "gcc"
	if strings.Contains(strings.Join(link.Compiler, " "), "++") {
		driver = "g++"
	}
	if _, err := exec.LookPath(prefix + driver); err != nil {
		return request
	}
	request.Compiler = []string{prefix + driver}
	request.Level = "-Os"
	request.CompileFlags = []string{"-w"}
	request.Dropped = []string{"--target", "-target", "-flto=", "-fuse-ld="}
	if compile.Command.Mentions("-flto") {
		request.CompileFlags = append(request.CompileFlags, "-flto")
		request.LinkFlags = []string{"-flto"}
		request.SwapsLink = true
	}
	return request
}
