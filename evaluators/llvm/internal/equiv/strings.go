package equiv

import (
	"math/bits"
	"strings"

	"github.com/attune/attune/evaluators/llvm/internal/ir"
)

// This file has the models of string.h, and of the few other functions that LLVM computes inline.

// unbounded is the limit of a function that takes none.
var unbounded = value{bits: 1 << 40}

// computing makes a model of a function that is never an event.
func computing(compute func(l *library, c *call) value) model {
	return func(l *library, c *call) *event {
		c.returns(compute(l, c))
		return nil
	}
}

var computed = map[string]func(l *library, c *call) value{
	"memcpy":  func(l *library, c *call) value { return l.move(c.word(0), c.word(1), c.word(2)) },
	"memmove": func(l *library, c *call) value { return l.move(c.word(0), c.word(1), c.word(2)) },
	"mempcpy": func(l *library, c *call) value { return plus(l.move(c.word(0), c.word(1), c.word(2)), c.word(2).bits) },
	"bcopy":   func(l *library, c *call) value { return l.move(c.word(1), c.word(0), c.word(2)) },
	"memset":  func(l *library, c *call) value { return l.set(c.word(0), c.word(1), c.word(2)) },
	"bzero":   func(l *library, c *call) value { return l.set(c.word(0), value{}, c.word(1)) },
	"strlen":  func(l *library, c *call) value { return l.length(c.word(0), unbounded) },
	"strnlen": func(l *library, c *call) value { return l.length(c.word(0), c.word(1)) },
	"strcmp":  func(l *library, c *call) value { return l.compare(c, unbounded, true) },
	"strncmp": func(l *library, c *call) value { return l.compare(c, c.word(2), true) },
	"memcmp":  func(l *library, c *call) value { return l.compare(c, c.word(2), false) },
	"bcmp":    func(l *library, c *call) value { return l.compare(c, c.word(2), false) },
	"memchr":  func(l *library, c *call) value { return l.find(c, c.word(2), false) },
	"strchr":  func(l *library, c *call) value { return l.find(c, l.sizeOfString(c.word(0)), false) },
	"strrchr": func(l *library, c *call) value { return l.find(c, l.sizeOfString(c.word(0)), true) },
	"strstr":  (*library).findString,
	"strcpy":  func(l *library, c *call) value { return l.move(c.word(0), c.word(1), l.sizeOfString(c.word(1))) },
	"stpcpy": func(l *library, c *call) value {
		size := l.sizeOfString(c.word(1))
		return plus(l.move(c.word(0), c.word(1), size), size.bits-1)
	},
	"strncpy": func(l *library, c *call) value {
		l.copyPadded(c)
		return c.word(0)
	},
	"stpncpy": func(l *library, c *call) value { return plus(c.word(0), l.copyPadded(c)) },
	"strcat":  func(l *library, c *call) value { return l.append(c, unbounded) },
	"strncat": func(l *library, c *call) value { return l.append(c, c.word(2)) },

	"abs": absolute, "labs": absolute, "llabs": absolute,
	"ffs": firstSet, "ffsl": firstSet, "ffsll": firstSet,
	"isdigit": func(_ *library, c *call) value { return derived(truth(c.word(0).bits-'0' < 10), 1, c.word(0), value{}) },
	"isascii": func(_ *library, c *call) value { return derived(truth(c.word(0).bits < 128), 1, c.word(0), value{}) },
	"toascii": func(_ *library, c *call) value { return c.word(0).resized(7) },
}

func init() {
	for name, compute := range computed {
		models[name] = computing(compute)
		if strings.HasPrefix(name, "mem") || strings.HasPrefix(name, "st") {
			models["__"+name+"_chk"] = checking(models[name])
		}
	}
}

// checking makes the model of a function of _FORTIFY_SOURCE. An overflow is out of bounds there too.
func checking(plain model) model {
	return func(l *library, c *call) *event {
		room := c.word(len(c.arguments) - 1)
		if size, isKnown := l.bytes.sizeAt(c.word(0).bits); l.isStrict && room.bits < maxObject && (!isKnown || room.bits < size) {
			giveUp("it has a bound that the check does not follow", room)
		}
		return plain(l, c)
	}
}

func absolute(_ *library, c *call) value {
	return integerIntrinsics["abs"](c.word(0), value{bits: 1}, value{}, c.signature.Parameters[0].Type.Bits)
}

func firstSet(_ *library, c *call) value {
	return derived(uint64(bits.TrailingZeros64(c.word(0).bits)+1)%65, 32, c.word(0), value{})
}

func plus(pointer value, offset uint64) value {
	pointer.bits += offset
	return pointer
}

// prepare halts unless some bytes may be accessed, and charges for them.
func (l *library) prepare(pointer, size value, isWrite bool) {
	const largest, bytesPerStep = 1 << 19, 4
	if needDefined(size, "a size is undefined") == 0 {
		return
	}
	if size.bits > largest {
		giveUp("it handles too many bytes at once", size)
	}
	pointer.source = max(pointer.source, size.source)
	l.bytes.check(pointer, size.bits, isWrite)
	l.spend(int(size.bits / bytesPerStep))
}

