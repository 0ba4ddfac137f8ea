package equiv

import (
	"math"

	"github.com/attune/attune/evaluators/llvm/internal/ir"
)

// A function is one of a program, with all that runs have covered of it.
type function struct {
	*ir.Body
	source *ir.Function
	// reached has the blocks that any run has entered, and exercised those of runs that were compared.
	reached, exercised []bool
	// seen has the outcomes of each instruction, and tries counts the inputs that were made to get another.
	seen  []outcomes
	tries []uint8
}

// outcomes is a set of the relations between two values, or of the ways of a branch.
type outcomes uint8

const (
	// Two values may also differ by just one. That tells a < from a <=.
	justAbove outcomes = 16 << iota
	justBelow

	wasFalse = outcomes(ir.Less)
	wasTrue  = outcomes(ir.Greater)
)

func (p *program) function(source *ir.Function) *function {
	if f := p.functions[source]; f != nil {
		return f
	}
	body, err := source.Body()
	if err != nil {
		cannotRun("the check cannot read " + err.Error())
	}
	blocks := len(body.Blocks)
	p.functions[source] = &function{
		Body: body, source: source, reached: make([]bool, blocks), exercised: make([]bool, blocks),
		seen: make([]outcomes, body.Instructions), tries: make([]uint8, body.Instructions),
	}
	return p.functions[source]
}

// forgetRuns makes all code new again. The next explorer must find its own ways through a callee that the last has run.
func (p *program) forgetRuns() {
	for f := range p.entered {
		clear(f.reached)
		clear(f.seen)
		clear(f.tries)
	}
	clear(p.entered)
}

// A tracer notes what one run covers, and which of its decisions another input might turn.
type tracer struct {
	// function is the one that is running.
	function *function
	// isNew says that the run has covered something that no other has.
	isNew bool
	// entered has the blocks that count as exercised once the run has been compared so far.
	entered   []place
	decisions []decision
	// lastCondition is that of the last branch.
	lastCondition value
	// lastField is the one that the run has last taken out of a value.
	lastField field
}

// A field is the result of shifting a value to the right, and masking it.
type field struct {
	value
	shift, mask uint64
}

// A place is a block or an instruction, by its number.
type place struct {
	function *function
	index    int
}

// A decision is a comparison, a branch or a switch that depends on variables.
type decision struct {
	function *function
	site     *ir.Instruction
	a, b     value
	t        *ir.Type
	// field is the last one before it.
	field field
	// settings, if there are any, would make two strings equal.
	settings []setting
}

// maxDecisions bounds those that a run notes, and maxEntered its blocks.
const maxDecisions, maxEntered = 400, 4000

func (t *tracer) reset() {
	t.isNew = false
	t.entered = t.entered[:0]
	t.decisions = t.decisions[:0]
	t.lastCondition, t.lastField = value{}, field{}
}

func (t *tracer) enter(block *ir.Block) {
	f := t.function
	if !f.reached[block.Index] {
		f.reached[block.Index] = true
		t.isNew = true
	}
	if !f.exercised[block.Index] && len(t.entered) < maxEntered {
		t.entered = append(t.entered, place{f, block.Index})
	}
}

// confirm is called when all that the run has done so far has been compared.
func (t *tracer) confirm() {
	for _, p := range t.entered {
		t.isNew = t.isNew || !p.function.exercised[p.index]
		p.function.exercised[p.index] = true
	}
	t.entered = t.entered[:0]
}

func (t *tracer) see(site *ir.Instruction, outcome outcomes) {
	seen := &t.function.seen[site.ID]
	t.isNew = t.isNew || outcome&^*seen != 0
	*seen |= outcome
}

func (t *tracer) note(d decision) {
	if len(t.decisions) < maxDecisions && (d.a.source != 0 || d.b.source != 0 || d.settings != nil) {
		d.function, d.field = t.function, t.lastField
		t.decisions = append(t.decisions, d)
	}
}

// extract takes an and, or a shift to the right, of a value by a constant.
func (t *tracer) extract(op ir.Op, from value, by uint64, result value) {
	f := &t.lastField
	if f.value != from {
		*f = field{mask: math.MaxUint64}
	}
	f.value = result
	if op == ir.And {
		f.mask &= by
	} else {
		f.shift += by
		f.mask >>= by
	}
}

func (t *tracer) compare(site *ir.Instruction, a, b value, of *ir.Type, relation ir.Relations) {
	outcome := outcomes(relation)
	if of.Kind == ir.Int && (a.bits-b.bits)&mask(of.Bits) == 1 {
		outcome |= justAbove
	} else if of.Kind == ir.Int && (b.bits-a.bits)&mask(of.Bits) == 1 {
		outcome |= justBelow
	}
	t.see(site, outcome)
	t.note(decision{site: site, a: a, b: b, t: of})
}

// branch takes the condition of one, or of a select.
func (t *tracer) branch(site *ir.Instruction, condition value) {
	t.lastCondition = condition
	if condition.bits != 0 {
		t.see(site, wasTrue)
	} else {
		t.see(site, wasFalse)
	}
	if t.function.seen[site.ID] != wasTrue|wasFalse {
		t.note(decision{site: site, a: condition, t: site.Operands[0].Type.Scalar()})
	}
}

// choose takes the condition of a switch.
func (t *tracer) choose(site *ir.Instruction, condition value) {
	t.lastCondition = condition
	t.note(decision{site: site, a: condition, t: site.Operands[0].Type})
}

// wantsEqual takes the outcome of a comparison of strings, and reports whether they have never been equal there.
func (t *tracer) wantsEqual(site *ir.Instruction, isEqual bool) bool {
	if isEqual {
		t.see(site, outcomes(ir.Equal))
	}
	return t.function.seen[site.ID] == 0
}

func (t *tracer) wish(site *ir.Instruction, settings []setting) {
	t.note(decision{site: site, settings: settings})
}
