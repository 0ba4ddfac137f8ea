package core

import (
	"context"

	"github.com/attune/attune/core/inputs"
)

// An Evaluator builds and measures points. It gets one call at a time. A call
// that fails because of its point returns a [*Failure].
type Evaluator interface {
	// Describe is called once, on one of the workers.
	Describe(ctx context.Context) (*Description, error)
	// Build applies a point.
	Build(ctx context.Context, request Request) (*Build, error)
	// Measure runs the code of a point that builds, and checks its output. It
	// is called only if the description says that the evaluator runs code.
	Measure(ctx context.Context, request Request) (Metrics, error)
}

// An Estimator is an evaluator with a model.
type Estimator interface {
	// Estimate returns the metrics of the best point that it expects at or below
	// a node of the tree. The node holds only the parameters decided so far. A
	// [*Failure] says that nothing below it will succeed.
	Estimate(ctx context.Context, node Request) (Metrics, error)
}

// A Checker is an evaluator with a test that is too slow for every trial, such as a
// project's own suite. It is run on the baseline first, and on the winners last.
type Checker interface {
	// Check tests the choices together, with the baselines of the other targets.
	Check(ctx context.Context, choices []Choice) error
}

// An Exporter is an evaluator whose points a user can build without attune.
type Exporter interface {
	// Export returns the files that build the choices.
	Export(ctx context.Context, choices []Choice) (*Export, error)
	// Rebuild builds the choices from their export, checks them together, and
	// returns the metrics of each.
	Rebuild(ctx context.Context, choices []Choice) ([]Metrics, error)
}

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
	// Serial says that two workers would get in each other's way.
	Serial bool
	// Free says that trials cost next to nothing, so that a comparison can try
	// them all to learn the optimum.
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
	Space SpaceDef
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
	// Fingerprint covers all that is known to change a result, apart from the point.
	Fingerprint Hash
	// Rules, if set, covers how the evaluator judges a point. Trials are kept apart by it, while a
	// winner that was stored with none is still found, as one that has to be judged again.
	Rules Hash
	// Recipe is set if results also depend on whatever files, tools and variables the evaluator's
	// programs use. It is Fingerprint, but may leave out the contents of the description's Files.
	// A host sets it for every plugin.
	Recipe Hash
	// Inputs is the log in which a host notes what those programs use. Without one, the trials of
	// a target with a Recipe serve only to resume a run that did not finish.
	Inputs *inputs.Log
}

// identity is the hash that the target's trials and winners are stored under.
func (t *Target) identity() Hash {
	if t.Inputs != nil {
		return t.Recipe
	}
	return t.Fingerprint
}

// isLasting reports whether a stored failure would surely happen again. Most can come of a busy
// machine, a full disk or a server that was down.
func (t *Target) isLasting(failure *Failure) bool {
	switch failure.Cause {
	case CauseLimit, CauseGuard:
		return true
	case CauseOutput, CauseUnstable:
		return t.Recipe.IsZero()
	}
	return false
}

// A Request names a point of a target.
type Request struct {
	Target string
	Point  Point
	// Baseline asks for the baseline, and Point is empty.
	Baseline bool
	// Fresh forbids the use of anything remembered from other requests.
	Fresh bool
	// Timing says that the times of this measurement count, so nothing may slow it down.
	// The point has been measured without it before.
	Timing bool
}

// A Build is what applying a point gave. Every field is optional, and each
// hash lets the cache save more.
type Build struct {
	// Trace follows the point's sequence. A state's hash must cover all that a
	// later phase can see.
	Trace Trace
	// Parts must depend only on the last state of Trace, in names, order and
	// first states.
	Parts []PartBuild
	// Code is a hash of the code, and Canonical one of the code up to
	// differences that no measurement shows, such as register names.
	Code, Canonical Hash
	// Metrics are those known without running the code.
	Metrics Metrics
	// Inferred, if set, is just what Measure would give, worked out from runs of other
	// code. Measure is then called only for a winner.
	Inferred Metrics
	// Broken, if set, says which of the evaluator's guards the code breaks. The trial
	// fails, but the parts that have metrics keep their costs: only those without are at fault.
	Broken string
}

// A PartBuild is the share of one part in a build.
type PartBuild struct {
	Name    string
	Trace   Trace
	Metrics Metrics
}

// A Choice is the point to ship for a target; nil stands for the baseline.
type Choice struct {
	Target string
	Point  *Point
}

// An Export is a folder of files, and the way to build it.
type Export struct {
	// Files holds the contents by relative path.
	Files map[string][]byte
	// Command builds the export once the folder's path is appended.
	Command []string
}
