package history

import (
	"github.com/attune/attune/core"
	"github.com/attune/attune/core/search"
)

// A functionTable has the functions whose sizes changed most. With its last row, it adds up to the whole size.
type functionTable struct {
	Rows []search.FunctionChange
	// Rest is all else that the size counts. It is nil if the size is not known.
	Rest *search.FunctionChange
}

func newFunctionTable(changes []search.FunctionChange, baseline, best core.Metrics) *functionTable {
	if len(changes) == 0 {
		return nil
	}
	table := &functionTable{Rows: changes}
	rest := search.FunctionChange{Baseline: baseline["size"], Best: best["size"]}
	for _, change := range changes {
		rest.Baseline -= change.Baseline
		rest.Best -= change.Best
	}
	if rest.Baseline >= 0 && rest.Best >= 0 {
		table.Rest = &rest
	}
	return table
}
