package cc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject/record"
	"github.com/attune/attune/evaluators/llvm/internal/entry"
	"github.com/attune/attune/evaluators/llvm/internal/irtext"
	"github.com/attune/attune/evaluators/llvm/internal/mend"
	"github.com/attune/attune/evaluators/llvm/internal/phases"
	"github.com/attune/attune/evaluators/llvm/internal/recipe"
	"github.com/attune/attune/evaluators/llvm/internal/survey"
	"github.com/attune/attune/evaluators/llvm/internal/verify"
	"github.com/attune/attune/internal/winners"
)

// A change is a source that is no longer as its winner was checked on.
type change struct {
	// object has the winner's phases.
	object recipe.Object
	match
	// own is the survey of the source as it is now, and ir what its entries are stamps of.
	own     *survey.Survey
	ir      []byte
	scratch string
}

// A carrier builds a changed source with what is left of its winner. The functions that are as they were get their
// sequences. Any other gets its old one, or a general one, if that keeps the guards and passes the built-in check.
type carrier struct {
	change
	*entry.Carried
	mender *mend.Mender
	build  mend.Builder
	// middleOf returns the stamps of a build after its phases on the whole module.
	middleOf func(mend.Built) (irtext.Stamps, error)
}

func (b *builder) carry(ctx context.Context, ch change) (*survey.Code, winners.Status, error) {
	c, err := b.newCarrier(ctx, ch)
	if err != nil {
		return nil, winners.Status{}, err
	}
	built, err := c.carry()
	if err != nil {
		return nil, winners.Status{}, err
	}
	middle, err := c.middleOf(built)
	if err != nil {
		return nil, winners.Status{}, err
	}
	status := c.Status(c.mender.Point, middle, entry.Saves(c.own.Baseline.Shares, built.Shares))
	if b.reportsStatus() && len(ch.winner.Sources) == 1 {
		source := ch.Source
		tuned, err := entry.Describe(b.library, built, ch.ir, ch.own.Baseline.Shares, &source)
		if err != nil {
			return nil, status, err
		}
		status.Refreshed = c.Refresh(c.mender.Point, source, tuned, status)
	}
	return built.Code, status, nil
}

// reportsStatus reports whether attune status or update may be behind the command.
func (b *builder) reportsStatus() bool { return b.isQuiet || os.Getenv(record.Variable) != "" }

func (b *builder) newCarrier(ctx context.Context, ch change) (*carrier, error) {
	stamps, err := entry.Stamps(b.library, ch.ir)
	if err != nil {
		return nil, err
	}
	c := &carrier{change: ch, mender: &mend.Mender{Version: b.tools.Version}}
	c.object.Frozen = ch.own.Frozen()
	c.object.Inlined = ch.own.Inlined()
	c.object.Inlined.ByLinker = ch.Link
	c.Carried = entry.Carry(ch.winner, ch.Source, stamps, ch.own.Symbols, c.object.Inlined)
	c.middleOf = func(built mend.Built) (irtext.Stamps, error) { return verify.Stamps(b.library, built.Middle) }
	c.build = func(p core.Point) ([]mend.Built, error) {
		o := c.object
		if err := b.lookUpPhases(&o, p); err != nil {
			return nil, err
		}
		code, err := b.compile(ctx, o, ch.match, filepath.Join(ch.scratch, p.Hash().String()))
		return []mend.Built{{Code: code, Recipe: o, Guards: ch.own.Guards, BaselineIR: ch.own.Baseline.IR}}, err
	}
	if b.file.Verifies() {
		c.mender.Checker = &verify.Checker{Library: b.library, RunOpt: verify.OptAt(ctx, b.tools.Opt), Wanted: c.isUnchecked}
	}

	var general []string
	if c.isForSize() {
		isUnknown := func(name string) bool {
			_, err := b.registry.Phase(name)
			return err != nil
		}
		afterBaseline := c.object.Steps().AfterBaseline
		for _, sequence := range mend.Fallbacks(ch.own.Machine, afterBaseline) {
			c.mender.Fallbacks = append(c.mender.Fallbacks, slices.DeleteFunc(sequence, isUnknown))
		}
		if !afterBaseline {
			general = slices.DeleteFunc(phases.SizeTails(ch.own.Machine)[0], isUnknown)
		}
	}
	inlinable := ch.own.Inlinable()
	c.mender.Point = c.Point(func(callee string) bool { return slices.Contains(inlinable, callee) }, general)
	return c, nil
}

func (c *carrier) isForSize() bool { return c.Level == "-Oz" }

func (c *carrier) isUnchecked(function string, middle core.Hash) bool {
	return !c.IsChecked(function, middle, c.mender.Point.Parts[function])
}

func (c *carrier) carry() (mend.Built, error) {
	if err := cmp.Or(checkSettled(c.object, c.match, c.own), c.checkRecursion()); err != nil {
		return mend.Built{}, err
	}
	if c.isForSize() && len(c.mender.Point.Parts) > 0 {
		if err := c.shrinkLarger(); err != nil {
			return mend.Built{}, err
		}
	}
	built, failure, err := c.mender.Mend(c.build)
	switch {
	case err != nil:
		return mend.Built{}, err
	case failure != nil:
		return mend.Built{}, fmt.Errorf("it has changed, and now %s; run 'attune update'", failure.Message)
	case c.isForSize() && !c.Link && built[0].Size.Stored() > c.own.Baseline.Size.Stored():
		return mend.Built{}, errLarger
	}
	return built[0], nil
}

var errLarger = errors.New("it has changed, and is now smaller without; run 'attune update'")

// checkRecursion is for the untouched module of a link, of which no survey shows where the baseline has made a loop
// of a recursive call. The guards could not tell whether the winner makes a loop of the same one.
func (c *carrier) checkRecursion() error {
	if c.Untouched == nil {
		return nil
	}
	for _, name := range c.own.WithFewerCallsOfItself() {
		if c.IsEdited(name) {
			return fmt.Errorf("the recursive function %s has changed; run 'attune update'", name)
		}
	}
	return nil
}

// shrinkLarger gives the compiler's own passes to each changed function that is larger than in the baseline, if
// those make it smaller.
func (c *carrier) shrinkLarger() error {
	old, err := c.build(c.mender.Point)
	if err != nil {
		return err
	}
	middle, err := c.middleOf(old[0])
	if err != nil {
		return err
	}
	other := c.mender.Point.Clone()
	var larger []string
	for name := range middle.Functions {
		if c.HasChanged(name, middle) && old[0].Shares[name] > c.own.Baseline.Shares[name] {
			other.Parts[name] = c.mender.Fallbacks[0]
			larger = append(larger, name)
		}
	}
	if larger == nil {
		return nil
	}
	plain, err := c.build(other)
	if err != nil {
		return err
	}
	for _, name := range larger {
		if plain[0].Shares[name] < old[0].Shares[name] {
			c.mender.Point.Parts[name] = other.Parts[name]
		}
	}
	return nil
}
