package difftest

import (
	"bytes"
	"debug/dwarf"
	"encoding/binary"
	"math"
	"slices"

	"github.com/attune/attune/evaluators/internal/processor"
)

// This file reads what builds must agree on: arguments, results and memory.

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

func (b *build) bitsOf(slots []processor.Slot, n number) uint64 {
	spare := 64 - 8*n.size
	return b.Read(slots) << spare >> spare
}

// read returns a number in the form in which builds must agree on it.
func (b *build) read(slots []processor.Slot, n number) uint64 {
	bits := b.bitsOf(slots, n)
	value := math.Float64frombits(bits)
	if n.size == 4 {
		value = float64(math.Float32frombits(uint32(bits)))
	}
	if n.isFloat && math.IsNaN(value) {
		return math.MaxUint64
	}
	return withoutLayout(bits)
}

// mostPassedBytes bounds those of one local buffer that are compared.
const mostPassedBytes = 256

// passedLocal returns the bytes on the stack that an argument of a call points to, if it is plain how many they are. That
// is so for one number, for a string, and for bytes whose count is the next argument.
func (b *build) passedLocal(s *signature, slots [][]processor.Slot, i int) []byte {
	pointer, isPointer := s.parameters[i].Type.(*dwarf.PtrType)
	if !isPointer {
		return nil
	}
	address := b.bitsOf(slots[i], s.parameters[i])
	_, isConst := plain(pointer.Type)
	element, isNumber := asNumber(pointer.Type)
	if !isConst || !isNumber || address < b.Register(b.Stack) || address >= b.stackTop {
		return nil
	}
	content := b.Bytes(address, mostPassedBytes)
	if _, isPointer := element.Type.(*dwarf.PtrType); isPointer || content == nil {
		return nil
	}
	count := max(1, element.size)
	isText := element.size == 1 && element.Common().Name == "char"
	if isText {
		count = uint64(bytes.IndexByte(content, 0) + 1)
	}
	if i+1 < len(slots) && element.size <= 1 {
		if next := b.bitsOf(slots[i+1], s.parameters[i+1]); next <= mostPassedBytes && (!isText || next < count) {
			count = next
		}
	}
	return slices.Clone(content[:count])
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
