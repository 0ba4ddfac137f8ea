// Package auto is the default strategy: a local search from the baseline's own
// sequence, which takes turns between the whole target and its parts.
package auto

import (
	"context"
	"os"
	"strconv"

	"github.com/attune/attune/core"
)

func knob(name string, def float64) float64 {
	if v, err := strconv.ParseFloat(os.Getenv("K_"+name), 64); err == nil {
		return v
	}
	return def
}

// Strategy holds the options.
type Strategy struct {
	// Parts gives each part a sequence of its own, where the target has parts.
	Parts bool `json:"parts"`
	// Batch is how many points are tried at once, and so the most workers that
	// one target can use.
	Batch int `json:"batch"`
}

// New returns the default options.
func New() *Strategy { return &Strategy{Parts: true, Batch: int(knob("BATCH", 4))} }

// Validate returns a [*core.SettingError] for an option that cannot work.
func (s *Strategy) Validate() error {
	if s.Batch < 1 || s.Batch > 1000 {
		return &core.SettingError{Key: "batch", Message: "must be from 1 to 1000"}
	}
	return nil
}

// Search implements [core.Strategy]. Each round is longer than the last, and
// none depends on the budget: a search that is cut short has still worked on
// both levels, and a larger budget replays a smaller one before it goes on.
func (s *Strategy) Search(ctx context.Context, run core.Run) error {
	edits := newEditor(run)
	whole := &wholeSearch{run: run, edits: edits, batch: s.Batch, tailShare: knob("TAIL", 0.2)}
	for _, stage := range []func(context.Context) error{whole.begin, whole.cut, whole.prune} {
		if err := stage(ctx); err != nil {
			return err
		}
	}
	if !s.Parts || !run.Space().HasParts {
		for whole.tailShare = 0.8; ; {
			if err := whole.step(ctx); err != nil {
				return err
			}
		}
	}
	parts := &partSearch{run: run, edits: edits, batch: s.Batch, climbers: map[string]*climber{}}
	for trials := int(knob("W0", 40)); ; trials = min(int(knob("GROW", 3))*trials, 1000) {
		for range max(1, trials/s.Batch) {
			if err := whole.step(ctx); err != nil {
				return err
			}
		}
		if err := parts.search(ctx, whole.plan, int(knob("PW", 3)*float64(trials))); err != nil {
			return err
		}
	}
}
