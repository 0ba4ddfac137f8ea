package eval

import (
	"time"

	"github.com/attune/attune/core/inputs"
	"github.com/attune/attune/core/space"
)

// A Description says what an evaluator offers for one problem.
type Description struct {
	Targets []Target
	// Metrics names what an objective may use.
	Metrics []string
	// MoreMetrics says that trials may have others, which are not known before.
	MoreMetrics bool
	// Timed names the metrics that differ from run to run. If the objective uses
	// one, Measure is repeated with the machine to itself, and a race picks the
	// winner.
	Timed []string
	// Runs says that Measure must be called; if false, code is only built.
	Runs bool
	// OnlyRuns says that Build does nothing, and need not be called.
	OnlyRuns bool
	// Estimates says that the evaluator is an [Estimator], and Checks a [Checker].
	Estimates, Checks bool
	// HasImage says that the evaluator is an [Imager], whose Image also stands for Check.
	HasImage bool
	// CheckTime estimates that of a call of Check or Image. A run with a time limit leaves room for it.
	CheckTime time.Duration
	// Memory raises the cap of [Setup], if the problem needs more. An evaluator leaves alone one that the user has set.
	Memory int64
	// Serial says that two evaluators would get in each other's way.
	Serial bool
	// Free says that trials cost next to nothing, so that a comparison can try
	// them all to learn the optimum, and what random search would find.
	Free bool
	// Tools names the tools in use, for people.
	Tools string
	// Explanation tells people how the evaluator came to its space.
	Explanation string
	// Files names the files and folders that Open, Build and Measure read, which a worker on
	// another machine gets copies of. They are absolute, relative to the problem's folder, or in Scratch.
	Files []string
	// Versions says, by name, which tools such a worker must have. If there are none,
	// it must come to the same fingerprints.
	Versions map[string]string
}

// A Target is one thing to tune.
type Target struct {
	Name  string
	Space space.SpaceDef
	// Group names the targets that are to share a point. One that is HeldOut is
	// never searched, and only judges such points. A host sets both from the problem.
	Group   string
	HeldOut bool
	// Baseline is what the user has without tuning, or nil.
	Baseline Metrics
	// RunsBaseline says that its metrics come from Build and Measure instead.
	RunsBaseline bool
	// Goal, if set, is so near to the best that can be that a search ends, as
	// converged, with the first trial whose cost is no worse.
	Goal Metrics
	// StandIns has, for a metric that means nothing on this target, the one that the
	// objective reads in its place: size for the time of a function that never runs.
	StandIns map[string]string
	// Recording is set if every point was measured before, and Build only looks the results up.
	Recording *Recording
	// Weight multiplies its gains when a run shares its time among the targets. 0 stands for 1.
	Weight float64
	// ExportTime estimates that of building a winner from its export. A run with a time limit leaves room for it.
	ExportTime time.Duration
	// ExamineTime does so for the work of an [Examiner] on a winner, which is done once.
	ExamineTime time.Duration
	// Fingerprint covers all that is known to change a result, apart from the point.
	// If it is zero, a host makes one of the settings, and sets Recipe.
	Fingerprint space.Hash
	// Rules, if set, covers how the evaluator judges a point. Trials are kept apart by it, while a
	// winner that was stored with none is still found, as one that has to be judged again.
	Rules space.Hash
	// Recipe is set if results also depend on whatever files, tools and variables the evaluator's
	// programs use. It is Fingerprint, but may leave out the contents of the description's Files.
	// A host sets it for every plugin.
	Recipe space.Hash
	// Inputs is the log in which a host notes what those programs use. Without one, the trials of
	// a target with a Recipe serve only to resume a run that did not finish.
	Inputs *inputs.Log
}
