package difftest

import (
	"bytes"
	"debug/dwarf"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/internal/processor"
)

const (
	// mostCalls bounds those of outside code in one run, and mostInstructions the simulated ones between two.
	mostCalls        = 400
	mostInstructions = 300_000
	// mostOfProgram stands for mostInstructions in an entry without parameters, which may be a whole program.
	mostOfProgram = 30_000_000
	// slackFactor is how many times more the other builds may take.
	slackFactor = 3
)

// A trace is an input, and what the reference has done with it.
type trace struct {
	entry     string
	signature *signature
	arguments []uint64
	blocks    []block
	callbacks map[uint64]*dwarf.FuncType

	calls []call
	// end is nil if the run was cut short after the calls.
	end *end
	// isEndless says that it was for passing a limit.
	isEndless bool
}

// A call is one of code outside, with its answer.
type call struct {
	callee    string
	signature *signature
	arguments []uint64
	result    uint64
	blocks    []block
}

func (c call) String() string { return fmt.Sprintf("%s with %#x", c.callee, c.arguments) }

// An end is the return from the entry.
type end struct {
	result     uint64
	objectsEnd uint64
	memory     map[string][]byte
}

func (t *trace) limit() int {
	if len(t.arguments) == 0 {
		return mostOfProgram
	}
	return mostInstructions
}

func (t *trace) describeInput() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s is called with %#x.\n", t.entry, t.arguments)
	describe := func(blocks []block) {
		for _, b := range blocks {
			fmt.Fprintf(&text, "  At %#x: % x\n", b.address, b.bytes)
		}
	}
	describe(t.blocks)
	for _, c := range t.calls {
		fmt.Fprintf(&text, "It calls %v, which returns %#x.\n", c, c.result)
		describe(c.blocks)
	}
	return text.String()
}

// record runs the reference on a new input.
func (b *build) record(g *generator, entry string) *trace {
	t := &trace{entry: entry, signature: asSignature(b.declared.functions[entry]), callbacks: g.callbacks}
	if t.signature == nil || t.signature.isVariadic {
		return t
	}
	for _, p := range t.signature.parameters {
		t.arguments = append(t.arguments, g.number(p, 0))
	}
	g.fillImports()
	t.blocks = g.takeBlocks()
	b.begin(t, fills[0])
	for at := b.Symbols[entry].Address; len(t.calls) < mostCalls; {
		var err error
		at, err = b.Run(at, t.limit())
		if err != nil {
			t.isEndless = errors.Is(err, processor.ErrEndless) || errors.Is(err, processor.ErrImpatient)
			return t
		}
		if at == b.Exit {
			t.end = &end{b.read(b.slotsOfResult(t.signature), t.signature.result), g.next, b.memory(g.next)}
			return t
		}
		c := b.takeCall(t, at)
		if c.signature == nil || b.declared.ending[c.callee] {
			return t
		}
		c.result = g.number(c.signature.result, 1)
		c.blocks = g.takeBlocks()
		t.calls = append(t.calls, c)
		if c.mayFillLocals() {
			return t
		}
		at = b.answer(c)
	}
	t.isEndless = true
	return t
}

// takeCall reads the one at which the code has stopped. Its signature is nil if that is unknown.
func (b *build) takeCall(t *trace, at uint64) call {
	c := call{callee: b.imports[at]}
	if c.callee == "" {
		c.callee = fmt.Sprintf("%#x", at)
		c.signature = asSignature(t.callbacks[at])
	} else {
		c.signature = asSignature(b.declared.functions[c.callee])
	}
	if c.signature != nil {
		for i, slots := range b.slotsOfArguments(c.signature) {
			c.arguments = append(c.arguments, b.read(slots, c.signature.parameters[i]))
		}
	}
	return c
}

// mayFillLocals reports whether the caller may go on to read what no answer has written, and so may be anything.
func (c call) mayFillLocals() bool {
	for i, p := range c.signature.parameters {
		isConst := false
		if pointer, isPointer := p.Type.(*dwarf.PtrType); isPointer {
			_, isConst = plain(pointer.Type)
		}
		if c.arguments[i] == ownSpan.Start && !isConst {
			return true
		}
	}
	return false
}

// answer returns from a call, and returns where the code goes on.
func (b *build) answer(c call) uint64 {
	b.put(c.blocks)
	b.Write(b.slotsOfResult(c.signature), c.result)
	return b.Return()
}

// An outcome is that of a replay. It may neither agree nor have a difference.
type outcome struct {
	agrees     bool
	difference string
	// entered has the functions that it has run.
	entered map[string]bool
}

// replay runs a build on the input of a trace. If it is given the functions that have run before, it watches for the others.
func (b *build) replay(t *trace, fill byte, known map[string]bool) (o outcome) {
	b.begin(t, fill)
	o.entered = map[string]bool{}
	for address, name := range b.functions {
		if known != nil && !known[name] {
			b.SetStop(address, true)
		}
	}
	at := b.Symbols[t.entry].Address
	for done := 0; done < len(t.calls) || t.end != nil; {
		var err error
		at, err = b.Run(at, slackFactor*t.limit())
		fault, isFault := errors.AsType[processor.Fault](err)
		switch {
		case isFault:
			return outcome{difference: string(fault) + ", and the baseline does not"}
		case err != nil:
			return outcome{}
		case b.functions[at] != "":
			o.entered[b.functions[at]] = true
			b.SetStop(at, false)
			continue
		case at == b.Exit && done == len(t.calls):
			o.difference = b.compareEnd(t)
			o.agrees = o.difference == ""
			return o
		}
		c := call{callee: "its caller"}
		if at != b.Exit {
			c = b.takeCall(t, at)
		}
		if done == len(t.calls) || c.String() != t.calls[done].String() {
			return outcome{difference: b.describeStray(t, done, c, at)}
		}
		at = b.answer(t.calls[done])
		done++
	}
	o.agrees = true
	return o
}

// describeStray takes a call or a return that is not the next of a trace. It returns "" if the compiler may have been free to make that.
func (b *build) describeStray(t *trace, done int, c call, at uint64) string {
	// A function that is declared pure may be called once, or again.
	isRepeat := func(c call) bool {
		return slices.ContainsFunc(t.calls[:done], func(earlier call) bool { return earlier.String() == c.String() })
	}
	isUnknown := b.imports[at] != "" && (c.signature == nil || b.declared.ending[c.callee])
	if isUnknown || isRepeat(c) || done < len(t.calls) && isRepeat(t.calls[done]) {
		return ""
	}
	does, expected := "calls "+c.String(), "returns"
	if at == b.Exit {
		does = "returns"
	}
	if done < len(t.calls) {
		expected = "calls " + t.calls[done].String()
	}
	return fmt.Sprintf("it %s, where the baseline %s", does, expected)
}

func (b *build) compareEnd(t *trace) string {
	if result := b.read(b.slotsOfResult(t.signature), t.signature.result); result != t.end.result {
		return fmt.Sprintf("it returns %#x, where the baseline returns %#x", result, t.end.result)
	}
	memory := b.memory(t.end.objectsEnd)
	for _, name := range slices.Sorted(maps.Keys(memory)) {
		got, want := memory[name], t.end.memory[name]
		if bytes.Equal(got, want) {
			continue
		}
		for i := range min(len(got), len(want)) {
			if got[i] != want[i] {
				return fmt.Sprintf("it leaves %#x in byte %d of %s, where the baseline leaves %#x", got[i], i, name, want[i])
			}
		}
	}
	return ""
}
