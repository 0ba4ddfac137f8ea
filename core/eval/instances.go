package eval

import "github.com/attune/attune/core/space"

// InstanceParam is the parameter by which an evaluator is told the instance to run a point on.
const InstanceParam = "instance"

// Instances are the inputs of a problem that has many. Each is a value of [InstanceParam], which the
// evaluator's space has and a strategy never sees. The cost of a point is its mean over them.
type Instances struct {
	// Training are searched on. HeldOut only judge the winner.
	Training, HeldOut []space.Value
	// RunAll runs every point on all of Training, where a race would drop the poor ones early.
	RunAll bool
}
