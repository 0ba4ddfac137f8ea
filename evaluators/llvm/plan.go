package llvm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/llvm/internal/phases"
	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
	"github.com/attune/attune/internal/paths"
)

// revision is part of every fingerprint. Raise it with any change that gives a point other
// states or code. Raise rulesRevision instead where only the metrics or the guards change:
// stored winners are then judged again, and not lost.
const revision, rulesRevision = 1, 1

const planName = "plan.json"

// A plan is what a problem comes to once the tools have been asked and the
// sources compiled. The first worker makes it and the others read it, so all
// see the same sources even if the user edits them meanwhile.
type plan struct {
	// Dir is the problem's folder where the plan was made.
	Dir      string
	Tools    *toolchain.Toolchain
	Programs []*program
	// Menus are shared by programs.
	Menus map[string]*menu
}

// A program is the sources of [evaluator], or of one [[target]].
type program struct {
	// Name is that of the [[target]].
	Name     string
	Settings *settings
	Sources  []*source
	// Others are objects that are linked as the project built them.
	Others []string
	Menu   string
	// Check is nil if attune links and runs nothing.
	Check *expectation
}

// A target is the sources that one point is applied to: one file or, of a
// [[target]] or when speed is tuned, the whole program.
type target struct {
	name    string
	program *program
	sources []*source
	// phases holds those that its points may name.
	phases map[string]*phases.Phase
}

func (e *evaluator) listTargets() {
	for _, p := range e.Programs {
		switch {
		case p.Name != "":
			e.targets = append(e.targets, &target{name: p.Name, program: p, sources: p.Sources})
		case e.dynamic && len(p.Sources) > 1:
			e.targets = append(e.targets, &target{name: "program", program: p, sources: p.Sources})
		default:
			for _, s := range p.Sources {
				e.targets = append(e.targets, &target{name: s.Name, program: p, sources: []*source{s}})
			}
		}
	}
}

func (e *evaluator) target(name string) (*target, error) {
	if i := slices.IndexFunc(e.targets, func(t *target) bool { return t.name == name }); i >= 0 {
		return e.targets[i], nil
	}
	return nil, fmt.Errorf("there is no target %q", name)
}

func (t *target) fingerprint(tools *toolchain.Toolchain, dynamic bool) core.Hash {
	texts := []string{fmt.Sprint(revision, tools.Identity, dynamic)}
	if check := t.program.Check; check != nil {
		texts = append(texts, check.Fingerprint.String())
	}
	for _, s := range t.sources {
		texts = append(texts, fmt.Sprintf("%q %v %v %v", s.Flags.ForBaseline(), s.Machine, s.IRHash, s.ObjectHash))
	}
	return core.HashOf(texts...)
}

// rules covers what the guards and the phase "baseline" depend on, beside the fingerprint.
func (t *target) rules() core.Hash {
	texts := []string{fmt.Sprint(rulesRevision)}
	for _, s := range t.sources {
		texts = append(texts, fmt.Sprint(s.BaselineIRHash, s.Guards.Reentries, s.Guards.Unlinkable, s.Guards.Settled))
	}
	return core.HashOf(texts...)
}

func (e *evaluator) scratch(name string) string { return filepath.Join(e.setup.Scratch, name) }

func (e *evaluator) loadPlan(ctx context.Context, log hclog.Logger) error {
	e.plan = &plan{Dir: e.setup.Dir, Menus: map[string]*menu{}}
	path := e.scratch(planName)
	saved, err := os.ReadFile(path)
	if err == nil {
		if err := json.Unmarshal(saved, e.plan); err != nil {
			return err
		} else if e.Dir == e.setup.Dir {
			return e.loadLibrary()
		}
		err = e.adoptPlan(ctx)
	} else if errors.Is(err, fs.ErrNotExist) {
		err = e.makePlan(ctx, log)
	}
	if err != nil {
		return err
	}
	if saved, err = json.Marshal(e.plan); err != nil {
		return err
	}
	return os.WriteFile(path, saved, 0o666)
}

func (e *evaluator) makePlan(ctx context.Context, log hclog.Logger) (err error) {
	setups := e.setup.Targets
	if setups == nil {
		setups = []core.TargetSetup{{Settings: e.setup.Settings}}
	}
	var (
		all   []*source
		names []string
	)
	for _, t := range setups {
		p := &program{Name: t.Name}
		if p.Settings, err = readSettings(e.setup.For(t)); err == nil {
			p.Sources, err = e.listSources(ctx, p)
		}
		if e.Programs = append(e.Programs, p); err == nil && !reflect.DeepEqual(p.Settings.LLVM, e.Programs[0].Settings.LLVM) {
			err = wrong("llvm", "all targets have one LLVM; give it in [evaluator] alone")
		}
		if err != nil {
			return t.Blame(err)
		}
		all = append(all, p.Sources...)
	}
	if !slices.ContainsFunc(all, func(s *source) bool { return s.fault == nil }) {
		// A project that gcc builds should hear that, and not be told to install LLVM.
		return setups[0].Blame(e.Programs[0].admit(log))
	}
	if err := e.findTools(ctx, e.Programs[0].Settings.LLVM, all); err != nil {
		return err
	}
	log.Debug("found LLVM", "clang", e.Tools.Clang, "library", e.Tools.Library)
	registry, err := phases.Read(ctx, e.Tools)
	if err := cmp.Or(err, e.loadLibrary()); err != nil {
		return err
	}
	e.prepare(ctx, all, registry)
	all = nil
	for i, p := range e.Programs {
		if err = cmp.Or(ctx.Err(), p.admit(log)); err == nil {
			err = cmp.Or(e.checkMetrics(p), e.chooseMenu(ctx, p, registry))
		}
		if err == nil && p.Settings.links() {
			p.Check, err = e.expect(ctx, p, log)
		}
		if err != nil {
			return setups[i].Blame(err)
		}
		for _, s := range p.Sources {
			all, names = append(all, s), append(names, filepath.Join(strings.ReplaceAll(p.Name, "/", "_"), inside(s.Name)))
		}
	}
	for i, stem := range stems(names) {
		all[i].Stem = stem
	}
	if slices.ContainsFunc(all, func(s *source) bool { return !s.Parts }) && !e.dynamic {
		log.Warn("with debug information, this LLVM cannot give each function its own sequence; drop -g, or use a newer LLVM", "version", e.Tools.Major)
	}
	for i, p := range e.Programs {
		if err := e.expectAgain(ctx, p); err != nil {
			return setups[i].Blame(err)
		}
	}
	return nil
}

// findTools takes the LLVM that the problem names, or else that of the project's compiler.
func (e *evaluator) findTools(ctx context.Context, setting *core.Value, sources []*source) (err error) {
	own := slices.IndexFunc(sources, func(s *source) bool { return s.clang.Path != "" })
	switch {
	case setting != nil && strings.Contains(setting.String(), "/"):
		e.Tools, err = toolchain.Find(ctx, paths.Within(e.setup.Dir, setting.String()))
	case setting != nil:
		e.Tools, err = toolchain.Find(ctx, setting.String())
	case own >= 0:
		e.Tools, err = sources[own].clang.Tools(ctx)
	default:
		e.Tools, err = toolchain.Find(ctx, os.Getenv("ATTUNE_LLVM"))
	}
	if _, missing := exec.LookPath("make"); missing != nil {
		err = cmp.Or(err, errors.New("found no make, which builds the winners. On Debian or Ubuntu, install it with:\n  sudo apt-get install make"))
	}
	return err
}
