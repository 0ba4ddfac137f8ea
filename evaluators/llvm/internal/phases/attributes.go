package phases

import (
	"fmt"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/llvm/internal/capi"
)

// An Attribute is a choice that the code generator takes from each function. Its flags hold for a whole object.
type Attribute struct {
	// Value is "" if the attribute is to be taken away.
	Key, Value string
}

// These phases leave the meaning, the ABI and the hardening as they are.
const (
	// On x86, a frame pointer shortens each access of the frame, and spares the unwind table an
	// entry for every push and pop. No phase takes a frame pointer away.
	framePointer = "set:frame-pointer=all"
	noJumpTables = "set:no-jump-tables=true"
	// A function without minsize is compiled as at -Os.
	noMinSize = "unset:minsize"
)

var attributes = map[string]Attribute{
	framePointer: {"frame-pointer", "all"},
	noJumpTables: {"no-jump-tables", "true"},
	noMinSize:    {Key: "minsize"},
}

// attributeFileFlag is how opt sets an attribute that has a value. LLVM has it since version 18.
const attributeFileFlag = "forceattrs-csv-path"

func (r *Registry) attributePhase(name string, a Attribute) (*Phase, error) {
	if a.Value != "" && !r.Flags[attributeFileFlag] {
		return nil, fmt.Errorf("opt %d cannot set the attribute %s", r.Tools.Major, a.Key)
	}
	return &Phase{Name: name, Attribute: &a, Hash: core.HashOf(name)}, nil
}

func (a Attribute) apply(m *capi.Module) {
	for _, f := range m.Functions() {
		switch {
		case f.Has("optnone"):
		case a.Value == "":
			f.Remove(a.Key)
		default:
			f.Set(a.Key, a.Value)
		}
	}
}
