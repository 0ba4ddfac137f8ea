package search

import (
	"errors"
	"time"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/usage"
)

// A Config is one run.
type Config struct {
	// Workers are equal evaluators of one problem, and Description is what one
	// of them said of it.
	Workers     []eval.Evaluator
	Description *eval.Description
	// Pool, if set, takes the trials. Workers are left the baseline and the winners.
	Pool      eval.Pool
	Objective eval.Objective
	// Instances, if set, make points race over them. A trial, and so the budget, is then one point on one instance.
	Instances *eval.Instances
	Strategy  Strategy
	Seed      uint64
	// Budget is the number of distinct points for each target. TotalBudget and Time
	// limit the search of all of them, and go where they earn most; a joint
	// strategy gets an equal budget for each. Zero means no limit.
	Budget, TotalBudget int
	Time                time.Duration
	// Started, if set, is when the command began. Time then counts from that moment, and the search ends early
	// enough for the winners to be confirmed within it. Delivers says that the caller will then build them once more.
	Started  time.Time
	Delivers bool
	// FrontMetrics, if set, names two metrics of which less is better. A timed search
	// reports the trials that no other beats in both, in the order of the first.
	FrontMetrics [2]string

	// Store, if set, keeps the trials and the winners.
	Store Store
	// Label is what the store is to say of the run.
	Label Label
	// NoCache builds every proposal from scratch. VerifyCache does so beside
	// the cache, and fails on a difference.
	NoCache, VerifyCache bool
	// Without names those of [cache.TierNames] that the cache is not to use.
	Without []string
	// Reproducers, if set, is the folder for exports of failed points.
	Reproducers string

	// Interrupt, once closed, ends the searches; the best so far is still
	// confirmed and returned. Ending the context abandons the run instead.
	Interrupt <-chan struct{}
	// Observe, if set, is told of progress, one call at a time.
	Observe func(Event)
	// Notify, if set, is given sentences for the user, such as why stored trials are not used.
	Notify func(string)
}

// A Label names a run for people.
type Label struct {
	Problem, Strategy string
	// HowToUse tells the reader of a report what to do with the winners, and Command is for that. Each may be empty.
	HowToUse, Command string `cbor:",omitempty"`
}

func (c Config) validate() error {
	if len(c.Workers) == 0 {
		return errors.New("a run needs at least one evaluator in Workers")
	}
	isSpecial := c.Objective.HasSeveral() || c.Instances != nil
	switch {
	case c.Objective.HasSeveral() && c.Instances != nil:
		return errors.New("points race over instances by one objective, and not by several")
	case c.Objective.HasSeveral() && c.Description.HasImage:
		const message = "an image is tuned for one objective; keep one, and bound the others with require"
		return usage.KeyErrorf(c.Objective.Key(), message)
	case isSpecial && isJoint(c.Strategy):
		return errJointAlone
	}
	return nil
}

var errJointAlone = usage.Errorf("this strategy searches all targets together, " +
	"which takes one objective and no instances; choose another")
