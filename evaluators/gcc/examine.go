package gcc

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/gcc/internal/difftest"
	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/internal/gnu"
)

// mostFaults is how many changes a finalist may lose to the built-in check.
const mostFaults = 3

// A verdict is that of the built-in check on a finalist.
type verdict struct {
	Examination core.Examination
	// Point is the finalist without the changes that were at fault, and nil if that has not mended it.
	Point *core.Point
}

// Examine implements [core.Examiner].
func (t *Tuner) Examine(ctx context.Context, choice core.Choice) (*core.Examination, error) {
	u, err := t.unit(choice.Target)
	if err != nil || choice.Point == nil || !t.verifies {
		return nil, err
	}
	v, err := t.verify(ctx, u, *choice.Point)
	return &v.Examination, err
}

// shipped returns the point that is built for a finalist, or nil for the baseline.
func (t *Tuner) shipped(ctx context.Context, u *unit, p *core.Point) (*core.Point, error) {
	if p == nil || !t.verifies {
		return p, nil
	}
	v, err := t.verify(ctx, u, *p)
	if err == nil && v.Point == nil {
		err = &core.Failure{Cause: core.CauseMiscompile, Message: v.Examination.Faults[0].Message}
	}
	return v.Point, err
}

// keptVerdict returns the one that any evaluator of this run has come to.
func (t *Tuner) keptVerdict(u *unit, p core.Point) (v verdict, isKept bool) {
	text, err := os.ReadFile(t.keptPath(u, p) + ".verdict")
	return v, err == nil && json.Unmarshal(text, &v) == nil
}

func (t *Tuner) keepVerdict(u *unit, p core.Point, v verdict) error {
	text, err := json.Marshal(v)
	return errors.Join(err, object.Replace(t.keptPath(u, p)+".verdict", text))
}

func (t *Tuner) verify(ctx context.Context, u *unit, p core.Point) (verdict, error) {
	if v, isKept := t.keptVerdict(u, p); isKept {
		return v, nil
	}
	v := verdict{Examination: core.Examination{AgainstBaseline: true}, Point: &p}
	err := t.compareAndMend(ctx, u, &v)
	if errors.Is(err, difftest.ErrCannotRun) {
		v.Examination.Unchecked = map[string]string{"the changed functions": err.Error()}
	} else if err != nil {
		return v, err
	}
	if v.Point != nil && v.Examination.Faults != nil {
		if _, err := t.gainOf(ctx, u, *v.Point); err != nil {
			v.Point = nil // What is left breaks a guard or the build.
		}
		v.Examination.Mended = v.Point
	}
	if v.Examination.Mended != nil {
		if err := t.keepVerdict(u, *v.Point, v); err != nil {
			return v, err
		}
	}
	return v, errors.Join(ctx.Err(), t.keepVerdict(u, p, v))
}

func (t *Tuner) compareAndMend(ctx context.Context, u *unit, v *verdict) error {
	folder, err := os.MkdirTemp(t.setup.Scratch, "gcc-check-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }() // The run removes the rest.
	if err := t.askForTime(u); err != nil {
		return err
	}
	c, err := newComparer(ctx, u, folder)
	if err != nil {
		return err
	}
	compare := func(changes []change) (*comparison, error) {
		tuning, err := gnu.NewTuning(pointOf(changes))
		if err := errors.Join(err, t.askForTime(u)); err != nil {
			return nil, err
		}
		return c.compare(ctx, tuning)
	}
	changes := changesOf(*v.Point)
	for {
		result, err := compare(changes)
		if err != nil {
			return err
		}
		if result.Difference == nil {
			count(&v.Examination, result)
			return nil
		}
		i, err := firstAtFault(changes, compare)
		if err != nil {
			return err
		}
		v.Examination.Faults = append(v.Examination.Faults, faultOf(u, changes[:i+1], result.Difference))
		// Other code would not have the time that was measured.
		if t.runs() || len(v.Examination.Faults) > mostFaults {
			v.Point = nil
			return nil
		}
		changes = slices.Delete(changes, i, i+1)
		mended := pointOf(changes)
		for name := range v.Point.Params {
			mended.Params[name] = cmp.Or(mended.Params[name], core.Value{Name: gnu.Default})
		}
		v.Point = &mended
	}
}

func count(x *core.Examination, result *comparison) {
	hasRun := map[string]bool{}
	for symbol := range result.Run {
		hasRun[gnu.SourceName(symbol)] = true
	}
	x.Unchecked = map[string]string{}
	for _, name := range result.changed {
		if hasRun[name] {
			x.Parts++
		} else {
			x.Unchecked[demangle.Filter(name)] = "none of the calls that it can make up has reached them"
		}
	}
	x.PartsAsMachineCode = x.Parts
}

// firstAtFault takes changes that give wrong code. It returns the index of one with which those before it do so, and without which they do not.
func firstAtFault(changes []change, compare func([]change) (*comparison, error)) (int, error) {
	right, wrong := 0, len(changes)
	for wrong-right > 1 {
		middle := (right + wrong) / 2
		result, err := compare(changes[:middle])
		if err != nil && !errors.Is(err, difftest.ErrCannotRun) {
			return 0, err
		}
		if err == nil && result.Difference != nil {
			wrong = middle
		} else {
			right = middle
		}
	}
	return right, nil
}

// faultOf takes the changes up to the one at fault.
func faultOf(u *unit, changes []change, d *difftest.Difference) core.Fault {
	message := fmt.Sprintf("%s is wrong with %v: %s", d.Entry, changes[len(changes)-1], d.Message)
	tuning, _ := gnu.NewTuning(pointOf(changes)) // They have been built.
	var report strings.Builder
	fmt.Fprintf(&report, "%s.\n\ngcc %s gives wrong code with these commands:\n", message, u.GCC)
	for _, c := range u.Compiles {
		fmt.Fprintln(&report, strings.Join(c.Command.With(tuning.ForCompile(c.Command, c.Name)...).Words(), " "), "#", c.Source)
	}
	if u.Link != nil {
		fmt.Fprintln(&report, strings.Join(u.Link.Command.With(tuning.ForLink()...).Words(), " "))
	}
	fmt.Fprintf(&report, "\n%s", d.Input)
	return core.Fault{Part: d.Entry, Message: message, Files: map[string][]byte{"report.txt": []byte(report.String())}}
}
