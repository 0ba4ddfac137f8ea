package arm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/setting"
	"github.com/attune/attune/internal/difference"
	"github.com/attune/attune/internal/paths"
	"github.com/attune/attune/internal/proc"
)

const (
	// revision is part of the fingerprint of every check. It rises
	// with any change to counts.
	revision = 1

	// A candidate is taken to hang after hangFactor times the baseline's instructions,
	// and hangSlack more.
	hangFactor = 20
	hangSlack  = 1_000_000

	// maxChecked is the most output that a checked program may give.
	maxChecked = 32 << 20
)

// Metrics names what a [Check] measures. The own ones leave out the toolchain's library.
var Metrics = []string{"instructions", "cycles", "own_instructions", "own_cycles"}

// A Check is how an evaluator runs its candidates.
type Check struct {
	// Dir is the problem's folder.
	Dir, Model string
	// Args follow the program's name.
	Args  []string
	Stdin []byte
	Files map[string][]byte
	// Baseline, once set, is what every program must do.
	Baseline *Outcome
}

// An Outcome is what a program did.
type Outcome struct {
	Stdout []byte
	Stderr string
	Status int
	// Files has a hash of each that it wrote.
	Files   map[string]core.Hash
	Metrics core.Metrics
	// Size is its bytes of code and of initialised data.
	Size uint64
	// Profile is not part of what another program must do.
	Profile *Profile `json:"-"`
}

// NewCheck reads what a problem's settings name, relative to its folder.
func NewCheck(dir, model string, args []string, stdin string, inputs []string) (*Check, error) {
	if err := checkModel(model); err != nil || strings.EqualFold(model, NoCycles) {
		return nil, setting.Errorf("model", `must be "sa-110" or "cortex-m4"`)
	}
	files, err := readFiles(dir, args, inputs)
	c := &Check{Dir: dir, Model: model, Args: args, Files: files}
	if err == nil && stdin != "" {
		c.Stdin, err = ReadFile(paths.Within(dir, stdin))
	}
	return c, err
}

// Fingerprint covers all that a program sees, and what it must do.
func (c *Check) Fingerprint() core.Hash {
	want := cmp.Or(c.Baseline, &Outcome{})
	scalars := fmt.Appendf(nil, "%d %q %q %d %v %d", revision, c.Model, c.Args, want.Status, want.Files, c.Limit())
	texts := [][]byte{scalars, c.Stdin, want.Stdout}
	for _, name := range slices.Sorted(maps.Keys(c.Files)) {
		if !filepath.IsAbs(name) {
			texts = append(texts, []byte(name), c.Files[name])
		}
	}
	return core.HashOf(texts...)
}

// Paths returns the files that a program may open, by their full names.
func (c *Check) Paths() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.Files)), func(name string) bool { return !filepath.IsAbs(name) })
}

// Expect runs the baseline, and keeps what it did.
func (c *Check) Expect(ctx context.Context, elf []byte) (err error) {
	c.Baseline, err = c.Run(ctx, elf)
	return err
}

// Limit returns the instructions that a candidate may take.
func (c *Check) Limit() uint64 {
	if c.Baseline == nil {
		return defaultInstructions
	}
	return hangFactor*uint64(c.Baseline.Metrics["instructions"]) + hangSlack
}

// Run loads a program and runs it. What is wrong with the program is a [*core.Failure].
func (c *Check) Run(ctx context.Context, elf []byte) (*Outcome, error) {
	m, err := Load(elf, Options{Model: c.Model})
	if err != nil {
		return nil, &core.Failure{Cause: core.CauseBuild, Message: "the simulator refuses the program: " + err.Error()}
	}
	defer m.Close()
	return c.RunLoaded(ctx, m)
}

// RunLoaded runs the program of a machine.
func (c *Check) RunLoaded(ctx context.Context, m *Machine) (*Outcome, error) {
	stdout := &bytes.Buffer{}
	stderr := &proc.Tail{Size: 2000}
	in := Input{
		Args:            append([]string{"program"}, c.Args...),
		Stdin:           bytes.NewReader(c.Stdin),
		Stdout:          stdout,
		Stderr:          stderr,
		Files:           c.Files,
		MaxOutput:       maxChecked,
		MaxInstructions: c.Limit(),
	}
	result, err := m.Run(ctx, in)
	if failure, ok := errors.AsType[*core.Failure](err); ok {
		failure.Output = stderr.String()
	}
	if err != nil {
		return nil, err
	}
	profile := m.Profile()
	own := profile.Own
	o := &Outcome{
		Stdout:  stdout.Bytes(),
		Stderr:  stderr.String(),
		Status:  result.Status,
		Files:   map[string]core.Hash{},
		Size:    m.image.Size,
		Profile: profile,
		Metrics: core.Metrics{},
	}
	for i, count := range []uint64{result.Instructions, result.Cycles, own.Instructions, own.Cycles} {
		o.Metrics[Metrics[i]] = float64(count)
	}
	for name, content := range result.Files {
		o.Files[name] = core.HashOf(content)
	}
	var failure *core.Failure
	if c.Baseline == nil {
		failure = c.checkBaseline(o, result.Missing)
	} else {
		failure = o.compareWith(c.Baseline)
	}
	if failure != nil {
		return nil, failure
	}
	return o, nil
}

// checkBaseline refuses a program that does not get to its work, since it would pass any candidate.
// missing is a file that it looked for in vain.
func (c *Check) checkBaseline(o *Outcome, missing string) *core.Failure {
	message := fmt.Sprintf("the program only ended with exit status %d", o.Status)
	if info, err := os.Stat(paths.Within(c.Dir, missing)); err == nil && !info.IsDir() {
		message = fmt.Sprintf("the program looked for %q, which it sees only if inputs names it", missing)
	} else if o.Status == 0 || len(o.Stdout) > 0 {
		return nil
	}
	return &core.Failure{Cause: core.CauseRun, Message: message, Output: o.Stderr}
}

func (o *Outcome) compareWith(want *Outcome) *core.Failure {
	var other string
	for _, name := range slices.Sorted(maps.Keys(o.Files)) {
		if o.Files[name] != want.Files[name] {
			other = fmt.Sprintf("it wrote another %q than the baseline", name)
		}
	}
	if o.Status != want.Status {
		other = fmt.Sprintf("it ended with exit status %d where %d was expected", o.Status, want.Status)
	} else if len(o.Files) < len(want.Files) {
		other = "it wrote fewer files than the baseline"
	}
	if message := cmp.Or(difference.First(o.Stdout, want.Stdout), other); message != "" {
		return &core.Failure{Cause: core.CauseOutput, Message: message, Output: o.Stderr}
	}
	return nil
}
