package cproject

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/attune/attune/internal/proc"
)

// These come with newlib, the C library for ARM without an operating system.
const (
	bareGCC = "arm-none-eabi-gcc"
	bareGXX = "arm-none-eabi-g++"
)

var bareARM = regexp.MustCompile(`^(--target=)?(arm|thumb)(v[\w.]+)?-(?:(?:unknown|none)-)*eabi(hf)?$`)

// IsBareARM reports whether a target triple, or a --target flag, is for ARM without an operating system.
func IsBareARM(triple string) bool { return bareARM.MatchString(triple) }

// NewlibHeaders returns the flags with which another compiler than gcc finds newlib's headers.
func NewlibHeaders(ctx context.Context) ([]string, error) {
	if _, err := exec.LookPath(bareGCC); err != nil {
		return nil, errors.New("found no " + bareGCC + ", which links the program. Name another linker, " +
			"or on Debian or Ubuntu install it with:\n  sudo apt-get install gcc-arm-none-eabi libnewlib-arm-none-eabi")
	}
	return LibraryHeaders(ctx, []string{bareGCC})
}

// LibraryHeaders does so for the C library of any gcc.
func LibraryHeaders(ctx context.Context, gcc []string) ([]string, error) {
	// gcc lists its folders of headers, one to a line. Its own are of no use to another compiler.
	listing, err := proc.Command{Args: slices.Concat(gcc, []string{"-E", "-Wp,-v", "-x", "c", "-"})}.CombinedOutput(ctx)
	var flags []string
	for line := range strings.Lines(listing) {
		dir := filepath.Clean(strings.TrimSpace(line))
		if strings.HasPrefix(line, " /") && !strings.Contains(dir, "/gcc/") {
			flags = append(flags, "-idirafter", dir)
		}
	}
	return flags, err
}

// A BareProgram is one for ARM without an operating system.
type BareProgram struct {
	Triple, CPU string
	CPlusPlus   bool
	// CFlags are those of a source, and LDFlags the user's for the linker.
	CFlags, LDFlags []string
}

// Linker links it in dir with the newlib for its machine, and with the semihosting that the simulator serves.
func (p BareProgram) Linker(dir string) Linker {
	driver := bareGCC
	if p.CPlusPlus {
		driver = bareGXX
	}
	command := []string{driver, "-mcpu=" + p.CPU}
	if strings.HasPrefix(p.Triple, "thumb") {
		command = append(command, "-mthumb")
	}
	if strings.HasSuffix(p.Triple, "hf") {
		command = append(command, "-mfloat-abi=hard")
		for _, flag := range p.CFlags {
			if strings.HasPrefix(flag, "-mfpu=") {
				command = append(command, flag)
			}
		}
	}
	if !slices.Contains(p.LDFlags, "--specs=rdimon.specs") {
		command = append(command, "--specs=rdimon.specs")
	}
	return Linker{Dir: dir, Command: command, Libraries: append(slices.Clone(p.LDFlags), "-lm")}
}
