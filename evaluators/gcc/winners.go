package gcc

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/gnu"
	"github.com/attune/attune/internal/winners"
)

// Winners returns those of the choices that are the tuner's, as attune cc builds them.
func (t *Tuner) Winners(ctx context.Context, choices []core.Choice) (all []winners.Winner, err error) {
	for _, choice := range choices {
		u, err := t.unit(choice.Target)
		if err != nil {
			continue
		}
		w := winners.Winner{Target: u.Name, Baseline: true, Size: u.Guards.Own.Size.Stored()}
		if choice.Point != nil {
			w, err = t.winner(ctx, u, t.exported(ctx, u, *choice.Point))
			if err != nil {
				return nil, err
			}
		}
		all = append(all, w)
	}
	return all, nil
}

// exported returns the point that is shipped for a finalist. One that has failed is exported only to show that, and stays as it is.
func (t *Tuner) exported(ctx context.Context, u *unit, p core.Point) core.Point {
	if shipped, err := t.shipped(ctx, u, &p); err == nil {
		return *shipped
	}
	return p
}

func (t *Tuner) winner(ctx context.Context, u *unit, p core.Point) (winners.Winner, error) {
	w := winners.Winner{Target: u.Name, GCC: u.GCC, Point: winners.PointOf(withoutIgnored(p), core.Point{})}
	for _, c := range u.Compiles {
		w.Sources = append(w.Sources, winners.Source{Path: c.Name, Flags: gnu.FlagsStamp(c.Command.Flags)})
	}
	switch {
	case u.Link == nil:
		w.Sources[0].Placed = u.Guards.Placed
	case t.image == nil:
		return w, nil // The link is attune's own.
	default:
		link := u.Link.Command
		w.Sources = append(w.Sources, winners.Source{Path: filepath.Base(link.Program("")), Link: true, Flags: gnu.FlagsStamp(link.Flags)})
	}
	code, err := t.build(ctx, u, p, false)
	if _, isFailure := errors.AsType[*core.Failure](err); isFailure {
		return w, nil // It is exported only to show that.
	}
	if err != nil {
		return w, err
	}
	saves := map[string]int64{}
	for _, f := range u.Guards.Kept(u.Guards.Own.Functions) {
		saves[f.Name] += f.Size
	}
	for _, f := range u.Guards.Kept(code.Functions) {
		saves[f.Name] -= f.Size
	}
	entries := map[string]winners.Function{}
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(saves)), maps.Keys(code.Stamps)) {
		entries[name] = winners.Function{Code: code.Stamps[name], Saves: saves[name]}
	}
	w.Sources[len(w.Sources)-1].Functions = entries
	return w, nil
}
