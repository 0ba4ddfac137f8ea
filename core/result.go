package core

import "time"

// A Result is the end of a run.
type Result struct {
	Targets []TargetResult
	Counts  Counts
	// Shared holds the points that a joint strategy found for groups of targets, and
	// last the one for all.
	Shared []Shared
	// Checked says that the winners were run, not only built.
	Checked bool
}

// A TargetResult is the end of the search of one target.
type TargetResult struct {
	Name, Group string
	HeldOut     bool
	Stop        Stop
	Trials      int
	Counts      Counts
	// StandIns are the target's.
	StandIns map[string]string
	// Start is the point nearest to the baseline.
	Start Point
	// Baseline is nil if the evaluator has none.
	Baseline *Score
	// Best is the winner, or the baseline if nothing beat it. It is nil if
	// there is neither.
	Best *Score
	// Displaced is the stored winner that Best replaced, if that was better.
	Displaced *Score
	// Race is the final of a timed search that has a baseline.
	Race *Race
	// Front holds the trials of a timed search that no other beats in both the
	// metrics size and seconds.
	Front []Tradeoff
	// Unsteady says that the winner's cost changed when it was measured again,
	// though its objective uses no timed metric.
	Unsteady bool
	// Exported says that the winner was built once more from its export.
	Exported bool
	// Succeeded says that at least one trial did not fail.
	Succeeded bool
	// Failures are those of the trials and of rejected finalists, by cause.
	Failures []FailureGroup
}

// A Score is how good a point, or the baseline, is.
type Score struct {
	// Objective is in the user's direction.
	Objective float64 `json:"objective"`
	Metrics   Metrics `json:"metrics"`
	// Point is nil for the baseline.
	Point *Point `json:"point"`
	// Interval is set for a timed objective, which is then a median.
	Interval *Interval `json:"interval,omitempty"`
	// Unjudged marks a stored winner that has not been held to its target's Rules.
	Unjudged bool `json:"-" cbor:"-"`
}

// An Interval is the low and the high end of a 95% confidence interval.
type Interval [2]float64

// A Race is a fresh, interleaved timing of the best finalist and the baseline.
type Race struct {
	Rounds int `json:"rounds"`
	// Gain is the median, over the rounds, of how much better the finalist's
	// objective was. The finalist wins only if all of Interval is above 0.
	Gain     float64  `json:"gain"`
	Interval Interval `json:"interval"`
}

// A FailureGroup is the failures of one cause.
type FailureGroup struct {
	Cause Cause `json:"cause"`
	Count int   `json:"count"`
	// Examples are the first few.
	Examples []FailedPoint `json:"examples"`
}

// A FailedPoint is a point and its failure.
type FailedPoint struct {
	Failure
	Point Point `json:"point"`
}

// Counts sorts proposals by the first thing that answered them.
type Counts struct {
	Proposed   int `json:"proposed"`
	Attempted  int `json:"attempted"`
	Active     int `json:"active"`
	Identical  int `json:"identical"`
	Equivalent int `json:"equivalent"`
	Inferred   int `json:"inferred"`
	Measured   int `json:"measured"`
	// Failed is a part of the others.
	Failed int `json:"failed"`
}

// Add adds the counts of another run.
func (c *Counts) Add(other Counts) {
	*c = Counts{
		c.Proposed + other.Proposed, c.Attempted + other.Attempted, c.Active + other.Active, c.Identical + other.Identical,
		c.Equivalent + other.Equivalent, c.Inferred + other.Inferred, c.Measured + other.Measured, c.Failed + other.Failed,
	}
}

func (c *Counts) add(a *job) {
	c.Proposed++
	*[...]*int{&c.Attempted, &c.Active, &c.Identical, &c.Equivalent, &c.Inferred, &c.Measured}[a.tier]++
	if a.Failure != nil {
		c.Failed++
	}
}

// An Event is news of one target: there is one before the run starts, one for
// each proposal, and one when the target's search ends.
type Event struct {
	Target string
	// Trial is set for a point that is new to the run.
	Trial  *Trial
	Trials int
	// Spent is the time that the search would have taken so far with one worker
	// and no stored trials: the strategy's own, and the evaluator's.
	Spent time.Duration
	// Baseline is the baseline's objective, and Best the best of it and the
	// trials so far. Either is NaN if there is none.
	Baseline, Best float64
	// Stop is set once the search is over and the winner is being built.
	Stop Stop
	// Counts are those of the whole run.
	Counts Counts
}
