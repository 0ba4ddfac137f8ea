package ir

import "strings"

// Flags are the attributes that are only present or absent, and the flags of instructions.
type Flags uint64

// The flags that bear on what code does. All others are skipped.
const (
	NoUndef Flags = 1 << iota
	NonNull
	NoAlias
	NoCapture
	ReadOnly
	WriteOnly
	Returned
	ZeroExt
	SignExt
	InReg
	ByVal
	StructRet

	NoReturn
	NoUnwind
	WillReturn
	MustProgress

	NoSignedWrap
	NoUnsignedWrap
	Exact
	Disjoint
	NonNegative
	SameSign
	InBounds
	Volatile
	Atomic
	NoNaNs
	NoInfinities
	NoSignedZeros
	// Inexact lets a result be rounded in other ways.
	Inexact
	Cleanup
)

// ABI holds the flags that decide how a value is passed.
const ABI = ZeroExt | SignExt | InReg | ByVal | StructRet

var flagWords = map[string]Flags{
	"noundef": NoUndef, "nonnull": NonNull, "dereferenceable": NonNull | NoUndef, "noalias": NoAlias,
	"nocapture": NoCapture, "captures": NoCapture, "readonly": ReadOnly, "readnone": ReadOnly | WriteOnly,
	"writeonly": WriteOnly, "initializes": WriteOnly, "returned": Returned, "zeroext": ZeroExt, "signext": SignExt,
	"inreg": InReg, "byval": ByVal, "sret": StructRet,
	"noreturn": NoReturn, "nounwind": NoUnwind, "willreturn": WillReturn, "mustprogress": MustProgress,
	"nsw": NoSignedWrap, "nuw": NoUnsignedWrap, "exact": Exact, "disjoint": Disjoint, "nneg": NonNegative,
	"samesign": SameSign, "inbounds": InBounds, "nusw": InBounds, "volatile": Volatile, "atomic": Atomic,
	"nnan": NoNaNs, "ninf": NoInfinities, "nsz": NoSignedZeros, "arcp": Inexact, "afn": Inexact, "reassoc": Inexact,
	"contract": Inexact, "fast": NoNaNs | NoInfinities | NoSignedZeros | Inexact, "nofpclass": Inexact,
}

// Has reports whether any of some flags is set.
func (f Flags) Has(any Flags) bool { return f&any != 0 }

// Forbidden holds the accesses of memory that a function does not make.
type Forbidden uint8

// The accesses. Hidden memory is what the module cannot reach, and other memory is that of neither kind.
const (
	ReadArguments Forbidden = 1 << iota
	WriteArguments
	ReadHidden
	WriteHidden
	ReadOther
	WriteOther

	AnyRead  = ReadArguments | ReadHidden | ReadOther
	AnyWrite = WriteArguments | WriteHidden | WriteOther
)

// Attributes are those of a parameter, a result or a function. A load has some as metadata.
type Attributes struct {
	Flags     Flags
	Forbidden Forbidden
	// Align is 0 if none is given.
	Align uint64
	// Ranges is nil, or holds all values that are allowed.
	Ranges []Range
	// Pointee is the type that is passed by value, or returned through the pointer.
	Pointee *Type
	// Convention is "" for that of C.
	Convention string
}

// A Range goes from Low up to but not including High. It may wrap round.
type Range struct{ Low, High uint64 }

// Contains reports whether a value is in the range.
func (r Range) Contains(x uint64) bool {
	if r.Low <= r.High {
		return r.Low <= x && x < r.High
	}
	return r.Low <= x || x < r.High
}

// with returns the attributes of a call together with those of its callee.
func (a Attributes) with(other Attributes) Attributes {
	a.Flags |= other.Flags
	a.Forbidden |= other.Forbidden
	a.Align = max(a.Align, other.Align)
	if a.Ranges == nil {
		a.Ranges = other.Ranges
	}
	return a
}

// attributes reads some, up to a token that is none. That is punctuation, or one that ends says begins something else.
func (p *parser) attributes(ends func(token string) bool) (a Attributes) {
	for token := p.peek(); token != "" && !strings.Contains(",)[{}!", token[:1]) && !ends(token); token = p.peek() {
		p.next()
		a.Flags |= flagWords[token]
		switch {
		case token == "align":
			a.Align = p.number()
		case token == "cc":
			a.Convention = p.next()
		case strings.HasSuffix(token, "cc"):
			a.Convention = token
		case token == "byval", token == "sret":
			p.expect("(")
			a.Pointee = p.typ()
			p.expect(")")
		case token == "range":
			a.Ranges = p.rangeAttribute()
		case token == "memory":
			a.Forbidden = p.memoryAttribute()
		case token[0] == '#':
			a = a.with(p.module.group(token))
		default:
			p.skipParentheses()
		}
	}
	return a
}

func (m *Module) group(name string) Attributes {
	if _, known := m.groupAttributes[name]; !known {
		m.groupAttributes[name] = Attributes{} // A group may not name itself.
		p := m.newParser(strings.ReplaceAll(m.groups[name], "align=", "align "))
		p.expect("{")
		m.groupAttributes[name] = p.attributes(func(string) bool { return false })
	}
	return m.groupAttributes[name]
}

func (p *parser) rangeAttribute() []Range {
	p.expect("(")
	t := p.typ()
	low := wordsOf(p.next(), t)
	p.expect(",")
	high := wordsOf(p.next(), t)
	p.expect(")")
	if len(low) > 1 {
		return nil
	}
	return []Range{{low[0], high[0]}}
}

var (
	places = map[string]Forbidden{
		"argmem": ReadArguments | WriteArguments, "inaccessiblemem": ReadHidden | WriteHidden,
	}
	accesses = map[string]Forbidden{"read": AnyRead, "write": AnyWrite, "readwrite": AnyRead | AnyWrite}
)

// memoryAttribute reads one such as memory(read, argmem: readwrite), in which the default comes first.
func (p *parser) memoryAttribute() Forbidden {
	forbidden := AnyRead | AnyWrite
	p.expect("(")
	p.list(")", func() {
		place := AnyRead | AnyWrite
		word := p.next()
		if p.accept(":") {
			place = places[word]
			word = p.next()
		}
		forbidden = forbidden&^place | place&^accesses[word]
	})
	return forbidden
}
