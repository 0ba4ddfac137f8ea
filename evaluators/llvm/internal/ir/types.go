package ir

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Kind is a family of types.
type Kind uint8

// The kinds. Void also stands for labels, tokens and metadata.
const (
	Void Kind = iota
	Int
	Pointer
	// Float is IEEE's single or double, and OtherFloat any other format.
	Float
	OtherFloat
	Vector
	Array
	Struct
)

// A Type is one of the IR's, with its layout.
type Type struct {
	Kind Kind
	// Bits is the width of a scalar.
	Bits int
	// Element and Length are those of a vector or an array.
	Element *Type
	Length  uint64
	Fields  []*Type
	Offsets []uint64
	// Size includes the padding, and Stored is what a load or a store touches.
	Size, Stored, Align uint64

	isBigEndian bool
	lanes       []Lane
}

// A Lane is a part of a value that fits 64 bits. A wider scalar has several, the lowest first.
type Lane struct {
	Kind Kind
	Bits uint8
	// Offset is its place in memory.
	Offset uint64
}

// Bytes returns those that the lane takes in memory.
func (l Lane) Bytes() uint64 { return (uint64(l.Bits) + 7) / 8 }

// Scalar returns the element of a vector, or else the type itself.
func (t *Type) Scalar() *Type {
	if t.Kind == Vector {
		return t.Element
	}
	return t
}

// maxValueSize bounds the bytes of a value that is not in memory.
const maxValueSize = 4096

// Lanes returns those of a value of the type.
func (t *Type) Lanes() []Lane {
	if t.lanes == nil && t.Size > 0 {
		if t.Size > maxValueSize || t.Length > maxValueSize {
			fail("a value has %d bytes", t.Size)
		}
		t.lanes = t.findLanes()
	}
	return t.lanes
}

func (t *Type) findLanes() (lanes []Lane) {
	add := func(part *Type, offset uint64) {
		for _, lane := range part.Lanes() {
			lane.Offset += offset
			lanes = append(lanes, lane)
		}
	}
	for i := range t.Length {
		add(t.Element, i*t.Element.Size)
	}
	for i, field := range t.Fields {
		add(field, t.Offsets[i])
	}
	for low := 0; low < t.Bits; low += 64 {
		lane := Lane{Kind: t.Kind, Bits: uint8(min(64, t.Bits-low)), Offset: uint64(low / 8)}
		if t.isBigEndian {
			lane.Offset = t.Stored - lane.Offset - lane.Bytes()
		}
		lanes = append(lanes, lane)
	}
	return lanes
}

// HasLanesOf reports whether values of two types, which may be of two modules, are made alike.
func (t *Type) HasLanesOf(other *Type) bool { return slices.Equal(t.Lanes(), other.Lanes()) }

// member returns the type of a field or an element, and the index of its first lane.
func (t *Type) member(index uint64) (member *Type, lane int) {
	switch {
	case index < t.Length:
		return t.Element, int(index) * len(t.Element.Lanes())
	case index >= uint64(len(t.Fields)):
		fail("a type has no member %d", index)
	}
	for _, field := range t.Fields[:index] {
		lane += len(field.Lanes())
	}
	return t.Fields[index], lane
}

// A typeKey tells types apart, so that each is made once.
type typeKey struct {
	name    string
	element *Type
	length  uint64
}

var floatBits = map[string]int{
	"half": 16, "bfloat": 16, "float": 32, "double": 64, "x86_fp80": 80, "fp128": 128, "ppc_fp128": 128,
}

var voids = []string{"void", "label", "metadata", "token", "opaque"}

func integerBits(token string) int {
	if !strings.HasPrefix(token, "i") {
		return 0
	}
	n, _ := strconv.ParseUint(token[1:], 10, 16) // It is 0 for any other word.
	return int(n)
}

// isType reports whether a type may begin with a token.
func isType(token string) bool {
	return token != "" && strings.Contains("%[{<", token[:1]) || token == "ptr" || integerBits(token) > 0 ||
		floatBits[token] > 0 || slices.Contains(voids, token)
}

func (p *parser) typ() *Type {
	defer p.descend()()
	m := p.module
	token := p.next()
	switch {
	case token == "{":
		return m.structOf(p.fields(), false)
	case token == "<" && p.accept("{"):
		t := m.structOf(p.fields(), true)
		p.expect(">")
		return t
	case token == "<":
		return p.sequence(Vector, ">")
	case token == "[":
		return p.sequence(Array, "]")
	case token == "ptr" && p.accept("addrspace"):
		p.skipParentheses()
	case token[0] == '%' && m.types[typeKey{name: token}] == nil:
		definition := m.newParser(m.typeTexts[token])
		definition.depth = p.depth
		m.types[typeKey{name: token}] = definition.typ()
	}
	return m.named(token)
}

func (p *parser) fields() (fields []*Type) {
	p.list("}", func() { fields = append(fields, p.typ()) })
	return fields
}

func (p *parser) sequence(kind Kind, end string) *Type {
	length := p.number()
	p.expect("x")
	element := p.typ()
	p.expect(end)
	return p.module.sequenceOf(kind, element, length)
}

// Pointer returns that type.
func (m *Module) Pointer() *Type { return m.named("ptr") }

// named returns a scalar type, or one with a name that has been read.
func (m *Module) named(name string) *Type {
	if t := m.types[typeKey{name: name}]; t != nil {
		return t
	}
	t := &Type{Align: 1, isBigEndian: m.Layout.IsBigEndian}
	letter := name[0]
	switch {
	case name == "ptr":
		t.Kind, t.Bits = Pointer, m.Layout.PointerBits
	case name == "float", name == "double":
		t.Kind, t.Bits, letter = Float, floatBits[name], 'f'
	case floatBits[name] > 0:
		t.Kind, t.Bits, letter = OtherFloat, floatBits[name], 'f'
	case integerBits(name) > 0:
		t.Kind, t.Bits = Int, integerBits(name)
	case !slices.Contains(voids, name):
		fail("the type %s is not known", name)
	}
	if t.Bits > 0 {
		t.setSize(uint64(t.Bits), m.Layout.alignment(letter, t.Bits))
	}
	m.types[typeKey{name: name}] = t
	return t
}

func (t *Type) setSize(bits, alignment uint64) {
	t.Stored = (bits + 7) / 8
	t.Align = alignment
	t.Size = roundUp(t.Stored, alignment)
}

// maxTypeSize keeps sums of sizes from overflowing.
const maxTypeSize = 1 << 48

func (m *Module) sequenceOf(kind Kind, element *Type, length uint64) *Type {
	key := typeKey{fmt.Sprint(kind), element, length}
	if t := m.types[key]; t != nil {
		return t
	}
	if length > maxTypeSize/max(1, element.Size) {
		fail("an array has %d elements", length)
	}
	t := &Type{Kind: kind, Element: element, Length: length}
	if kind == Vector {
		bits := length * uint64(element.Bits)
		t.setSize(bits, m.Layout.alignment('v', int(bits)))
	} else {
		t.setSize(8*length*element.Size, element.Align)
	}
	m.types[key] = t
	return t
}

func (m *Module) structOf(fields []*Type, isPacked bool) *Type {
	t := &Type{Kind: Struct, Fields: fields, Align: 1}
	for _, field := range fields {
		if !isPacked {
			t.Size = roundUp(t.Size, field.Align)
			t.Align = max(t.Align, field.Align)
		}
		t.Offsets = append(t.Offsets, t.Size)
		t.Size += field.Size
	}
	t.Size = roundUp(t.Size, t.Align)
	t.Stored = t.Size
	return t
}
