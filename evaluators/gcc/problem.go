package gcc

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/arm"
	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/evaluators/internal/cproject/compdb"
	"github.com/attune/attune/evaluators/internal/gnu"
	"github.com/attune/attune/evaluators/internal/setting"
	"github.com/attune/attune/internal/paths"
)

// settings are the keys of [evaluator].
type settings struct {
	Sources  []string `json:"sources" doc:"C or C++ files. With compile_commands, the ones to tune."`
	Database string   `json:"compile_commands" doc:"A project's compilation database."`
	Compiler string   `json:"compiler" doc:"The gcc that builds the sources, such as arm-none-eabi-gcc."`
	CFlags   []string `json:"cflags" doc:"Flags for gcc, one to an item. Their level is the one to beat."`
	Check    []string `json:"check" doc:"A command whose output must match the baseline's. The sources are then one program."`
	LDFlags  []string `json:"ldflags" doc:"Flags for linking that program."`
	Model    string   `json:"model" doc:"The cycle model of a check that is simulated."`
	Stdin    string   `json:"stdin" doc:"A file for the check's standard input."`
	Inputs   []string `json:"inputs" doc:"Files that the check reads but does not name."`
	Verify   bool     `json:"verify" doc:"Run each winner's machine code against the baseline's, on generated inputs."`
}

var defaultSettings = settings{Compiler: "gcc", Verify: true}

const (
	seconds = "seconds"
	stack   = "stack"
)

func metricNames() []string {
	return append([]string{"size", "text", "data", "bss", stack, seconds}, arm.Metrics...)
}

// runs reports whether the objective uses a metric of the running program.
func (t *Tuner) runs() bool {
	return slices.ContainsFunc(t.setup.Needs, func(name string) bool { return name == seconds || slices.Contains(arm.Metrics, name) })
}

// An evaluator is the tuner of a problem's sources.
type evaluator struct {
	*Tuner
	settings settings
}

// Open starts the evaluator.
func Open(ctx context.Context, setup core.Setup, log hclog.Logger) (core.Evaluator, error) {
	return open(ctx, setup, log)
}

func open(ctx context.Context, setup core.Setup, log hclog.Logger) (*evaluator, error) {
	e := &evaluator{Tuner: &Tuner{setup: setup}, settings: defaultSettings}
	s := &e.settings
	if err := setup.Decode(s); err != nil {
		return nil, err
	}
	e.verifies = s.Verify
	if e.runs() && s.Check == nil {
		s.Check = []string{cproject.ProgramWord}
	}
	switch {
	case setting.HasSpace(setup):
		return nil, setting.Errorf("use", "gcc has a space of its own; remove [space] and [[param]]")
	case setup.Targets != nil:
		return nil, setting.Errorf("use", "gcc takes no [[target]]; give each program a problem file of its own")
	case s.Sources == nil && s.Database == "":
		return nil, setting.Errorf("sources", `must name at least one C file, as in: sources = ["main.c"]; or give compile_commands`)
	case s.Check != nil && (s.Database != "" || !slices.ContainsFunc(s.Check, namesProgram)):
		return nil, setting.Errorf("check", "must run {program}, which is made of plain sources. "+
			"To have a project's own tests judge the winners, use 'attune shrink --check'")
	}
	return e, e.loadUnits(func() error {
		units, err := e.listUnits(ctx)
		if err != nil {
			return err
		}
		return e.prepareAll(ctx, units, log, func(u *unit, baseline string) error { return e.expect(ctx, u, baseline, log) })
	})
}

func namesProgram(word string) bool { return strings.Contains(word, cproject.ProgramWord) }

