package equiv

import "strings"

// LLVM turns calls of printf with simple formats into calls of puts, putchar, fputs, fputc and fwrite, and those of
// sprintf into copies. So all such calls are compared by their text.

func init() {
	for name, m := range map[string]model{
		"puts":     func(l *library, c *call) *event { return output(c, nil, l.string(c.word(0))+"\n") },
		"putchar":  func(_ *library, c *call) *event { return output(c, nil, characterOf(c.word(0))) },
		"fputs":    func(l *library, c *call) *event { return output(c, c.arguments[1:], l.string(c.word(0))) },
		"fputc":    func(_ *library, c *call) *event { return output(c, c.arguments[1:], characterOf(c.word(0))) },
		"fwrite":   (*library).fwrite,
		"printf":   func(l *library, c *call) *event { return l.printf(c, 0) },
		"fprintf":  func(l *library, c *call) *event { return l.printf(c, 1) },
		"sprintf":  func(l *library, c *call) *event { return l.sprintf(c, unbounded, 1) },
		"snprintf": func(l *library, c *call) *event { return l.sprintf(c, c.word(1), 2) },
	} {
		models[name] = m
	}
}

func characterOf(v value) string {
	return string([]byte{byte(needDefined(v.resized(8), "it prints an undefined value"))})
}

// output takes the arguments that name the stream.
func output(c *call, stream [][]value, text string) *event {
	if text == "" {
		c.returns(value{})
		return nil
	}
	signature := *c.signature
	signature.Parameters = nil
	return &event{kind: outputEvent, arguments: stream, text: text, signature: &signature}
}

func (l *library) fwrite(c *call) *event {
	const longest = 4096
	size := needDefined(c.word(1), "a size is undefined")
	count := needDefined(c.word(2), "a size is undefined")
	if size > longest || count > longest || size*count > longest {
		return l.callUnknown(c)
	}
	return output(c, c.arguments[3:], l.text(c.word(0), value{bits: size * count}))
}

// format returns the text of the format at some argument, if it is one of the module's own and simple.
func (l *library) format(c *call, at int) (text string, isSimple bool) {
	if !isManaged(c.word(at).bits) {
		l.bytes.check(c.word(at), 1, false)
		return "", false
	}
	switch format := l.string(c.word(at)); format {
	case "%%":
		return "%", true
	case "%s", "%s\n":
		return l.string(c.word(at+1)) + format[2:], true
	case "%c":
		return characterOf(c.word(at + 1)), true
	default:
		return format, !strings.Contains(format, "%")
	}
}

func (l *library) printf(c *call, at int) *event {
	text, isSimple := l.format(c, at)
	if !isSimple {
		return l.callUnknown(c)
	}
	return output(c, c.arguments[:at], text)
}

func (l *library) sprintf(c *call, room value, at int) *event {
	if needDefined(room, "a size is undefined") != 0 {
		l.bytes.check(c.word(0), 1, true)
	}
	text, isSimple := l.format(c, at)
	if !isSimple {
		return l.callUnknown(c)
	}
	c.returns(value{bits: uint64(len(text))})
	if room.bits == 0 {
		return nil
	}
	text = text[:min(uint64(len(text)), room.bits-1)] + "\x00"
	l.prepare(c.word(0), value{bits: uint64(len(text))}, true)
	for i := range len(text) {
		l.bytes.put(c.word(0).bits+uint64(i), cell{value: text[i]})
	}
	return nil
}
