package equiv

// Addresses are laid out so that 32 bits hold them. Any that is not managed is outside memory, which has no bounds.
// The managed ones are those of functions and of the variables that both sides share, and then each side's private ones.
const (
	functionsStart = 0x7000_0000
	sharedStart    = 0x7100_0000
	referenceStart = 0x7400_0000
	winnerStart    = 0x7a00_0000
	managedEnd     = 0x8000_0000
	privateSize    = winnerStart - referenceStart

	// functionSpacing is the distance between two functions.
	functionSpacing = 16
	// An object takes whole slots, with at least one byte to spare.
	slotSize = 4096
	// maxObject is the most bytes of one.
	maxObject = 1 << 24
	// addressEnd leaves room for the epoch in an origin.
	addressEnd = 1 << 47

	// A fresh pointer leads to the middle of an area of outside memory that is its own.
	areaSize = 1 << 16
	areas    = 4096
)

func isManaged(address uint64) bool { return functionsStart <= address && address < managedEnd }

func isPrivate(address uint64) bool { return referenceStart <= address && address < managedEnd }

func isShared(address uint64) bool { return functionsStart <= address && address < referenceStart }

func slotsFor(size uint64) int { return int(size/slotSize) + 1 }

// freshStart needs all the bits of a pointer.
func freshStart(pointerBits int) uint64 {
	if pointerBits > 32 {
		return 0x2000_1000_0000
	}
	return 0x1000_0000
}

func (w *world) isFresh(address uint64) bool {
	return address-freshStart(w.layout.PointerBits) < areas*areaSize
}

func (w *world) freshAddress(key uint64) uint64 {
	if len(w.areas) > areas/2 {
		panic(&halt{kind: tooLong})
	}
	area := key % areas
	for w.areas[area] != 0 {
		area = (area + 1) % areas
	}
	w.areas[area] = key
	return freshStart(w.layout.PointerBits) + area*areaSize + areaSize/2
}

// extendArea is for a pointer that has left its area. The memory that it has come to is its own, unless another has that.
func (w *world) extendArea(from, to uint64) {
	areaOf := func(address uint64) uint64 { return (address - freshStart(w.layout.PointerBits)) / areaSize }
	owner, other := w.areas[areaOf(from)], w.areas[areaOf(to)]
	if owner == 0 || other != 0 && other != owner {
		w.hasAliases = true
	} else {
		w.areas[areaOf(to)] = owner
	}
}

// A region hands out slots.
type region struct {
	start, size uint64
	// goesDown has it begin at its end.
	goesDown bool
}

// addressOf returns that of an object which takes some slots from a first one on.
func (r region) addressOf(first, slots int) uint64 {
	end := uint64(first+slots) * slotSize
	if end > r.size {
		giveUp("it needs too much memory", value{})
	}
	if r.goesDown {
		return r.start + r.size - end
	}
	return r.start + uint64(first)*slotSize
}

// slotAt returns -1 for an address of another region.
func (r region) slotAt(address uint64) int {
	offset := address - r.start
	switch {
	case offset >= r.size:
		return -1
	case r.goesDown:
		return int((r.size - 1 - offset) / slotSize)
	}
	return int(offset / slotSize)
}

// sharedRegion goes down, so that a loop from one of the linker's symbols up to the next ends at once.
var sharedRegion = region{sharedStart, referenceStart - sharedStart, true}

// A sharedSpace gives the functions and variables that both sides know by name the same addresses.
type sharedSpace struct {
	addresses map[string]uint64
	// functions has their names in the order of their addresses, and variables has a name for each slot.
	functions, variables []string
}

func (s *sharedSpace) function(name string) uint64 {
	if s.addresses[name] == 0 {
		s.addresses[name] = functionsStart + functionSpacing*uint64(len(s.functions))
		s.functions = append(s.functions, name)
	}
	return s.addresses[name]
}

// functionAt returns "" if none begins at an address.
func (s *sharedSpace) functionAt(address uint64) string {
	index := (address - functionsStart) / functionSpacing
	if address%functionSpacing != 0 || index >= uint64(len(s.functions)) {
		return ""
	}
	return s.functions[index]
}

func (s *sharedSpace) variable(name string, size uint64) uint64 {
	if s.addresses[name] == 0 {
		s.addresses[name] = sharedRegion.addressOf(len(s.variables), slotsFor(size))
		for range slotsFor(size) {
			s.variables = append(s.variables, name)
		}
	}
	return s.addresses[name]
}
