package ir

import (
	"math/bits"
	"strconv"
	"strings"
)

// A Layout says how a machine lays data out.
type Layout struct {
	IsBigEndian bool
	PointerBits int
	// alignments holds those in bytes, by a letter and a number of bits.
	alignments map[sizedKind]uint64
}

type sizedKind struct {
	letter byte
	bits   int
}

// defaultLayout is LLVM's, which a module's own amends.
const defaultLayout = "p:64:64-i1:8-i8:8-i16:16-i32:32-i64:32-f16:16-f32:32-f64:64-f128:128-v64:64-v128:128-"

func parseLayout(text string) Layout {
	l := Layout{alignments: map[sizedKind]uint64{}}
	for spec := range strings.SplitSeq(defaultLayout+text, "-") {
		fields := strings.Split(spec+"::", ":")
		number := func(text string) int {
			n, _ := strconv.ParseUint(text, 10, 16) // LLVM has checked it.
			return int(n)
		}
		switch name := fields[0]; {
		case name == "E":
			l.IsBigEndian = true
		case name == "p", name == "p0":
			l.PointerBits = min(64, max(8, number(fields[1])))
			l.alignments[sizedKind{'p', l.PointerBits}] = uint64(max(1, number(fields[2])/8))
		case name != "" && strings.Contains("ifv", name[:1]):
			l.alignments[sizedKind{name[0], number(name[1:])}] = uint64(max(1, number(fields[1])/8))
		}
	}
	return l
}

// alignment returns that of a scalar or a vector.
func (l Layout) alignment(letter byte, size int) uint64 {
	if known, ok := l.alignments[sizedKind{letter, size}]; ok {
		return known
	}
	if letter != 'i' {
		return 1 << bits.Len(uint(max(1, (size+7)/8)-1))
	}
	// An integer is aligned as the next wider one that is listed, or else as the widest.
	widest := uint64(1)
	for width := 8; width <= 128; width *= 2 {
		if known, ok := l.alignments[sizedKind{'i', width}]; ok {
			widest = known
			if width > size {
				break
			}
		}
	}
	return widest
}

func roundUp(size, alignment uint64) uint64 { return (size + alignment - 1) / alignment * alignment }
