package eval

import (
	"context"

	"github.com/attune/attune/core/space"
)

// An Examiner is an evaluator that compares a finalist's behaviour with that of its source, on inputs of its own
// making. Its Rebuild fails for a finalist that this rejects.
type Examiner interface {
	// Examine is called after Rebuild, whether or not that has failed. It may return nil.
	Examine(ctx context.Context, choice Choice) (*Examination, error)
}

// An Examination says how much of a finalist's code has been run, and what was found.
type Examination struct {
	// Parts counts those that differ from the baseline's, and PartsAsMachineCode those that have run in that form too.
	Parts              int `json:"parts"`
	PartsAsMachineCode int `json:"parts_as_machine_code"`
	// AgainstBaseline says that their machine code was compared with the baseline's, and not with the source.
	AgainstBaseline bool `json:"against_baseline,omitempty"`
	// Blocks counts their basic blocks. BlocksRun counts those that have run at all, and BlocksRunInWhole those
	// that have as a part of the whole target.
	Blocks           int `json:"blocks"`
	BlocksRun        int `json:"blocks_run"`
	BlocksRunInWhole int `json:"blocks_run_in_whole"`
	// Unchecked says, for each part that could not be run, why not.
	Unchecked map[string]string `json:"unchecked,omitempty"`
	// Mended, if set, is the point that is built in the finalist's place. A result has it as the winner, and not here.
	Mended *space.Point `json:"mended,omitempty" cbor:"-"`
	// Faults holds what was wrong. If the finalist has passed, those parts are built in another way.
	// A result has them among its failures, and not here.
	Faults []Fault `json:"faults,omitempty" cbor:"-"`
}

// A Fault is a difference in behaviour that an examination has found.
type Fault struct {
	Part, Message string
	// Files reproduce it.
	Files map[string][]byte
}
