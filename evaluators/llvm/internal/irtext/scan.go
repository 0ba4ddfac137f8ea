package irtext

import (
	"encoding/hex"
	"strings"
)

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isNameByte(c byte) bool {
	return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' || c == '.' || c == '_' || c == '$' || c == '-'
}

// endOfString returns the index after the string that opens at i. LLVM writes a
// quote within a string as \22, so the next quote ends it.
func endOfString(text string, i int) int {
	if length := strings.IndexByte(text[i+1:], '"'); length >= 0 {
		return i + length + 2
	}
	return len(text)
}

// findRefs skips strings, comments and numbered local values.
func findRefs(text string) (refs []span) {
	for i := 0; i < len(text)-1; {
		start := i
		c := text[i]
		i++
		switch c {
		case '"':
			i = endOfString(text, start)
		case ';':
			i += max(0, strings.IndexByte(text[i:], '\n'))
		case '#', '!':
			for i < len(text) && isDigit(text[i]) {
				i++
			}
			if i > start+1 {
				refs = append(refs, span{int32(start), int32(i)})
			}
		case '@', '%', '$':
			if text[i] == '"' {
				i = endOfString(text, i)
			}
			for i < len(text) && isNameByte(text[i]) {
				i++
			}
			if i > start+1 && !isDigit(text[start+1]) {
				refs = append(refs, span{int32(start), int32(i)})
			}
		}
	}
	return refs
}

// symbolName returns the symbol that a name such as @f or @"a\22b" stands for.
func symbolName(name string) string {
	rest, quoted := strings.CutPrefix(name[1:], `"`)
	if !quoted {
		return rest
	}
	var symbol []byte
	for rest = strings.TrimSuffix(rest, `"`); rest != ""; rest = rest[1:] {
		c := rest[0]
		if code, err := hex.DecodeString(rest[1:min(3, len(rest))]); c == '\\' && err == nil && len(code) == 1 {
			c = code[0]
			rest = rest[2:]
		} else if strings.HasPrefix(rest, `\\`) {
			rest = rest[1:]
		}
		symbol = append(symbol, c)
	}
	return string(symbol)
}
