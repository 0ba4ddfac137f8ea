package gcc

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/gnu"
)

// Summary returns sentences on the flags of the choices. It builds all sources with the one set of flags that most of
// the gain has in common.
func (t *Tuner) Summary(ctx context.Context, choices []core.Choice) ([]string, error) {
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
	if len(t.units) == 1 && !hasParts {
		return []string{"To build without attune, add these flags to gcc's compiles and its link: " + strings.Join(flags, " ")}, nil
	}
	kept, breaking := 0.0, ""
	for _, u := range t.units {
		own, err := t.gainOf(ctx, u, common)
		if _, isFailure := errors.AsType[*core.Failure](err); isFailure {
			breaking += " " + u.Name
		} else if err != nil {
			return nil, err
		}
		kept += own
	}
	sentence := fmt.Sprintf("To build without attune, one set of flags for all of gcc's commands keeps about %.0f%% of their gain: %s",
		100*kept/gain, strings.Join(flags, " "))
	if breaking != "" {
		sentence += "\nThat leaves out the sources in which it breaks a guard or the build:" + breaking
	}
	return []string{sentence}, nil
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
