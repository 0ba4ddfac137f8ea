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
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/llvm/internal/phases"
	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
	"github.com/attune/attune/internal/paths"
)

// revision is part of every fingerprint. Raise it with any change that gives a
// point other states, code or metrics.
const revision = 1

// A plan is what a problem comes to once the tools have been asked and the
// sources compiled. The first worker makes it and the others read it, so all
// see the same sources even if the user edits them meanwhile.
type plan struct {
	Settings *settings
	Tools    *toolchain.Toolchain
	Machine  toolchain.Machine
	Sources  []*source
	// Phases are those of every source, and Start the names of the baseline's.
	Phases  []*phases.Phase
	Start   []string
	Options []phases.Option
	// OptFlags go to every opt of an export, and Parts says that one can single
	// out functions.
	OptFlags []string
	Parts    bool
	// Check is nil if nothing is run.
	Check *expectation
}

func (e *evaluator) scratch(name string) string { return filepath.Join(e.setup.Scratch, name) }

func (e *evaluator) loadPlan(ctx context.Context, log hclog.Logger) error {
	e.plan = &plan{}
	path := e.scratch("plan.json")
	saved, err := os.ReadFile(path)
	if err == nil {
		if err := json.Unmarshal(saved, e.plan); err != nil {
			return err
		}
		return e.loadLibrary()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := e.makePlan(ctx, log); err != nil {
		return err
	}
	if saved, err = json.Marshal(e.plan); err != nil {
		return err
	}
	return os.WriteFile(path, saved, 0o666)
}

func (e *evaluator) makePlan(ctx context.Context, log hclog.Logger) (err error) {
	if e.Settings, err = readSettings(e.setup); err != nil {
		return err
	}
	if err := e.findTools(ctx); err != nil {
		return err
	}
	log.Debug("found LLVM", "clang", e.Tools.Clang, "library", e.Tools.Library)
	if e.Machine, err = e.Tools.Machine(ctx, e.setup.Dir, e.Settings.searchFlags()); err != nil {
		return wrong("cflags", "%v", err)
	}
	if err := e.loadLibrary(); err != nil {
		return err
	}
	registry, err := phases.Read(ctx, e.Tools)
	if err != nil {
		return err
	}
	if err := e.choosePhases(ctx, registry); err != nil {
		return err
	}
	if e.chooseOptFlags(registry); !e.Parts {
		log.Warn("with debug information, this LLVM cannot give each function its own sequence; drop -g, or use a newer LLVM", "version", e.Tools.Major)
	}
	if err := e.compileSources(ctx); err != nil {
		return err
	}
	shared := core.HashOf(fmt.Sprintf("%d %q %q %v", revision, e.Tools.Identity, e.Settings.baselineFlags(), e.Machine))
	if e.Settings.Check != nil {
		if e.Check, err = e.expect(ctx, log); err != nil {
			return err
		}
		shared = core.HashOf(shared[:], e.Check.Fingerprint[:])
	}
	for _, s := range e.Sources {
		s.Fingerprint = core.HashOf(shared[:], s.IRHash[:], s.ObjectHash[:])
	}
	return nil
}

func (e *evaluator) findTools(ctx context.Context) (err error) {
	want := os.Getenv("ATTUNE_LLVM")
	if e.Settings.LLVM != nil {
		if want = e.Settings.LLVM.String(); strings.Contains(want, "/") {
			want = paths.Within(e.setup.Dir, want)
		}
	}
	e.Tools, err = toolchain.Find(ctx, want)
	if _, missing := exec.LookPath("make"); missing != nil {
		err = cmp.Or(err, errors.New("found no make, which builds the winners. On Debian or Ubuntu, install it with:\n  sudo apt-get install make"))
	}
	return err
}