// move copies bytes without looking at them, and returns where to.
func (l *library) move(to, from, size value) value {
	l.prepare(from, size, false)
	l.prepare(to, size, true)
	cells := make([]cell, size.bits)
	for i := range cells {
		cells[i] = l.bytes.get(from.bits + uint64(i))
		cells[i].tag = 0
	}
	for i, c := range cells {
		l.bytes.put(to.bits+uint64(i), c)
	}
	return to
}

func (l *library) set(to, filling, size value) value {
	l.prepare(to, size, true)
	for i := range size.bits {
		l.bytes.put(to.bits+i, cell{value: uint8(filling.bits), undefined: uint8(filling.undefined), source: filling.source})
	}
	return to
}

// character returns the byte at an offset, which must be defined.
func (l *library) character(pointer value, offset uint64) value {
	l.spend(1)
	l.bytes.check(plus(pointer, offset), 1, false)
	c := l.world.settle(l.bytes.get(pointer.bits + offset))
	v := value{bits: uint64(c.value), undefined: uint64(c.undefined), source: c.source}
	needDefined(v, "a function of the library reads undefined bytes")
	return v
}

// length has the source of the string's end.
func (l *library) length(text, limit value) (length value) {
	for ; length.bits < needDefined(limit, "a size is undefined"); length.bits++ {
		c := l.character(text, length.bits)
		length.source = c.source
		if c.bits == 0 {
			break
		}
	}
	return length
}

func (l *library) sizeOfString(text value) value { return plus(l.length(text, unbounded), 1) }

func (l *library) text(pointer, length value) string {
	var text []byte
	for i := range length.bits {
		text = append(text, byte(l.character(pointer, i).bits))
	}
	return string(text)
}

func (l *library) string(pointer value) string { return l.text(pointer, l.length(pointer, unbounded)) }

// compare returns the difference of the first bytes that differ. Only its sign is fixed, so variants change the rest.
func (l *library) compare(c *call, limit value, endsAtZero bool) (result value) {
	first, second := c.word(0), c.word(1)
	if !endsAtZero {
		l.prepare(first, limit, false)
		l.prepare(second, limit, false)
	}
	for i := range needDefined(limit, "a size is undefined") {
		a, b := l.character(first, i), l.character(second, i)
		result = derived((a.bits-b.bits)*uint64(1+l.variant), 64, a, b)
		if a.bits != b.bits || endsAtZero && a.bits == 0 {
			break
		}
	}
	if l.tracer != nil && l.tracer.wantsEqual(c.instruction, result.bits == 0) {
		l.wishEqual(c.instruction, first, second, limit.bits, endsAtZero)
		l.wishEqual(c.instruction, second, first, limit.bits, endsAtZero)
	}
	return result
}

// wishEqual asks for an input in which the bytes at one pointer are those at another.
func (l *library) wishEqual(site *ir.Instruction, changed, wanted value, limit uint64, endsAtZero bool) {
	const longest = 64
	var settings []setting
	for i := range min(limit, longest) {
		old := l.bytes.get(changed.bits + i)
		c := l.bytes.get(wanted.bits + i)
		if c.origin != 0 {
			known := l.world.known(c.origin)
			c.value = known.value
			settings = append(settings, setting{keyOfOrigin(c.origin), uint64(c.value)})
		}
		if old.origin != 0 {
			settings = append(settings, setting{keyOfOrigin(old.origin), uint64(c.value)})
		} else if old.source != 0 {
			settings = append(settings, setting{l.world.variables[old.source-1].key, uint64(c.value)})
		}
		if endsAtZero && c.value == 0 {
			break
		}
	}
	l.tracer.wish(site, settings)
}

// find returns the first or the last place of a byte, or null.
func (l *library) find(c *call, size value, wantsLast bool) (found value) {
	wanted := c.word(1).resized(8)
	needDefined(wanted, "it looks for an undefined byte")
	for i := range needDefined(size, "a size is undefined") {
		character := l.character(c.word(0), i)
		if l.tracer != nil {
			l.tracer.compare(c.instruction, character, wanted, &byteType, relationOf(character.bits, wanted.bits, 8, false))
		}
		if character.bits == wanted.bits {
			found = plus(c.word(0), i)
			if !wantsLast {
				break
			}
		}
	}
	return found
}

var byteType = ir.Type{Kind: ir.Int, Bits: 8}

func (l *library) findString(c *call) value {
	i := strings.Index(l.string(c.word(0)), l.string(c.word(1)))
	if i >= 0 {
		return plus(c.word(0), uint64(i))
	}
	if l.tracer != nil && l.tracer.wantsEqual(c.instruction, false) {
		l.wishEqual(c.instruction, c.word(0), c.word(1), unbounded.bits, true)
	}
	return value{}
}

// copyPadded does what strncpy does, and returns the length of the string.
func (l *library) copyPadded(c *call) uint64 {
	length := l.length(c.word(1), c.word(2))
	l.move(c.word(0), c.word(1), length)
	l.set(plus(c.word(0), length.bits), value{}, plus(c.word(2), -length.bits))
	return length.bits
}

func (l *library) append(c *call, limit value) value {
	end := plus(c.word(0), l.length(c.word(0), unbounded).bits)
	length := l.length(c.word(1), limit)
	l.move(end, c.word(1), length)
	l.set(plus(end, length.bits), value{}, value{bits: 1})
	return c.word(0)
}
