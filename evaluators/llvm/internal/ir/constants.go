package ir

import (
	"encoding/hex"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// A Form is a way to write a constant.
type Form uint8

// The forms, each with the fields of a [Constant] that it uses.
const (
	Zero       Form = iota
	Undef           // It is any value, and may be another at each use.
	Poison          // It spoils whatever is computed from it.
	Number          // Words
	Text            // Text
	Aggregate       // Elements
	Splat           // Elements has the one for all.
	Address         // Global
	Label           // Global, and the block's name in Text
	Expression      // Expression
)

// A Constant is a value that is known before the program runs.
type Constant struct {
	// ID is unique in its module. The IDs have no gaps.
	ID   int
	Type *Type
	Form Form
	// Words has the bits of each lane.
	Words      []uint64
	Text       string
	Elements   []*Constant
	Global     *Global
	Expression *Instruction
}

func (m *Module) newConstant(t *Type, form Form) *Constant {
	m.constants++
	return &Constant{ID: m.constants - 1, Type: t, Form: form}
}

var (
	plainForms = map[string]Form{"zeroinitializer": Zero, "null": Zero, "none": Zero, "undef": Undef, "poison": Poison}
	closing    = map[string]string{"[": "]", "{": "}", "<": ">"}
	valueWords = []string{"true", "false", "splat", "blockaddress", "dso_local_equivalent", "no_cfi", "asm"}
)

// isValue reports whether a value may begin with a token.
func isValue(token string) bool {
	_, isPlain := plainForms[token]
	_, isOp := ops[token]
	return isPlain || isOp || slices.Contains(valueWords, token) || strings.HasPrefix(token, `c"`) ||
		token != "" && strings.Contains("@%![{<-+0123456789", token[:1])
}

func (p *parser) constant(t *Type) *Constant {
	defer p.descend()()
	token := p.next()
	form, isPlain := plainForms[token]
	op, isOp := ops[token]
	c := p.module.newConstant(t, form)
	switch {
	case isPlain:
	case isOp:
		c.Form = Expression
		c.Expression = p.expression(op, t)
	case token == "dso_local_equivalent", token == "no_cfi":
		return p.constant(t)
	case token[0] == '@':
		c.Form = Address
		c.Global = p.global(token)
	case token == "blockaddress":
		c.Form = Label
		p.expect("(")
		c.Global = p.global(p.next())
		p.expect(",")
		c.Text = p.next()
		p.expect(")")
	case strings.HasPrefix(token, `c"`):
		c.Form = Text
		c.Text = unescape(token[1:])
	case token == "splat":
		c.Form = Splat
		p.expect("(")
		c.Elements = p.elements(")")
	case token == "<" && p.accept("{"):
		c.Form = Aggregate
		c.Elements = p.elements("}")
		p.expect(">")
	case closing[token] != "":
		c.Form = Aggregate
		c.Elements = p.elements(closing[token])
	default:
		c.Form = Number
		c.Words = wordsOf(token, t)
	}
	return c
}

func (p *parser) elements(end string) (elements []*Constant) {
	p.list(end, func() { elements = append(elements, p.constant(p.typ())) })
	return elements
}

func (p *parser) global(token string) *Global {
	g := p.module.byName[token[1:]]
	if g == nil {
		fail("%s is not declared", token)
	}
	return g
}

func unescape(quoted string) string {
	var text []byte
	for rest := strings.Trim(quoted, `"`); rest != ""; {
		length := 1
		switch {
		case strings.HasPrefix(rest, `\\`):
			text = append(text, '\\')
			length = 2
		case rest[0] == '\\' && len(rest) >= 3:
			text, _ = hex.AppendDecode(text, []byte(rest[1:3])) // LLVM writes two digits.
			length = 3
		default:
			text = append(text, rest[0])
		}
		rest = rest[length:]
	}
	return string(text)
}

// wordsOf returns the bits of each lane of a number.
func wordsOf(token string, t *Type) []uint64 {
	if t.Kind == Float {
		return []uint64{floatBitsOf(token, t.Bits)}
	}
	base := 10
	switch {
	case token == "true":
		token = "1"
	case token == "false":
		token = "0"
	case t.Kind == OtherFloat && len(token) == len("0xL")+32:
		token, base = token[19:]+token[3:19], 16 // The low word is written first.
	case t.Kind == OtherFloat && len(token) > len("0xK"):
		token, base = token[3:], 16
	}
	if small, err := strconv.ParseInt(token, base, 64); err == nil && t.Bits > 0 && t.Bits <= 64 {
		return []uint64{uint64(small) & (math.MaxUint64 >> (64 - t.Bits))}
	}
	n, ok := new(big.Int).SetString(token, base)
	if !ok || t.Bits == 0 {
		fail("%.40s is no constant", token)
	}
	var words []uint64
	for _, lane := range t.Lanes() {
		mask := new(big.Int).SetUint64(math.MaxUint64 >> (64 - lane.Bits))
		words = append(words, mask.And(mask, n).Uint64())
		n.Rsh(n, 64)
	}
	return words
}

// floatBitsOf reads a number that is written as a double, whatever its width.
func floatBitsOf(token string, width int) uint64 {
	digits, isHex := strings.CutPrefix(token, "0x")
	bits, err := strconv.ParseUint(digits, 16, 64)
	if !isHex {
		var x float64
		x, err = strconv.ParseFloat(token, 64)
		bits = math.Float64bits(x)
	}
	if err != nil {
		fail("%.40s is no number", token)
	}
	if width == 32 {
		return uint64(math.Float32bits(float32(math.Float64frombits(bits))))
	}
	return bits
}