func (e *evaluator) listUnits(ctx context.Context) ([]*unit, error) {
	s, dir := e.settings, e.setup.Dir
	if s.Database != "" {
		entries, err := compdb.Read(paths.Within(dir, s.Database))
		if err != nil {
			return nil, setting.Errorf("compile_commands", "%v", err)
		}
		entries, err = compdb.Choose(entries, s.Sources, dir)
		if err != nil {
			return nil, setting.Errorf("sources", "%v", err)
		}
		for i := range entries {
			entries[i].Command = entries[i].Command.With(s.CFlags...)
		}
		return e.unitsOfEntries(entries)
	}

	if err := cproject.CheckFiles(dir, "sources", s.Sources); err != nil {
		return nil, err
	}
	identity, err := gnu.Identify(ctx, dir, []string{s.Compiler})
	if err != nil {
		return nil, setting.Errorf("compiler", "%q is no gcc that can be run; install it, or name another", s.Compiler)
	}
	level := "-Os"
	if e.runs() {
		level = "-O2"
	}
	words := slices.Concat([]string{s.Compiler}, s.CFlags)
	if !slices.ContainsFunc(s.CFlags, cflags.IsLevel) {
		words = append(words, level)
	}
	command, err := cflags.Parse(dir, words)
	if err != nil {
		return nil, setting.Errorf("cflags", "%v", err)
	}
	if s.Check == nil && command.Mentions("-flto") {
		return nil, setting.Errorf("cflags", "have -flto, which leaves no code in an object; use 'attune shrink', or give a check")
	}
	var entries []compdb.Entry
	for _, source := range s.Sources {
		entries = append(entries, compdb.NewEntry(dir, command, source))
	}
	if s.Check == nil {
		return e.unitsOfEntries(entries)
	}
	return []*unit{e.programOf(entries, command, isBareARM(identity))}, nil
}

func isBareARM(identity string) bool {
	_, triple, _ := strings.Cut(identity, " for ")
	return cproject.IsBareARM(triple)
}

// programOf links some sources. One for bare ARM gets the semihosting that the simulator serves.
func (e *evaluator) programOf(entries []compdb.Entry, command cflags.Command, isBare bool) *unit {
	u := &unit{Name: "program", Link: &link{Dir: e.setup.Dir, Objects: map[string]int{}}}
	words := command.Words()
	for i, entry := range entries {
		u.Compiles = append(u.Compiles, compileOf(entry))
		object := fmt.Sprint(i, ".o")
		u.Link.Objects[object] = i
		words = append(words, object)
	}
	if len(entries) == 1 {
		u.Name = e.settings.Sources[0]
	}
	words = slices.Concat(words, e.settings.LDFlags, []string{"-lm"})
	if isBare && !slices.Contains(words, "--specs=rdimon.specs") {
		words = append(words, "--specs=rdimon.specs")
	}
	u.Link.Command, _ = cflags.Parse(e.setup.Dir, words) // A missing response file is the linker's to report.
	return u
}

func (e *evaluator) checkOf(u *unit) cproject.Check {
	s := e.settings
	return cproject.Check{
		Dir: e.setup.Dir, Command: s.Check, Stdin: s.Stdin, Inputs: s.Inputs, LDFlags: s.LDFlags, Model: s.Model,
		Path:      filepath.Join(e.setup.Scratch, fmt.Sprintf("program-%07d", os.Getpid())),
		Timeout:   e.setup.Timeout,
		Simulated: isBareARM(u.GCC) && s.Check[0] == cproject.ProgramWord,
	}
}

// expect learns what the candidates of a program must do.
func (e *evaluator) expect(ctx context.Context, u *unit, baseline string, log hclog.Logger) error {
	if u.Link == nil {
		return nil
	}
	check := e.checkOf(u)
	if e.runs() && slices.Contains(e.setup.Needs, seconds) == check.Simulated {
		return setting.Errorf("compiler", "decides the metric: a program for bare ARM is simulated and has cycles, and any other has seconds")
	}
	program, err := os.ReadFile(baseline)
	if err != nil {
		return err
	}
	u.Expected, err = check.Expect(ctx, program, log)
	if err != nil {
		return err
	}
	u.Fingerprint = core.HashOf(u.Fingerprint[:], u.Expected.Fingerprint[:])
	return check.Confirm(ctx, u.Expected)
}

// Measure implements [core.Evaluator].
func (e *evaluator) Measure(ctx context.Context, request core.Request) (core.Metrics, error) {
	u, err := e.unit(request.Target)
	if err != nil || u.Expected == nil {
		return nil, err
	}
	path := e.keptPath(u, request.Point)
	program, err := os.ReadFile(path)
	if err != nil {
		if _, err := e.build(ctx, u, request.Point, true); err != nil {
			return nil, err
		}
		program, err = os.ReadFile(path)
	}
	if err != nil {
		return nil, err
	}
	metrics, err := e.checkOf(u).Run(ctx, program, u.Expected)
	if !e.runs() {
		return nil, err
	}
	return metrics, err
}
