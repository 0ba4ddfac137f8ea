package equiv

import (
	"math"

	"github.com/attune/attune/evaluators/llvm/internal/ir"
)

// A value is one lane of one in the IR.
type value struct {
	bits uint64
	// undefined marks the bits that are poison or, in the reference, that the language leaves open.
	undefined uint64
	// isPoison says that it spoils even the bits of a result that do not depend on it.
	isPoison bool
	// source is the number of the last variable that it was computed from, or 0. For poison it is the one to blame.
	source int32
}

func mask(width int) uint64 { return math.MaxUint64 >> (64 - width) }

func poison(width int) value { return value{undefined: mask(width), isPoison: true} }

func signed(bits uint64, width int) int64 { return int64(bits<<(64-width)) >> (64 - width) }

func truth(holds bool) uint64 {
	if holds {
		return 1
	}
	return 0
}

// derived returns a result that any undefined bit of two operands spoils.
func derived(bits uint64, width int, a, b value) value {
	v := value{bits: bits & mask(width), source: max(a.source, b.source)}
	switch {
	case a.undefined != 0:
		v.source = a.source
	case b.undefined != 0:
		v.source = b.source
	default:
		return v
	}
	return v.spoiltIf(true, width)
}

func (v value) spoiltIf(isSpoilt bool, width int) value {
	if isSpoilt {
		v.undefined = mask(width)
		v.isPoison = true
	}
	return v
}

// refines reports whether a value is one of those that the reference allows.
func (v value) refines(reference value) bool {
	return (v.bits^reference.bits|v.undefined)&^reference.undefined == 0
}

// resized returns a value at another width, as zext and trunc do.
func (v value) resized(width int) value {
	v.bits &= mask(width)
	v.undefined &= mask(width)
	return v
}

func spoil(lanes []value, t *ir.Type) {
	for i, lane := range t.Lanes() {
		lanes[i] = poison(int(lane.Bits))
	}
}

// hash mixes some numbers into one, by the finalizer of SplitMix64.
func hash(numbers ...uint64) (h uint64) {
	for _, n := range numbers {
		h += n + 0x9e3779b97f4a7c15
		h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
		h = (h ^ h>>27) * 0x94d049bb133111eb
		h ^= h >> 31
	}
	return h
}

func hashOfText(text string) (h uint64) {
	for i := range len(text) {
		h = h*1099511628211 + uint64(text[i])
	}
	return hash(h)
}
