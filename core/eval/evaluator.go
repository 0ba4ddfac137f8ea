// Package eval is the evaluator's side of a search: what an evaluator is set up with, what it
// describes, builds and measures, and how an objective turns its metrics into a trial's cost.
package eval

import (
	"context"

	"github.com/attune/attune/core/space"
)

// An Evaluator builds and measures points. It gets one call at a time. A call
// that fails because of its point returns a [*Failure].
type Evaluator interface {
	// Describe is called once, on one of the evaluators of a problem.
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

// A Sizer is an [Exporter] that can say which functions a gain in size has come from.
type Sizer interface {
	// FunctionSizes returns the bytes of each function of a winner that has been rebuilt, or of a baseline.
	// It returns [errors.ErrUnsupported] if the problem is not about size.
	FunctionSizes(ctx context.Context, choice Choice) (map[string]float64, error)
}

// A Request names a point of a target.
type Request struct {
	Target string
	Point  space.Point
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
	// first states. Without a Trace, they have none either, and may be any.
	Parts []PartBuild
	// Code is a hash of the code, and Canonical one of the code up to
	// differences that no measurement shows, such as register names.
	Code, Canonical space.Hash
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
	Point  *space.Point
}
