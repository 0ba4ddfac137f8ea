package gcc

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/gnu"
	"github.com/attune/attune/internal/paths"
)

// Summary returns sentences on one set of plain flags for all sources. It takes the paths of all that gcc compiles for
// the image, tuned or not.
func (t *Tuner) Summary(ctx context.Context, choices []core.Choice, sources []string) ([]string, error) {
	winners, gain, err := t.weigh(ctx, choices)
	if err != nil || gain <= 0 {
		return nil, err
	}
	// The common flags may rely on a file's own to keep a guard. Then fewer have to do.
	common := commonOf(winners, gain)
	candidates := []core.Point{common, withoutOverridden(common, winners)}
	for _, start := range slices.Backward(t.units[0].Space.Starts) {
		candidates = append(candidates, start)
	}
	for _, p := range candidates {
		kept, leftOut, err := t.tryForAll(ctx, p)
		if err != nil {
			return nil, err
		}
		if kept <= 0 {
			continue
		}
		sentence := "To build without attune, add these flags to gcc's compiles and its link: "
		if len(t.units) > 1 || kept != gain {
			const format = "To build without attune, one set of flags for gcc's compiles and its link keeps about %.0f%% of their gain: "
			sentence = fmt.Sprintf(format, 100*kept/gain)
		}
		flags, _ := gnu.Flags(p.Params) // They have been built.
		sentence += strings.Join(flags, " ")
		if leftOut = slices.Concat(t.untunedAmong(sources), leftOut); len(leftOut) > 0 {
			sentence += "\nDo NOT add them for these, which are not tuned, or would lose a flag of their own or break a guard: " + strings.Join(leftOut, " ")
		}
		return []string{sentence}, nil
	}
	return nil, nil
}

// withoutOverridden returns a point without the parameters for which any file has a value of its own.
func withoutOverridden(p core.Point, winners []weighed) core.Point {
	p = p.Clone()
	for _, w := range winners {
		for _, c := range changesOf(w.Point) {
			if param, _ := gnu.File.Overridden(c.name); gnu.File.Has(c.part) && gnu.IsOverride(c.name) {
				delete(p.Params, param)
			}
		}
	}
	return p
}

// A weighed is a winner with the bytes that it saves.
type weighed struct {
	core.Point
	gain float64
}

// weigh returns those of the choices that are the tuner's, and the sum of their gains.
func (t *Tuner) weigh(ctx context.Context, choices []core.Choice) (winners []weighed, gain float64, err error) {
	for _, choice := range choices {
		u, err := t.unit(choice.Target)
		if err != nil || choice.Point == nil {
			continue
		}
		w := weighed{Point: t.exported(ctx, u, *choice.Point)}
		w.gain, err = t.gainOf(ctx, u, w.Point)
		if err != nil {
			return nil, 0, err
		}
		winners = append(winners, w)
		gain += w.gain
	}
	return winners, gain, nil
}

// commonOf returns the values that the winners of most of the gain have.
func commonOf(winners []weighed, gain float64) core.Point {
	common := core.Point{Params: map[string]core.Value{}}
	votes := map[change]float64{}
	for _, w := range winners {
		for _, c := range changesOf(core.Point{Params: w.Params}) {
			votes[c] += w.gain
			if votes[c] > gain/2 {
				common.Params[c.name] = c.value
			}
		}
	}
	return common
}

// tryForAll returns the bytes that a point saves in the units that may have it, and the names of the others.
func (t *Tuner) tryForAll(ctx context.Context, p core.Point) (gain float64, leftOut []string, err error) {
	for _, u := range t.units {
		own, err := t.gainOf(ctx, u, p)
		_, isFailure := errors.AsType[*core.Failure](err)
		switch {
		case isFailure || !u.allows(p):
			leftOut = append(leftOut, u.Name)
		case err != nil:
			return 0, nil, err
		default:
			gain += own
		}
	}
	return gain, leftOut, nil
}

// untunedAmong takes some paths of sources, and returns those that no unit compiles, from the problem's folder.
func (t *Tuner) untunedAmong(sources []string) (names []string) {
	isTuned := map[string]bool{}
	for _, u := range t.units {
		for _, c := range u.allCompiles() {
			isTuned[filepath.Clean(paths.Within(c.Dir, c.Source))] = true
		}
	}
	for _, path := range sources {
		if name, err := filepath.Rel(t.setup.Dir, path); err == nil && !isTuned[path] {
			names = append(names, name)
		}
	}
	return names
}

// allows reports whether a unit's commands leave open all that a point changes.
func (u *unit) allows(p core.Point) bool {
	for name, value := range p.Params {
		i := slices.IndexFunc(u.Space.Params, func(param core.Param) bool { return param.Name == name })
		isOfOwnLevel := name == "-O" && i >= 0 && u.Space.Params[i].Len() == 1 // That is -Ofast.
		if value.Name != gnu.Default && (i < 0 || isOfOwnLevel) {
			return false
		}
	}
	return true
}

// gainOf returns the bytes that a point saves. The error is a failure if it may not be used.
func (t *Tuner) gainOf(ctx context.Context, u *unit, p core.Point) (float64, error) {
	build, err := t.Build(ctx, core.Request{Target: u.Name, Point: p})
	if err != nil {
		return 0, err
	}
	if build.Broken != "" {
		return 0, &core.Failure{Cause: core.CauseGuard, Message: build.Broken}
	}
	return t.metrics(u, u.Guards.Own)["size"] - build.Metrics["size"], nil
}
