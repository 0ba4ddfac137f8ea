package llvm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/setting"
	"github.com/attune/attune/evaluators/llvm/internal/phases"
	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
	"github.com/attune/attune/internal/paths"
)

const planName = "plan.json"

// A plan is what a problem comes to once the tools have been asked and the
// sources compiled. The first evaluator makes it and the others read it, so all
// see the same sources even if the user edits them meanwhile.
type plan struct {
	// Dir is the problem's folder where the plan was made.
	Dir      string
	Tools    *toolchain.Toolchain
	Registry *phases.Registry
	Programs []*program
	// BaseSpaces are shared by programs.
	BaseSpaces map[string]*baseSpace
}

// A program is the sources of [evaluator], or of one [[target]].
type program struct {
	// Name is that of the [[target]].
	Name     string
	Settings *settings
	Sources  []*source
	// Others are objects that are linked as the project built them.
	Others []string
	// BaseSpace is its key in the plan's BaseSpaces.
	BaseSpace string
	// Expected is nil if attune links and runs nothing.
	Expected *cproject.Expectation
	// Image is nil unless the program is a project's.
	Image *image `json:",omitempty"`
}

// loadPlan reads the plan from the scratch folder, or makes it and leaves it there.
func (e *evaluator) loadPlan(ctx context.Context, log hclog.Logger) error {
	e.plan = &plan{Dir: e.setup.Dir, BaseSpaces: map[string]*baseSpace{}}
	path := e.scratch(planName)
	saved, err := os.ReadFile(path)
	if err == nil {
		if err := json.Unmarshal(saved, e.plan); err != nil {
			return err
		}
		if e.Dir == e.setup.Dir {
			return e.loadLibrary()
		}
		err = e.adoptPlan(ctx)
	} else if errors.Is(err, fs.ErrNotExist) {
		err = e.makePlan(ctx, log)
	}
	if err != nil {
		return err
	}
	saved, err = json.Marshal(e.plan)
	if err != nil {
		return err
	}
	return os.WriteFile(path, saved, 0o666)
}

func (e *evaluator) makePlan(ctx context.Context, log hclog.Logger) error {
	setups := e.setup.Targets
	if setups == nil {
		setups = []core.TargetSetup{{Settings: e.setup.Settings}}
	}
	for _, t := range setups {
		if err := e.addProgram(ctx, t); err != nil {
			return t.WrapError(err)
		}
	}
	sources := e.allSources()
	if !slices.ContainsFunc(sources, func(s *source) bool { return s.fault == nil }) {
		// A project that gcc builds should hear that, and not be told to install LLVM.
		return setups[0].WrapError(e.Programs[0].keepTunable(ctx, log))
	}
	if err := e.findTools(ctx, e.Programs[0].Settings.LLVM, sources); err != nil {
		return err
	}
	log.Debug("found LLVM", "clang", e.Tools.Clang, "library", e.Tools.Library)
	registry, err := phases.Read(ctx, e.Tools)
	if err != nil {
		return err
	}
	if err := e.loadLibrary(); err != nil {
		return err
	}
	e.Registry = registry
	e.compileAll(ctx, sources, log)
	for i, p := range e.Programs {
		if err := e.finishProgram(ctx, p, log); err != nil {
			return setups[i].WrapError(err)
		}
	}
	e.nameObjects()
	if !e.dynamic && slices.ContainsFunc(e.allSources(), func(s *source) bool { return !s.Parts }) {
		log.Warn("with debug information, this LLVM cannot give each function its own sequence; "+
			"drop -g, or use a newer LLVM", "version", e.Tools.Major)
	}
	for i, p := range e.Programs {
		if p.Expected == nil {
			continue
		}
		if err := e.checkOf(p).Confirm(ctx, p.Expected); err != nil {
			return setups[i].WrapError(err)
		}
	}
	return nil
}

// addProgram reads a target's settings, and lists its sources.
func (e *evaluator) addProgram(ctx context.Context, t core.TargetSetup) error {
	if e.project != nil {
		return e.addProjectProgram(ctx)
	}
	settings, err := readSettings(e.setup.For(t))
	if err != nil {
		return err
	}
	p := &program{Name: t.Name, Settings: settings}
	p.Sources, err = e.listSources(ctx, p)
	if err != nil {
		return err
	}
	e.Programs = append(e.Programs, p)
	if !reflect.DeepEqual(settings.LLVM, e.Programs[0].Settings.LLVM) {
		return setting.Errorf("llvm", "all targets have one LLVM; give it in [evaluator] alone")
	}
	return nil
}

// finishProgram does what needs the compiled sources.
func (e *evaluator) finishProgram(ctx context.Context, p *program, log hclog.Logger) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := p.keepTunable(ctx, log); err != nil {
		return err
	}
	if err := e.checkMetrics(p); err != nil {
		return err
	}
	if err := e.chooseBaseSpace(ctx, p); err != nil {
		return err
	}
	if !p.Settings.links() {
		return nil
	}
	if err := e.runBaseline(ctx, p, log); err != nil {
		return err
	}
	e.markColdSources(ctx, p, log)
	return nil
}

func (p *plan) allSources() []*source {
	var all []*source
	for _, program := range p.Programs {
		all = append(all, program.Sources...)
	}
	return all
}

// nameObjects gives each source the name of its object in an export.
func (p *plan) nameObjects() {
	var names []string
	for _, program := range p.Programs {
		folder := strings.ReplaceAll(program.Name, "/", "_")
		for _, s := range program.Sources {
			names = append(names, filepath.Join(folder, cproject.LocalPath(s.Name)))
		}
	}
	stems := cproject.ObjectStems(names)
	for i, s := range p.allSources() {
		s.Stem = stems[i]
	}
}

var errNoMake = errors.New("found no make, which builds the winners. On Debian or Ubuntu, install it with:\n" +
	"  sudo apt-get install make")

// findTools takes the LLVM that the problem names, or else that of the project's compiler.
func (e *evaluator) findTools(ctx context.Context, wanted *core.Value, sources []*source) (err error) {
	own := slices.IndexFunc(sources, func(s *source) bool { return s.clang.Path != "" })
	switch {
	case wanted != nil && strings.Contains(wanted.String(), "/"):
		e.Tools, err = toolchain.Find(ctx, paths.Within(e.setup.Dir, wanted.String()))
	case wanted != nil:
		e.Tools, err = toolchain.Find(ctx, wanted.String())
	case own >= 0:
		e.Tools, err = sources[own].clang.Tools(ctx)
	default:
		e.Tools, err = toolchain.Find(ctx, os.Getenv("ATTUNE_LLVM"))
	}
	if _, missing := exec.LookPath("make"); missing != nil && e.project == nil {
		err = cmp.Or(err, errNoMake)
	}
	return err
}
