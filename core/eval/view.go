package eval

import "context"

// A Shower is an evaluator that can show people what each phase of a point does.
type Shower interface {
	// Show returns a view of each function that the point bears on.
	Show(ctx context.Context, request Request) ([]View, error)
}

// A View follows one function. Its first step has no phase.
type View struct {
	Name  string `json:"name"`
	Steps []Step `json:"steps"`
	// Baseline has the function's metrics in that, if they are known.
	Baseline Metrics `json:"baseline,omitempty"`
}

// A Step is a function after a phase. If that changed nothing, it has only the phase.
type Step struct {
	Phase   string  `json:"phase"`
	Blocks  []Block `json:"blocks,omitempty"`
	Metrics Metrics `json:"metrics,omitempty"`
}

// A Block is a node of a control-flow graph.
type Block struct {
	Label string   `json:"label"`
	Lines []string `json:"lines"`
	// Successors are the labels of those that can follow it.
	Successors []string `json:"successors"`
	// Runs is how often it ran, or -1 if that is not known.
	Runs int64 `json:"runs"`
}
