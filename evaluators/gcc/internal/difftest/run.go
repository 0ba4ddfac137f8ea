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
	callee           string
	isThroughPointer bool
	signature        *signature
	arguments        []uint64
	// locals has the bytes on the stack that those point to.
	locals []byte
	result uint64
	blocks []block
}

func (c call) String() string {
	if c.locals == nil {
		return fmt.Sprintf("%s with %#x", c.callee, c.arguments)
	}
	return fmt.Sprintf("%s with %#x and the bytes %x", c.callee, c.arguments, c.locals)
}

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
	list := func(blocks []block) {
		for _, b := range blocks {
			fmt.Fprintf(&text, "  At %#x: % x\n", b.address, b.bytes)
		}
	}
	list(t.blocks)
	for _, c := range t.calls {
		fmt.Fprintf(&text, "It calls %v, which returns %#x.\n", c, c.result)
		list(c.blocks)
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
		c.isThroughPointer = true
		c.signature = asSignature(t.callbacks[at])
	} else {
		c.signature = asSignature(b.declared.functions[c.callee])
	}
	if c.signature != nil {
		slots := b.slotsOfArguments(c.signature)
		for i, p := range c.signature.parameters {
			c.arguments = append(c.arguments, b.read(slots[i], p))
			c.locals = append(c.locals, b.passedLocal(c.signature, slots, i)...)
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
		switch {
		case err != nil:
			return outcome{difference: b.describeError(t, done, err)}
		case b.functions[at] != "":
			o.entered[b.functions[at]] = true
			b.SetStop(at, false)
			continue
		case at == b.Exit && done == len(t.calls):
			o.difference = b.compareEnd(t)
			o.agrees = o.difference == ""
			return o
		}
		var made, expected *call
		if at != b.Exit {
			made = new(b.takeCall(t, at))
		}
		if done < len(t.calls) {
			expected = &t.calls[done]
		}
		if describe(made) != describe(expected) {
			return outcome{difference: b.describeStray(t, made, expected)}
		}
		at = b.answer(t.calls[done])
		done++
	}
	o.agrees = true
	return o
}

// describeError takes one that has ended a run after so many calls. It returns "" if the code need not be at fault.
func (b *build) describeError(t *trace, done int, err error) string {
	if errors.Is(err, processor.ErrImpatient) {
		err = processor.ErrEndless
	}
	_, isFault := errors.AsType[processor.Fault](err)
	if !isFault && !errors.Is(err, processor.ErrTrap) || done < len(t.calls) && b.declared.mayBeInlined(t.calls[done].callee) {
		return ""
	}
	return err.Error() + ", and the baseline does not"
}

// describe takes nil for the return from the entry.
func describe(c *call) string {
	if c == nil {
		return "returns"
	}
	return "calls " + c.String()
}

// describeStray takes a call that is not the expected one. It returns "" if the compiler may have been free to make that.
func (b *build) describeStray(t *trace, made, expected *call) string {
	isInTrace := func(c call) bool { return describe(&c) == describe(made) }
	hasOtherArguments := made != nil && expected != nil && made.callee == expected.callee && !slices.ContainsFunc(t.calls, isInTrace)
	if !hasOtherArguments && (b.mayMove(made) || b.mayMove(expected)) {
		return ""
	}
	return fmt.Sprintf("it %s, where the baseline %s", describe(made), describe(expected))
}

// mayMove reports whether right code may make a call elsewhere, or not at all. Any function with a result may be
// declared pure, which the debug information does not show.
func (b *build) mayMove(c *call) bool {
	if c == nil || c.isThroughPointer {
		return false
	}
	return c.signature == nil || c.signature.result.size > 0 || b.declared.ending[c.callee] || b.declared.mayBeInlined(c.callee)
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
