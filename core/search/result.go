package search

import (
	"github.com/attune/attune/core/cache"
	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/space"
	"github.com/attune/attune/core/stats"
)

// A Result is the end of a run. Stores hold it as CBOR, so the names of all fields
// within it are part of their format.
type Result struct {
	Targets []TargetResult
	Counts  cache.Counts
	// Shared holds the points that a joint strategy found for groups of targets, and
	// last the one for all.
	Shared []Shared
	// Checked says that the winners were run, not only built.
	Checked bool
	// Image is set if the evaluator has one.
	Image *ImageResult `cbor:",omitempty"`
}

// A TargetResult is the end of the search of one target.
type TargetResult struct {
	Name, Group string
	HeldOut     bool
	Stop        Stop
	Trials      int
	Counts      cache.Counts
	// StandIns are the target's.
	StandIns map[string]string
	// Start is the point nearest to the baseline.
	Start space.Point
	// Baseline is nil if the evaluator has none.
	Baseline *Score
	// Best is the winner, or the baseline if nothing beat it. It is nil if
	// there is neither.
	Best *Score
	// Displaced is the stored winner that Best replaced, if that was better.
	Displaced *Score
	// Race is the final of a timed search that has a baseline.
	Race *Race
	// Front holds the trials of a timed search that no other beats in both of
	// [Config.FrontMetrics].
	Front []Tradeoff
	// Pareto is the result of a search with several objectives. Best is then its first point.
	Pareto *Front `cbor:",omitempty"`
	// Instances says how the winner of a problem with instances was judged.
	Instances *InstanceResult `cbor:",omitempty"`
	// Unsteady says that the winner's cost changed when it was measured again,
	// though its objective uses no timed metric.
	Unsteady bool
	// Exported says that the winner was built once more from its export.
	Exported bool
	// Examination is the winner's, if the evaluator has made one.
	Examination *eval.Examination `cbor:",omitempty"`
	// Changes holds the functions whose sizes the winner has changed most, if the evaluator is an [eval.Sizer].
	Changes []FunctionChange `cbor:",omitempty"`
	// Succeeded says that at least one trial did not fail.
	Succeeded bool
	// Failures are those of the trials and of rejected finalists, by cause.
	Failures []FailureGroup
}

// A Score is how good a point, or the baseline, is.
type Score struct {
	// Objective is in the user's direction.
	Objective float64      `json:"objective"`
	Metrics   eval.Metrics `json:"metrics"`
	// Point is nil for the baseline.
	Point *space.Point `json:"point"`
	// Interval is set for a timed objective, which is then a median.
	Interval *Interval `json:"interval,omitempty"`
	// Unjudged marks a stored winner that has not been held to its target's Rules.
	Unjudged bool `json:"-" cbor:"-"`
}

// A Front is the points that no other beats in all objectives. Its figures are in the user's directions.
type Front struct {
	// Points are in the order of the first objective, the best first.
	Points []FrontPoint `json:"points"`
	// Hypervolume is the size of what they dominate, as far as Reference.
	Hypervolume float64   `json:"hypervolume"`
	Reference   []float64 `json:"reference"`
	// Baseline has the metrics of the target's, even if that is not on the front.
	Baseline eval.Metrics `json:"baseline,omitempty"`
}

// A FrontPoint has a value for each objective, from a fresh build.
type FrontPoint struct {
	Objectives []float64    `json:"objectives"`
	Metrics    eval.Metrics `json:"metrics"`
	// Point is nil for the baseline.
	Point *space.Point `json:"point"`
}

// An InstanceResult is the end of a race. The scores beside it are means over the
// instances that were held out or, without any, over those that were raced on.
type InstanceResult struct {
	// Points counts those that raced. The last leader ran on Raced of the Training instances.
	Points   int `json:"points"`
	Training int `json:"training"`
	Raced    int `json:"raced"`
	HeldOut  int `json:"held_out"`
	// Gain is set if there is a baseline, and more than one instance to judge on.
	Gain *Gain `json:"gain,omitempty"`
}

// A Gain is by how much the leader's objective was better than the baseline's, as the mean over some instances.
type Gain struct {
	Mean     float64  `json:"mean"`
	Interval Interval `json:"interval"`
}

// An Interval is the low and the high end of a 95% confidence interval.
type Interval [2]float64

// medianInterval returns that of some costs, in the objective's direction.
func medianInterval(objective eval.Objective, costs []float64) *Interval {
	ends := stats.MedianInterval(costs)
	a := objective.Value(ends[0])
	b := objective.Value(ends[1])
	return &Interval{min(a, b), max(a, b)}
}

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
	Cause eval.Cause `json:"cause"`
	Count int        `json:"count"`
	// Examples are the first few.
	Examples []FailedPoint `json:"examples"`
}

// A FailedPoint is a point and its failure.
type FailedPoint struct {
	eval.Failure
	Point space.Point `json:"point"`
	// Report is the folder with the files of a bug report, if there is one.
	Report string `json:"report,omitempty" cbor:",omitempty"`
}

// A Shared is one point for several targets.
type Shared struct {
	// Group is empty for the point of all targets.
	Group string      `json:"group"`
	Point space.Point `json:"point"`
	// Tuned is its result on the targets that it was searched on, and HeldOut that
	// on the others of its group, or nil if there are none.
	Tuned   *Relative `json:"tuned"`
	HeldOut *Relative `json:"held_out"`
}

// A Relative is how a point does on some targets, from fresh builds and runs.
type Relative struct {
	// Objective is their mean. If that is timed, it is the median over the rounds
	// of a race, and has an Interval.
	Objective float64   `json:"objective"`
	Interval  *Interval `json:"interval,omitempty"`
	// Targets holds each one's objective, divided by the size of its baseline's.
	Targets map[string]float64 `json:"targets"`
	// Failed names those on which the point failed. They count as their baselines.
	Failed []string `json:"failed,omitempty"`
}
