package difftest

import (
	"debug/dwarf"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
)

const (
	// gap is the least room after an object, so that a small index stays clear of the next.
	gap = 1024
	// bufferSize is the bytes that a pointer to numbers gets.
	bufferSize = 256
	// mostObjects bounds those of one run, and mostElements the elements of one array that are not 0.
	mostObjects, mostElements = 96, 64
)

// A block is some bytes for an address.
type block struct {
	address uint64
	bytes   []byte
}

// A generator makes up values of C's types, with the objects that they point to. Those lie at the same addresses in every build.
type generator struct {
	rng      *rand.Rand
	declared *declarations
	isThumb  bool
	// blocks has the objects that have been made since they were last taken, and next is where another may lie.
	blocks  []block
	next    uint64
	objects int
	draws   int
	// callbacks has the type of each made-up function, by its address.
	callbacks map[uint64]*dwarf.FuncType
}

func newGenerator(rng *rand.Rand, declared *declarations, b *build) *generator {
	return &generator{rng: rng, declared: declared, isThumb: b.IsARM, next: objectsSpan.Start, callbacks: map[uint64]*dwarf.FuncType{}}
}

func (g *generator) isUnused() bool { return g.draws == 0 }

func (g *generator) takeBlocks() []block {
	blocks := g.blocks
	g.blocks = nil
	return blocks
}

// fillImports gives content to the variables of other objects.
func (g *generator) fillImports() {
	for _, v := range g.declared.imports {
		content := make([]byte, max(0, v.Size()))
		g.fill(content, v.Type, 1)
		g.blocks = append(g.blocks, block{v.address, content})
	}
}

// number returns one, with its sign extended. Pointers are the likelier to be null, the deeper they lie.
func (g *generator) number(n number, depth int) uint64 {
	if n.size == 0 {
		return 0
	}
	g.draws++
	spare := 64 - 8*n.size
	switch t := n.Type.(type) {
	case *dwarf.PtrType:
		if g.rng.IntN(5) < depth {
			return 0
		}
		return g.pointer(t.Type, depth+1)
	case *dwarf.UnsupportedType: // It is a reference, and nothing is known of its object.
		return g.reserve(gap)
	case *dwarf.BoolType:
		return g.rng.Uint64N(2)
	case *dwarf.EnumType:
		if len(t.Val) == 0 {
			return 0
		}
		return uint64(t.Val[g.rng.IntN(len(t.Val))].Val)
	case *dwarf.FloatType:
		value := float64(int32(g.integer())) / 4
		if n.size == 4 {
			return uint64(math.Float32bits(float32(value)))
		}
		return math.Float64bits(value)
	case *dwarf.IntType, *dwarf.CharType:
		return uint64(int64(g.integer()<<spare) >> spare)
	}
	return g.integer() << spare >> spare
}

// integer is mostly small, since many are lengths, indexes or states.
func (g *generator) integer() uint64 {
	switch g.rng.IntN(10) {
	case 0, 1:
		return 0
	case 2, 3, 4:
		return 1 + g.rng.Uint64N(4)
	case 5, 6:
		return g.rng.Uint64N(64)
	case 7:
		return 1 << g.rng.IntN(10)
	case 8:
		return -g.rng.Uint64N(4)
	}
	return g.rng.Uint64() >> g.rng.IntN(64)
}

// roomFor returns the bytes that an object of a type takes, with the gap after it.
func roomFor(t dwarf.Type) uint64 { return (uint64(max(0, t.Size()))/gap + 2) * gap }

// reserve returns the address of some more bytes, or 0 if there are too many.
func (g *generator) reserve(room uint64) uint64 {
	if !objectsSpan.Holds(g.next, room) {
		return 0
	}
	g.objects++
	g.next += room
	return g.next - room
}

func (g *generator) pointer(to dwarf.Type, depth int) uint64 {
	to, _ = plain(to)
	if g.objects >= mostObjects && depth > 1 {
		return 0
	}
	address := g.reserve(roomFor(to))
	if address == 0 {
		return 0
	}
	if function, isFunction := to.(*dwarf.FuncType); isFunction {
		if g.isThumb {
			address |= 1
		}
		g.callbacks[address] = function
		return address
	}
	content := make([]byte, max(0, to.Size()))
	switch n, isNumber := asNumber(to); {
	case isNumber && n.size <= 1 && !isBool(to):
		content = g.text()
	case isNumber:
		content = make([]byte, bufferSize)
		g.fill(content, &dwarf.ArrayType{Type: to}, depth)
	default:
		g.fill(content, to, depth)
	}
	g.blocks = append(g.blocks, block{address, content})
	return address
}

func isBool(t dwarf.Type) bool {
	_, is := t.(*dwarf.BoolType)
	return is
}

// text returns a string, or any bytes.
func (g *generator) text() []byte {
	const common = "0123456789abcxyzABC  \n\"'\\/.,:-+=[]{}<>#%"
	text := make([]byte, g.rng.IntN(bufferSize>>g.rng.IntN(5)))
	isBinary := g.rng.IntN(3) == 0
	for i := range text {
		text[i] = common[g.rng.IntN(len(common))]
		if isBinary {
			text[i] = byte(g.integer())
		}
	}
	return text
}

// fill leaves padding and bit-fields 0. It takes the types that hold this one.
func (g *generator) fill(content []byte, t dwarf.Type, depth int, within ...dwarf.Type) {
	t, _ = plain(t)
	if slices.Contains(within, t) {
		return // Older versions of gcc list a static member among the fields.
	}
	within = append(within, t)
	if n, isNumber := asNumber(t); isNumber {
		copy(content, binary.LittleEndian.AppendUint64(nil, g.number(n, depth))[:n.size])
		return
	}
	switch t := t.(type) {
	case *dwarf.ArrayType:
		step := int(t.Type.Size())
		for i := 0; step > 0 && i < mostElements && (i+1)*step <= len(content); i++ {
			g.fill(content[i*step:][:step], t.Type, depth, within...)
		}
	case *dwarf.StructType:
		fields := t.Field
		if t.Kind == "union" && len(fields) > 0 {
			fields = fields[g.rng.IntN(len(fields)):][:1]
		}
		for _, field := range fields {
			start, size := field.ByteOffset, field.Type.Size()
			if field.BitSize == 0 && start >= 0 && size > 0 && start+size <= int64(len(content)) {
				g.fill(content[start:][:size], field.Type, depth, within...)
			}
		}
	}
}
