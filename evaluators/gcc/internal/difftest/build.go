package difftest

import (
	"maps"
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

// patience is how long code may run on this machine between two calls. A winner that takes far longer runs on and on.
const patience, patienceWithWinner = 100 * time.Millisecond, time.Second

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
		name := s.Name
		if !s.IsFunction {
			name, _, _ = strings.Cut(name, ".") // gcc numbers a function's own variables anew in each build.
		}
		_, isSecond := b.isAmbiguous[name]
		b.isAmbiguous[name] = isSecond
		placed, isPlaced := b.Symbols[s.Name]
		switch {
		case !isPlaced || s.Size == 0:
		case s.IsFunction:
			b.functions[placed.Address] = s.Name
		case !b.IsConstant(placed.Address):
			b.variables[name] = placed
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

// keepCommonVariables leaves each build those that all have. gcc may drop others.
func keepCommonVariables(builds []*build) {
	for _, b := range builds {
		maps.DeleteFunc(b.variables, func(name string, s processor.Symbol) bool {
			differs := func(other *build) bool { return other.variables[name].Size != s.Size || other.isAmbiguous[name] }
			return slices.ContainsFunc(builds, differs)
		})
	}
}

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
