package ir

import (
	"slices"
	"strings"
)

// This file reads instructions.

func (p *parser) instruction() *Instruction {
	name := ""
	if strings.HasPrefix(p.peek(), "%") {
		name = p.next()
		p.expect("=")
	}
	word := p.next()
	if strings.HasSuffix(word, "tail") {
		word = p.next()
	}
	op, known := ops[word]
	if !known {
		fail("the instruction %s", word)
	}
	in := &Instruction{Op: op, Type: p.module.named("void"), Text: strings.TrimSpace(p.text)}
	if op != Call && op != Invoke {
		p.flags(in)
	}
	switch {
	case op == Call, op == Invoke:
		p.call(in)
	case op.endsBlock():
		p.terminator(in)
	case op >= Alloca:
		p.access(in)
	case op == Phi:
		p.phi(in)
	default:
		p.computation(in, false)
	}
	p.metadata(in)
	if name != "" {
		in.Result = p.body.register(name, in.Type)
	} else if in.Type.Kind != Void {
		fail("a result has no name: %.100s", p.text)
	}
	return in
}

// expression reads a constant one, after its operation.
func (p *parser) expression(op Op, t *Type) *Instruction {
	if op >= Phi {
		fail("no constant is written so: %.100s", p.text)
	}
	in := &Instruction{Op: op}
	p.flags(in)
	p.expect("(")
	p.computation(in, true)
	p.expect(")")
	in.Type = t
	return in
}

// flags also reads the predicate of a comparison.
func (p *parser) flags(in *Instruction) {
	for {
		switch {
		case flagWords[p.peek()] != 0:
			in.Flags |= flagWords[p.next()]
		case p.accept("inrange"):
			p.skipParentheses()
		case p.accept("weak"), p.accept("inalloca"):
		case in.Op == ICmp, in.Op == FCmp:
			in.setPredicate(p.next())
			return
		default:
			return
		}
	}
}

// value reads an operand of a type, and adds it to an instruction's.
func (p *parser) value(in *Instruction, t *Type) {
	t.Lanes()
	operand := Operand{Type: t}
	if strings.HasPrefix(p.peek(), "%") && p.body != nil {
		operand.Register = p.body.register(p.next(), t)
	} else {
		operand.Constant = p.constant(t)
	}
	if c := operand.Constant; c != nil && c.Form == Number && p.body != nil {
		p.body.Numbers = append(p.body.Numbers, c)
	}
	in.Operands = append(in.Operands, operand)
}

// operand reads one that comes with its type, and returns that.
func (p *parser) operand(in *Instruction) *Type {
	p.accept("inrange")
	t := p.typ()
	p.value(in, t)
	return t
}

func (p *parser) operands(in *Instruction, count int) {
	for i := range count {
		if i > 0 {
			p.expect(",")
		}
		p.operand(in)
	}
}

// acceptComma takes one unless metadata or an alignment follows it.
func (p *parser) acceptComma() bool {
	isLast := len(p.tokens) < 2 || p.tokens[1][0] == '!' || p.tokens[1] == "align" || p.tokens[1] == "addrspace"
	return !isLast && p.accept(",")
}

// computation reads one that has no effect beside its result. In a constant, every operand has its type.
func (p *parser) computation(in *Instruction, isConstant bool) {
	switch op := in.Op; {
	case op == FNeg, op == Freeze:
		in.Type = p.operand(in)
	case op <= FRem, op == ICmp, op == FCmp:
		in.Type = p.operand(in)
		p.expect(",")
		if isConstant {
			p.typ()
		}
		p.value(in, in.Type)
		if op > FRem {
			in.Type = p.module.shapedLike(p.module.named("i1"), in.Type)
		}
	case op <= BitCast:
		p.operand(in)
		p.expect("to")
		in.Type = p.typ()
	case op == GetElementPtr:
		p.address(in)
	case op == ExtractValue, op == InsertValue:
		p.memberAccess(in)
	case op == ExtractElement:
		p.operands(in, 2)
		in.Type = in.Operands[0].Type.Scalar()
	default:
		p.operands(in, 3)
		switch op {
		case Select:
			in.Type = in.Operands[1].Type
		case ShuffleVector:
			in.Type = p.module.shapedLike(in.Operands[0].Type.Scalar(), in.Operands[2].Type)
		default:
			in.Type = in.Operands[0].Type
		}
	}
}

