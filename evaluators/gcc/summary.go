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

// Summary returns sentences on the flags of the choices. It builds all sources with the one set of flags that most of
// the gain has in common. It takes the paths of all that gcc compiles for the image, tuned or not.
func (t *Tuner) Summary(ctx context.Context, choices []core.Choice, sources []string) ([]string, error) {
	votes := map[string]map[core.Value]float64{}
	gain, hasParts := 0.0, false
	for _, choice := range choices {
		u, err := t.unit(choice.Target)
		if err != nil || choice.Point == nil {
			continue
		}
		p := t.exported(ctx, u, *choice.Point)
		own, err := t.gainOf(ctx, u, p)
		if err != nil {
			return nil, err
		}
		gain += own
		hasParts = hasParts || len(p.Parts) > 0
		for name, value := range p.Params {
			if votes[name] == nil {
				votes[name] = map[core.Value]float64{}
			}
			votes[name][value] += own
		}
	}
	common := core.Point{Params: map[string]core.Value{}}
	for name, byValue := range votes {
		for value, share := range byValue {
			if share > gain/2 {
				common.Params[name] = value
			}
		}
	}
	flags, err := gnu.Flags(common.Params)
	if flags == nil || err != nil {
		return nil, err
	}
	kept := 0.0
	leftOut := t.untunedAmong(sources)
	for _, u := range t.units {
		own, err := t.gainOf(ctx, u, common)
		if _, isFailure := errors.AsType[*core.Failure](err); isFailure || !u.allows(common) {
			leftOut = append(leftOut, u.Name)
			continue
		} else if err != nil {
			return nil, err
		}
		kept += own
	}
	sentence := "To build without attune, add these flags to gcc's compiles and its link: "
	if len(t.units) > 1 || hasParts {
		sentence = fmt.Sprintf("To build without attune, one set of flags for gcc's compiles and its link keeps about %.0f%% of their gain: ", 100*kept/gain)
	}
	sentence += strings.Join(flags, " ")
	if leftOut != nil {
		sentence += "\nDo NOT add them for these, which are not tuned, or would lose a flag of their own or break a guard: " + strings.Join(leftOut, " ")
	}
	return []string{sentence}, nil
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
