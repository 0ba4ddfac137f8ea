package equiv

import (
	"math"

	"github.com/attune/attune/evaluators/llvm/internal/ir"
)

// An input decides all that a run gets from outside. Each variable takes a value from the seed, unless it is set.
type input struct {
	seed     uint64
	settings []setting
	// steps is the most that the reference may take.
	steps int
}

type setting struct{ key, bits uint64 }

// A variable is one value that a run has asked for.
type variable struct {
	request
	bits uint64
	// isFresh says that it points to memory of its own.
	isFresh bool
}

// A request says which variable is wanted, and of what kind. Its key is the same in every run that asks for it.
type request struct {
	key   uint64
	role  role
	place uint64
	kind  ir.Kind
	width int
	// promises may be nil. A value that breaks them would only make the input void.
	promises *ir.Attributes
	// oneIn is, for a choice, how seldom it is made.
	oneIn uint64
}

// A role says what a variable's place counts.
type role uint8

const (
	asArgument role = iota // the parameter
	asMemory               // the origin of its bytes
	asResult               // the event
	asChoice               // nothing
)

// A world is all that is outside the code, for the length of one run. It comes into being as either side reads
// it, and then both see the same.
type world struct {
	seed     uint64
	settings map[uint64]uint64
	palette  *palette
	layout   ir.Layout

	// variables has the one of the number n at n-1.
	variables []variable
	numbers   map[uint64]int32
	// words holds the bytes that have been read, by their origin over eight.
	words map[uint64]*[8]knownByte
	// areas gives the key of the pointer that each area of fresh memory was made for.
	areas map[uint64]uint64

	// epoch counts the calls that have changed all visible memory.
	epoch uint64
	// hasAliases says that two pointers from outside may lead to the same memory.
	hasAliases bool
	// hasRefused says that an allocation has failed.
	hasRefused bool
	// isSealed says that machine code is running. It holds only the bytes that were known when it began.
	isSealed bool
}

// A knownByte has no source until it is read.
type knownByte struct {
	value  uint8
	source int32
}

func newWorld(layout ir.Layout, p *palette) *world {
	return &world{
		layout: layout, palette: p, settings: map[uint64]uint64{}, numbers: map[uint64]int32{},
		words: map[uint64]*[8]knownByte{}, areas: map[uint64]uint64{},
	}
}

func (w *world) reset(in input) {
	w.seed = in.seed
	w.variables = w.variables[:0]
	clear(w.settings)
	clear(w.numbers)
	clear(w.words)
	clear(w.areas)
	for _, s := range in.settings {
		w.settings[s.key] = s.bits
	}
	w.hasAliases = false
	w.rewind()
}

// rewind is for another run of the same input, which finds all that the last has read.
func (w *world) rewind() {
	w.epoch = 0
	w.hasRefused = false
}

// get returns the value of a variable.
func (w *world) get(r request) value {
	number := w.numbers[r.key]
	if number == 0 {
		w.variables = append(w.variables, w.decide(r))
		number = int32(len(w.variables))
		w.numbers[r.key] = number
	}
	return value{bits: w.variables[number-1].bits & mask(r.width), source: number}
}

// fresh is the setting of a variable that is to point to memory of its own.
const fresh = math.MaxUint64 - 0x5eed

func (w *world) decide(r request) variable {
	bits, isSet := w.settings[r.key]
	if !isSet {
		bits = w.palette.draw(r, w.seed, hash(w.seed, r.key))
	}
	if bits == fresh {
		return variable{r, w.freshAddress(r.key) & mask(r.width), true}
	}
	bits &= mask(r.width)
	if isPrivate(bits) {
		bits = 0 // That address would mean something else to each side.
	}
	if r.width == w.layout.PointerBits && (isManaged(bits) || w.isFresh(bits) || r.kind == ir.Pointer && bits != 0) {
		w.hasAliases = true
	}
	return variable{request: r, bits: bits}
}

// values returns a variable for each lane of a type.
func (w *world) values(key uint64, role role, place uint64, p *ir.Parameter) []value {
	lanes := make([]value, len(p.Type.Lanes()))
	for i, lane := range p.Type.Lanes() {
		lanes[i] = w.get(request{
			key: hash(key, uint64(i)), role: role, place: place, kind: lane.Kind, width: int(lane.Bits), promises: &p.Attributes,
		})
	}
	return lanes
}

// choose returns a variable that is 1 about once in so many inputs, and otherwise 0.
func (w *world) choose(key, oneIn uint64) value {
	return w.get(request{key: key, role: asChoice, kind: ir.Int, width: 1, oneIn: oneIn})
}

// pick returns a variable that is below a count.
func (w *world) pick(key uint64, count int) int {
	return int(w.get(request{key: key, role: asChoice, kind: ir.Int, width: 16}).bits) % count
}

// An origin names a byte of the world. That of visible memory is its address in an epoch, and any other follows from a key.
func (w *world) originOfVisible(address uint64) uint64 { return (w.epoch+1)<<48 | address }

func originOfKey(key uint64) uint64 { return 1<<63 | key<<25>>1 }

func keyOfOrigin(origin uint64) uint64 { return hash(uint64(asMemory), origin) }

func (w *world) known(origin uint64) *knownByte {
	word := w.words[origin/8]
	if word == nil {
		word = new([8]knownByte)
		w.words[origin/8] = word
	}
	return &word[origin%8]
}

// knownBytes yields the origin and the value of each byte that has been read.
func (w *world) knownBytes(yield func(origin uint64, value uint8) bool) {
	for start, word := range w.words {
		for i, known := range word {
			if known.source != 0 && !yield(8*start+uint64(i), known.value) {
				return
			}
		}
	}
}

// prepare makes one variable of the bytes that a load is about to read, unless some have been read before.
func (w *world) prepare(origin uint64, lane ir.Lane, promises *ir.Attributes) {
	size := lane.Bytes()
	for i := range size {
		if w.known(origin+i).source != 0 {
			return
		}
	}
	v := w.get(request{
		key: keyOfOrigin(origin), role: asMemory, place: origin, kind: lane.Kind, width: int(lane.Bits), promises: promises,
	})
	for i := range size {
		*w.known(origin + i) = knownByte{uint8(v.bits >> shiftOf(i, size, w.layout)), v.source}
	}
}

// shiftOf returns where in a value of some bytes is the one at an offset in memory.
func shiftOf(offset, size uint64, layout ir.Layout) uint64 {
	if layout.IsBigEndian {
		return 8 * (size - 1 - offset)
	}
	return 8 * offset
}

// isUnread reports whether a cell's value is still to be decided.
func (w *world) isUnread(c cell) bool { return c.origin != 0 && w.known(c.origin).source == 0 }

// settle returns a cell with its value, if that is still to come from the world.
func (w *world) settle(c cell) cell {
	if c.origin == 0 {
		return c
	}
	known := w.known(c.origin)
	if known.source == 0 {
		w.prepare(c.origin, ir.Lane{Kind: ir.Int, Bits: 8}, nil)
	}
	return cell{value: known.value, source: known.source, tag: c.tag}
}