// shapedLike returns a scalar type, or a vector of it if the other type is a vector.
func (m *Module) shapedLike(scalar, other *Type) *Type {
	if other.Kind == Vector {
		return m.sequenceOf(Vector, scalar, other.Length)
	}
	return scalar
}

func (p *parser) address(in *Instruction) {
	content := p.module.sequenceOf(Array, p.typ(), 0)
	p.expect(",")
	in.Type = p.operand(in)
	for p.acceptComma() {
		t := p.operand(in)
		if t.Kind == Vector {
			in.Type = p.module.shapedLike(p.module.Pointer(), t)
		}
		index, isConstant := smallIndex(in.Operands[len(in.Operands)-1].Constant)
		if isConstant {
			in.Operands = in.Operands[:len(in.Operands)-1]
		}
		switch {
		case content.Kind == Struct && isConstant && index < uint64(len(content.Fields)):
			in.Offset += content.Offsets[index]
			content = content.Fields[index]
		case content.Element == nil:
			fail("an index is not known: %.100s", p.text)
		case isConstant:
			content = content.Element
			in.Offset += index * content.Size
		default:
			content = content.Element
			in.Scales = append(in.Scales, content.Size)
		}
	}
}

// smallIndex returns a scalar constant with its sign extended. The constant may be nil.
func smallIndex(c *Constant) (index uint64, ok bool) {
	if c == nil || c.Form != Number || len(c.Words) > 1 {
		return 0, false
	}
	spare := 64 - c.Type.Bits
	return uint64(int64(c.Words[0]<<spare) >> spare), true
}

func (p *parser) memberAccess(in *Instruction) {
	in.Type = p.operand(in)
	member := in.Type
	if in.Op == InsertValue {
		p.expect(",")
		p.operand(in)
	}
	for p.acceptComma() {
		var lane int
		member, lane = member.member(p.number())
		in.Offset += uint64(lane)
	}
	if in.Op == ExtractValue {
		in.Type = member
	}
}

func (p *parser) phi(in *Instruction) {
	in.Type = p.typ()
	for more := true; more; more = p.acceptComma() {
		p.expect("[")
		p.value(in, in.Type)
		p.expect(",")
		in.Blocks = append(in.Blocks, p.body.block(p.next()))
		p.expect("]")
	}
}

var orderings = []string{"unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"}

func (p *parser) access(in *Instruction) {
	switch in.Op {
	case Alloca:
		in.Type = p.module.Pointer()
		in.Content = p.typ()
		if p.acceptComma() {
			p.operand(in)
		}
	case Load:
		in.Type = p.typ()
		p.expect(",")
		p.operand(in)
	case Store:
		p.operands(in, 2)
	case AtomicRMW:
		in.Operation = p.next()
		p.operands(in, 2)
		in.Type = in.Operands[1].Type
	case CmpXchg:
		p.operands(in, 3)
		in.Type = p.module.structOf([]*Type{in.Operands[1].Type, p.module.named("i1")}, false)
	case LandingPad:
		in.Type = p.typ()
		if p.accept("cleanup") {
			in.Flags |= Cleanup
		}
		for p.accept("catch") {
			p.operand(in)
		}
		if p.accept("filter") {
			fail("an exception specification")
		}
	}
	if p.accept("syncscope") {
		p.skipParentheses()
	}
	for slices.Contains(orderings, p.peek()) {
		in.Flags |= Atomic
		in.Ordering = strings.TrimSpace(in.Ordering + " " + p.next())
	}
}

func (p *parser) label(in *Instruction) {
	p.expect("label")
	in.Blocks = append(in.Blocks, p.body.block(p.next()))
}

func (p *parser) terminator(in *Instruction) {
	switch {
	case in.Op == Unreachable, in.Op == Ret && p.accept("void"):
		return
	case in.Op == Br && p.peek() == "label":
		p.label(in)
		return
	}
	p.operand(in)
	switch in.Op {
	case Br:
		for range 2 {
			p.expect(",")
			p.label(in)
		}
	case Switch:
		p.expect(",")
		p.label(in)
		p.expect("[")
		for !p.accept("]") {
			p.operand(in)
			p.expect(",")
			p.label(in)
		}
	case IndirectBr:
		p.expect(",")
		p.expect("[")
		p.list("]", func() { p.label(in) })
	}
}
