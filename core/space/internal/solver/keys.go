package solver

import (
	"math"
	"math/bits"
	"slices"
)

// A keyTable numbers keys of one length from 0, as they first come. A map with
// strings for keys took most of the time of a count.
type keyTable struct {
	count int
	keys  []float64
	// slots holds the number of a key plus one, by open addressing.
	slots []int32
}

func sameBits(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }

func (t *keyTable) key(number, length int) []float64 {
	return t.keys[number*length : (number+1)*length]
}

func (t *keyTable) slot(key []float64) *int32 {
	var hash uint64
	for _, x := range key {
		high, low := bits.Mul64(hash^math.Float64bits(x)^0x2545f4914f6cdd1d, 0x9e3779b97f4a7c15)
		hash = (high ^ low) * 0x9e3779b97f4a7c15
	}
	for i := int(hash >> 33); ; i++ {
		slot := &t.slots[i&(len(t.slots)-1)]
		if *slot == 0 || slices.EqualFunc(t.key(int(*slot-1), len(key)), key, sameBits) {
			return slot
		}
	}
}

func (t *keyTable) number(key []float64) int {
	if 2*t.count >= len(t.slots) {
		t.slots = make([]int32, max(16, 4*len(t.slots)))
		for n := range t.count {
			*t.slot(t.key(n, len(key))) = int32(n + 1)
		}
	}
	slot := t.slot(key)
	if *slot == 0 {
		t.count++
		t.keys = append(t.keys, key...)
		*slot = int32(t.count)
	}
	return int(*slot - 1)
}
