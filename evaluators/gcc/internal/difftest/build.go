package difftest

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/internal/processor"
)

// The outside is at the same addresses in every build. All else lies in ownSpan, and somewhere else in each.
var (
	importsSpan = processor.Span{Start: 0x6000_0000, Size: 16 << 20}
	objectsSpan = processor.Span{Start: 0x6100_0000, Size: 16 << 20}
	heapSpan    = processor.Span{Start: 0x6200_0000, Size: 32 << 20}
	outsideSpan = processor.Span{Start: 0x6000_0000, Size: 64 << 20}
	ownSpan     = processor.Span{Start: 0x7000_0000, Size: 160 << 20}
)

// patience is how long code may run on this machine between two calls.
const patience = 100 * time.Millisecond

// A build is an object in a processor of its own.
type build struct {
	*processor.Loaded
	declared     *declarations
	passesFloats bool
	stackTop     uint64
	// functions and imports have names by address, and variables the symbols of those that are compared.
	functions, imports map[uint64]string
	variables          map[string]processor.Symbol
	// isAmbiguous has the names that several symbols have.
	isAmbiguous map[string]bool
}

// load takes the number of the build, by which its addresses are shifted.
func load(content []byte, number int, declared *declarations, isHardFloat bool) (*build, error) {
	file, err := object.Parse(content)
	if err != nil {
		return nil, err
	}
	describe := func(symbol string) processor.Import {
		if i := slices.IndexFunc(declared.imports, func(v variable) bool { return v.name == symbol }); i >= 0 {
			return processor.Import{Address: declared.imports[i].address}
		}
		return processor.Import{}
	}
	shift := uint64(number) * 0x11000
	own := processor.Span{Start: ownSpan.Start + shift, Size: ownSpan.Size - 2*shift}
	loaded, err := processor.Load(content, own, outsideSpan, describe)
	if err != nil {
		return nil, err
	}
	loaded.SetPatience(patience)
	b := &build{
		Loaded: loaded, declared: declared, passesFloats: isHardFloat || !loaded.IsARM,
		stackTop:  own.Start + own.Size - 1<<16 - uint64(number)*0x130,
		functions: map[uint64]string{}, imports: map[uint64]string{}, variables: map[string]processor.Symbol{}, isAmbiguous: map[string]bool{},
	}
	b.listSymbols(file)
	return b, nil
}

func (b *build) listSymbols(file *object.File) {
	defined, undefined := file.Symbols()
	for _, s := range defined {
		_, isSecond := b.isAmbiguous[s.Name]
		b.isAmbiguous[s.Name] = isSecond
		placed, isPlaced := b.Symbols[s.Name]
		switch {
		case !isPlaced || s.Size == 0:
		case s.IsFunction:
			b.functions[placed.Address] = s.Name
		case !b.IsConstant(placed.Address):
			b.variables[s.Name] = placed
		}
	}
	for _, name := range undefined {
		if address := b.Symbols[name].Address; b.Holds(address, 1) {
			b.imports[address] = name
		}
	}
}

func (b *build) canCall(function string) bool {
	s := b.Symbols[function]
	isThumb := s.Address&1 == 1
	return b.functions[s.Address] != "" && !b.isAmbiguous[function] && (isThumb || !b.IsARM)
}

// keepCommonVariables leaves each build those that all have. gcc may drop others, or split them, and numbers a function's own anew.
func keepCommonVariables(builds []*build) {
	for _, b := range builds {
		maps.DeleteFunc(b.variables, func(name string, s processor.Symbol) bool {
			differs := func(other *build) bool { return other.variables[name].Size != s.Size || other.isAmbiguous[name] }
			return isNumbered(name) || slices.ContainsFunc(builds, differs)
		})
	}
}

func isNumbered(symbol string) bool { return strings.Contains(symbol, ".") }

// filledStack is the bytes of the stack that begin with a fill.
const filledStack = 32 << 10

// begin sets up a call, in memory that nothing has used.
func (b *build) begin(t *trace, fill byte) {
	b.Reset()
	stack := b.Bytes(b.stackTop-filledStack, filledStack)
	for i := range stack {
		stack[i] = fill
	}
	b.put(t.blocks)
	b.BeginCall(b.stackTop)
	for i, slots := range b.slotsOfArguments(t.signature) {
		b.Write(slots, t.arguments[i])
	}
	b.SetStop(b.Exit, true)
	for address := range b.imports {
		b.SetStop(address, true)
	}
}

func (b *build) put(blocks []block) {
	for _, piece := range blocks {
		copy(b.Bytes(piece.address, uint64(len(piece.bytes))), piece.bytes)
	}
}

func (b *build) newAssigner(registers []int, s *signature) *processor.Assigner {
	return b.NewAssigner(registers, b.passesFloats && (!b.IsARM || !s.isVariadic))
}

func (b *build) slotsOfArguments(s *signature) (slots [][]processor.Slot) {
	assigner := b.newAssigner(b.Arguments, s)
	for _, p := range s.parameters {
		slots = append(slots, assigner.Take(p.size, p.isFloat))
	}
	return slots
}

func (b *build) slotsOfResult(s *signature) []processor.Slot {
	if s.result.size == 0 {
		return nil
	}
	return b.newAssigner(b.Results, s).Take(s.result.size, s.result.isFloat)
}

// read returns a number in the form in which builds must agree on it.
func (b *build) read(slots []processor.Slot, n number) uint64 {
	spare := 64 - 8*n.size
	bits := b.Read(slots) << spare >> spare
	if n.isFloat && n.size == 4 && math.IsNaN(float64(math.Float32frombits(uint32(bits)))) || n.isFloat && math.IsNaN(math.Float64frombits(bits)) {
		return math.MaxUint64
	}
	return withoutLayout(bits)
}

// withoutLayout makes one of all addresses that differ from build to build.
func withoutLayout(word uint64) uint64 {
	if ownSpan.Holds(word, 1) {
		return ownSpan.Start
	}
	return word
}

// memory returns a copy of all that other code can see, by the names of its regions. It takes the end of the inputs' objects.
func (b *build) memory(objectsEnd uint64) map[string][]byte {
	spans := map[string]processor.Span{
		"the memory of its inputs": {Start: objectsSpan.Start, Size: objectsEnd - objectsSpan.Start},
		"the heap":                 {Start: heapSpan.Start, Size: min(b.WordAt(heapSpan.Start), heapSpan.Size)},
	}
	for _, v := range b.declared.imports {
		spans[v.name] = processor.Span{Start: v.address, Size: roomFor(v.Type)}
	}
	for name, s := range b.variables {
		spans[name] = processor.Span{Start: s.Address, Size: s.Size}
	}
	regions := map[string][]byte{}
	for name, span := range spans {
		content := slices.Clone(b.Bytes(span.Start, span.Size))
		// An address has four bytes that matter, and is aligned at least so.
		for i := 0; i+4 <= len(content); i += 4 {
			binary.LittleEndian.PutUint32(content[i:], uint32(withoutLayout(uint64(binary.LittleEndian.Uint32(content[i:])))))
		}
		regions[name] = content
	}
	return regions
}
