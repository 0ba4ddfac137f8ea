package equiv

import "math/bits"

// An allocation is no event, since passes drop those that nothing needs.

func init() {
	models["malloc"] = func(l *library, c *call) *event {
		c.returns(l.allocateOrFail(c.word(0), 0, false))
		return nil
	}
	models["calloc"] = (*library).calloc
	models["realloc"] = (*library).realloc
	for _, name := range []string{"_Znwm", "_Znam", "_Znwj", "_Znaj"} {
		models[name] = func(l *library, c *call) *event {
			c.returns(value{bits: l.bytes.allocate(sizeOfBlock(c.word(0)), 0, false)})
			return nil
		}
	}
	for _, name := range []string{"free", "_ZdlPv", "_ZdaPv", "_ZdlPvm", "_ZdaPvm", "_ZdlPvj", "_ZdaPvj"} {
		models[name] = func(l *library, c *call) *event { return l.free(c, c.arguments[:min(1, len(c.arguments))]) }
	}
}

func sizeOfBlock(size value) uint64 {
	const largest = 1 << 20
	if needDefined(size, "it allocates an undefined size") > largest {
		giveUp("it needs too much memory", size)
	}
	return size.bits
}

func (l *library) allocateOrFail(size value, origin uint64, isZero bool) value {
	const failsOnceIn = 16
	l.allocations++
	fails := l.world.choose(hash(hashOfText("malloc"), l.allocations), failsOnceIn)
	if fails.bits != 0 {
		l.world.hasRefused = true
		return value{source: fails.source}
	}
	return value{bits: l.bytes.allocate(sizeOfBlock(size), origin, isZero), source: fails.source}
}

func (l *library) calloc(c *call) *event {
	high, size := bits.Mul64(c.word(0).bits, c.word(1).bits)
	c.returns(l.allocateOrFail(derived(size|-truth(high != 0), 64, c.word(0), c.word(1)), 0, true))
	return nil
}

// free is an event, with some arguments, only for a block that came from outside.
func (l *library) free(c *call, arguments [][]value) *event {
	if needDefined(c.word(0), "it frees an undefined pointer") == 0 || !l.bytes.release(c.word(0)) {
		return nil
	}
	return &event{kind: freeEvent, name: "free", arguments: arguments, result: c.result}
}

func (l *library) realloc(c *call) *event {
	// A block from outside is taken to have this many bytes that matter, and more that do not.
	const copiedFromOutside = 256
	old, size := c.word(0), c.word(1)
	oldSize, isKnown := l.bytes.sizeAt(old.bits)
	origin := uint64(0)
	if !isKnown && old.bits != 0 {
		oldSize = copiedFromOutside
		origin = originOfKey(hash(old.bits))
	}
	c.returns(l.allocateOrFail(size, origin, false))
	if c.result[0].bits == 0 || old.bits == 0 {
		return nil
	}
	l.move(c.result[0], old, value{bits: min(oldSize, size.bits)})
	return l.free(c, c.arguments)
}
