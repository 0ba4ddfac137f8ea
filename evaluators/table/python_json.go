package table

import (
	"bytes"

	"golang.org/x/text/transform"
)

// notNumbers are what Python's json module writes for numbers that JSON lacks.
var notNumbers = [][]byte{[]byte("NaN"), []byte("Infinity"), []byte("-Infinity")}

// pythonJSON is a [transform.Transformer] that turns those into null. It also shortens each run of
// white space to one character, since much of an indented file is that.
type pythonJSON struct {
	inString, afterBackslash, afterSpace bool
}

func (p *pythonJSON) Reset() { *p = pythonJSON{} }

func (p *pythonJSON) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	const null = "null"
	for read < len(src) {
		if len(dst)-written < len(null) {
			return written, read, transform.ErrShortDst
		}
		c := src[read]
		if !p.inString && (c == 'N' || c == 'I' || c == '-') {
			if !atEOF && len(src)-read < len("-Infinity") {
				return written, read, transform.ErrShortSrc
			}
			if length := notNumberLength(src[read:]); length > 0 {
				written += copy(dst[written:], null)
				read += length
				p.afterSpace = false
				continue
			}
		}
		read++
		if p.keeps(c) {
			dst[written] = c
			written++
		}
	}
	return written, read, nil
}

// keeps takes the next character, and reports whether it is to be passed on.
func (p *pythonJSON) keeps(c byte) bool {
	if p.inString {
		p.inString = c != '"' || p.afterBackslash
		p.afterBackslash = c == '\\' && !p.afterBackslash
		return true
	}
	isSpace := c == ' ' || c == '\n' || c == '\t' || c == '\r'
	isRepeatedSpace := isSpace && p.afterSpace
	p.afterSpace = isSpace
	p.inString = c == '"'
	return !isRepeatedSpace
}

// notNumberLength returns that of the one which text begins with, or 0.
func notNumberLength(text []byte) int {
	for _, word := range notNumbers {
		if bytes.HasPrefix(text, word) {
			return len(word)
		}
	}
	return 0
}
