package llvm

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/arm"
)

// bareGCC has the C library for ARM without an operating system, which clang lacks.
const bareGCC = "arm-none-eabi-gcc"

var isBareARM = regexp.MustCompile(`^(--target=)?(arm|thumb)(v[\w.]+)?-(?:(?:unknown|none)-)*eabi(hf)?$`).MatchString

func needsCounts(needs []string) bool {
	return slices.ContainsFunc(needs, func(metric string) bool { return slices.Contains(arm.Metrics, metric) })
}

// libraryHeaders returns the flags with which a program that is to be simulated finds newlib.
func (s *settings) libraryHeaders(ctx context.Context) ([]string, error) {
	if !s.links() || s.Linker != nil || !slices.ContainsFunc(s.CFlags, isBareARM) {
		return nil, nil
	} else if _, err := exec.LookPath(bareGCC); err != nil {
		return nil, errors.New("found no " + bareGCC + ", which links the program. Name another linker, or on Debian or Ubuntu install it with:\n  sudo apt-get install gcc-arm-none-eabi libnewlib-arm-none-eabi")
	}
	// gcc lists its folders of headers, one to a line. Its own are of no use to clang.
	said, err := exec.CommandContext(ctx, bareGCC, "-E", "-Wp,-v", "-x", "c", "-").CombinedOutput()
	var flags []string
	for line := range strings.Lines(string(said)) {
		dir := filepath.Clean(strings.TrimSpace(line))
		if strings.HasPrefix(line, " /") && !strings.Contains(dir, "/gcc/") {
			flags = append(flags, "-idirafter", dir)
		}
	}
	return flags, err
}

// simulated reports whether the check runs the program on the simulator.
func (p *program) simulated() bool {
	return isBareARM(p.Sources[0].Machine.Triple) && p.Settings.Check != nil && p.Settings.Check[0] == programWord
}

// checkMetrics refuses those that a program's machine does not have.
func (e *evaluator) checkMetrics(p *program) error {
	switch {
	case p.simulated() && slices.Contains(e.setup.Needs, seconds):
		return wrong("cflags", "are for an ARM machine, which is simulated and has no seconds; use the metric cycles")
	case p.simulated():
		return nil
	case needsCounts(e.setup.Needs):
		return wrong("cflags", `must choose an ARM machine for the simulator to count on, as in: cflags = ["--target=arm-none-eabi", "-mcpu=cortex-m4"]; and a check must begin with %s`, programWord)
	case p.Settings.Model != "":
		return wrong("model", "is for a check that runs on the ARM simulator, and this one does not")
	}
	return nil
}

// bareLinker returns the command that links with the library for a source's machine.
func bareLinker(p *program, cPlusPlus bool) []string {
	s, gcc := p.Sources[0], bareGCC
	if cPlusPlus {
		gcc = strings.TrimSuffix(gcc, "cc") + "++"
	}
	command := []string{gcc, "-mcpu=" + s.Machine.CPU}
	if strings.HasPrefix(s.Machine.Triple, "thumb") {
		command = append(command, "-mthumb")
	}
	if strings.HasSuffix(s.Machine.Triple, "hf") {
		command = append(command, "-mfloat-abi=hard")
		command = append(command, slices.DeleteFunc(s.Flags.OfCode(), func(flag string) bool { return !strings.HasPrefix(flag, "-mfpu=") })...)
	}
	if !slices.Contains(p.Settings.LDFlags, "--specs=rdimon.specs") {
		command = append(command, "--specs=rdimon.specs")
	}
	return command
}

func (e *evaluator) expectSimulated(ctx context.Context, s *settings, program []byte) (*expectation, error) {
	check, err := arm.NewCheck(e.setup.Dir, s.Model, s.Check[1:], s.Stdin, s.Inputs)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, e.setup.Timeout)
	defer cancel()
	if err := check.Expect(ctx, program); err != nil {
		return nil, wrong("check", "fails on the baseline: %v", err)
	}
	fingerprint := check.Fingerprint()
	return &expectation{Simulated: check, Fingerprint: core.HashOf(program, fingerprint[:])}, nil
}
