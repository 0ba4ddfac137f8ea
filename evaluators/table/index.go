package table

import "hash/maphash"

var seed = maphash.MakeSeed()

// An index finds items that are numbered from 0 and kept elsewhere. A map would hold a copy
// of each as its key, at several times the room. It is a hash table with linear probing,
// at most half full. A slot has an item's number plus one, or 0.
type index struct{ slots []int32 }

// find returns the first item of this hash that matches.
func (x *index) find(hash uint64, matches func(item int) bool) (int, bool) {
	if x.slots == nil {
		return 0, false
	}
	item := int(*x.slot(hash, matches)) - 1
	return item, item >= 0
}

// slot returns that of a matching item, or else the free one where such an item belongs.
func (x *index) slot(hash uint64, matches func(item int) bool) *int32 {
	for ; ; hash++ {
		slot := &x.slots[hash%uint64(len(x.slots))]
		if *slot == 0 || matches(int(*slot)-1) {
			return slot
		}
	}
}

// add takes the next item. To grow, it needs the hashes of the earlier ones too.
func (x *index) add(item int, hashOf func(item int) uint64) {
	first := item
	if 2*item >= len(x.slots) {
		x.slots = make([]int32, max(16, 2*len(x.slots)))
		first = 0
	}
	for i := first; i <= item; i++ {
		*x.slot(hashOf(i), func(int) bool { return false }) = int32(i + 1)
	}
}
