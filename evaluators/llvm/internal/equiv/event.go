package equiv

import (
	"fmt"
	"strings"

	"github.com/attune/attune/evaluators/llvm/internal/ir"
)

// An event is something that code outside can observe. Both sides must have the same ones, in the same order.
type event struct {
	kind eventKind
	// name is that of the callee, or says what kind of access it is.
	name      string
	arguments [][]value
	// signature has a parameter for each argument. It is nil for an event without such attributes.
	signature *ir.Signature
	// text is what is printed.
	text string
	// fences is all that those since the last event have ordered.
	fences fences
	// result is set if the call's model has decided it.
	result []value
}

type eventKind uint8

const (
	callEvent eventKind = iota
	// An output is one of text, by any of the functions that LLVM turns into each other.
	outputEvent
	freeEvent
	// A read and a write are volatile or atomic.
	readEvent
	writeEvent
	returnEvent
	// A throw is an exception that leaves the function under test.
	throwEvent
	// A stop is a loop that does nothing for ever, with which firmware ends.
	stopEvent
)

// fences is a set of what fences order. Passes drop one that another beside it covers.
type fences uint8

func fencesOf(in *ir.Instruction) fences {
	const acquire, release, total, ofAllThreads = 1, 2, 4, 3
	orders := map[string]fences{"acquire": acquire, "release": release, "acq_rel": acquire | release, "seq_cst": acquire | release | total}
	var f fences
	for word := range strings.FieldsSeq(strings.ReplaceAll(in.Text, ",", " ")) {
		f |= orders[word]
	}
	if strings.Contains(in.Text, "singlethread") {
		return f
	}
	return f | f<<ofAllThreads
}

// isFinal reports whether the program may end at the event. All before it then counts, whatever would have followed.
func (e *event) isFinal() bool {
	switch e.kind {
	case callEvent:
		return !e.signature.Flags.Has(ir.WillReturn)
	case readEvent, freeEvent:
		return false
	}
	return true
}

// showsMemory reports whether the code outside may then read and write all that it can reach.
func (e *event) showsMemory() bool {
	if e.kind != callEvent {
		return e.kind == returnEvent || e.kind == throwEvent
	}
	return e.signature.Forbidden&(ir.ReadOther|ir.WriteOther) == 0
}

func (e *event) String() string {
	var arguments []string
	for _, lanes := range e.arguments {
		for _, v := range lanes {
			arguments = append(arguments, v.String())
		}
	}
	list := strings.Join(arguments, ", ")
	switch e.kind {
	case outputEvent:
		return fmt.Sprintf("prints %.60q", e.text)
	case readEvent, writeEvent:
		return fmt.Sprintf("makes a %s (%s)", e.name, list)
	case returnEvent:
		return strings.TrimSpace("returns " + list)
	case throwEvent:
		return "throws"
	case stopEvent:
		return "stops in an endless loop"
	}
	return fmt.Sprintf("calls %s(%s)", e.name, list)
}

func (v value) String() string {
	const largestDecimal = 9999
	switch {
	case v.undefined != 0:
		return "undefined"
	case isPrivate(v.bits):
		return "a pointer"
	case v.bits > largestDecimal:
		return fmt.Sprintf("%#x", v.bits)
	}
	return fmt.Sprint(v.bits)
}
