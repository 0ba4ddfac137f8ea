package ir

import (
	"strconv"
	"strings"
)

// A parser reads one line, or the few lines of one instruction.
type parser struct {
	module *Module
	text   string
	tokens []string
	// body is nil outside a function.
	body *bodyReader
	// depth counts the types and constants that are being read.
	depth int
}

// maxDepth bounds that, since a type could name itself.
const maxDepth = 200

func (m *Module) newParser(text string) *parser {
	return &parser{module: m, text: text, tokens: split(text)}
}

func isWordByte(c byte) bool {
	isLetter := 'a' <= c|0x20 && c|0x20 <= 'z'
	return isLetter || '0' <= c && c <= '9' || strings.IndexByte("._$-+", c) >= 0
}

// endOfToken returns the index after the token that begins at i. A sigil and its name are one token, and so are c and a string.
func endOfToken(text string, i int) int {
	start := i
	if strings.IndexByte("@%!#", text[i]) >= 0 || strings.HasPrefix(text[i:], `c"`) {
		i++
	}
	if i < len(text) && text[i] == '"' {
		return i + 2 + strings.IndexByte(text[i+1:], '"') // A quote within a string is written \22.
	}
	for i < len(text) && isWordByte(text[i]) {
		i++
	}
	return max(i, start+1)
}

func split(text string) (tokens []string) {
	for i := 0; i < len(text) && text[i] != ';'; {
		if text[i] == ' ' || text[i] == '\n' {
			i++
			continue
		}
		end := endOfToken(text, i)
		tokens = append(tokens, text[i:end])
		i = end
	}
	return tokens
}

// peek returns "" at the end.
func (p *parser) peek() string {
	if len(p.tokens) == 0 {
		return ""
	}
	return p.tokens[0]
}

func (p *parser) next() string {
	if len(p.tokens) == 0 {
		fail("this ends too soon: %.100s", p.text)
	}
	token := p.tokens[0]
	p.tokens = p.tokens[1:]
	return token
}

func (p *parser) accept(token string) bool {
	if p.peek() != token {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(token string) {
	if !p.accept(token) {
		fail("%q is in the place of %q: %.100s", p.peek(), token, p.text)
	}
}

func (p *parser) number() uint64 {
	n, err := strconv.ParseUint(p.next(), 10, 64)
	if err != nil {
		fail("a number is missing: %.100s", p.text)
	}
	return n
}

// list reads items that commas separate, and the token that ends them.
func (p *parser) list(end string, item func()) {
	for !p.accept(end) {
		item()
		if p.peek() != end {
			p.expect(",")
		}
	}
}

// skipParentheses does nothing unless one opens here.
func (p *parser) skipParentheses() {
	if p.accept("(") {
		p.skipTo("(", ")")
	}
}

// skipTo skips the rest of what a bracket has opened.
func (p *parser) skipTo(opening, closing string) {
	for open := 1; open > 0; {
		switch p.next() {
		case opening:
			open++
		case closing:
			open--
		}
	}
}

// descend is called before reading something that nests, and returns the function to call after it.
func (p *parser) descend() (ascend func()) {
	p.depth++
	if p.depth > maxDepth {
		fail("this nests too deeply: %.100s", p.text)
	}
	return func() { p.depth-- }
}
