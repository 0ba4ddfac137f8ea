// Package flow analyses a function: what is live, what dominates what, and its loops.
package flow

import (
	"iter"
	"math/bits"

	"github.com/attune/attune/evaluators/rtl/internal/ir"
)

// Bits is a set of small numbers.
type Bits []uint64

// Has, Add and Remove do what they say.
func (s Bits) Has(i int32) bool { return s[i>>6]>>(i&63)&1 != 0 }
func (s Bits) Add(i int32)      { s[i>>6] |= 1 << (i & 63) }
func (s Bits) Remove(i int32)   { s[i>>6] &^= 1 << (i & 63) }

// Live says which places hold a value that is still needed. Most are needed only within
// one block, and its sets leave those out, so that they stay small in a long function.
type Live struct {
	f *ir.Function
	// shared lists the places that some block reads before it writes them, and bit has
	// each one's position in that list. The machine registers come first.
	shared []ir.Reg
	bit    []int32
	words  int
	in     []uint64
	out    []uint64
	slots  bool
}

func newLive(f *ir.Function, slots bool) *Live {
	l := &Live{f: f, slots: slots, shared: make([]ir.Reg, ir.FirstPseudo, 64), bit: make([]int32, f.Places())}
	for r := range ir.FirstPseudo {
		l.shared[r], l.bit[r] = r, int32(r)
	}
	// Until a place is found to be shared, its bit is the last block that wrote it, negated.
	for b := 0; b < len(f.Blocks) && (slots || f.Regs > ir.FirstPseudo); b++ {
		for i := range f.Blocks[b].Code {
			uses, defs := l.places(&f.Blocks[b].Code[i])
			for _, r := range uses {
				if r.IsPseudo() && l.bit[r] <= 0 && l.bit[r] != ^int32(b) {
					l.bit[r], l.shared = int32(len(l.shared)), append(l.shared, r)
				}
			}
			for _, r := range defs {
				if r.IsPseudo() && l.bit[r] <= 0 {
					l.bit[r] = ^int32(b)
				}
			}
		}
	}
	l.words = (len(l.shared) + 63) / 64
	for r := int(ir.FirstPseudo); r < len(l.bit); r++ {
		if l.bit[r] <= 0 {
			l.bit[r] = int32(64*l.words + r)
		}
	}
	sets := make([]uint64, 2*l.words*len(f.Blocks))
	l.in, l.out = sets[:len(sets)/2], sets[len(sets)/2:]
	return l
}

func (l *Live) places(in *ir.Inst) (uses [3]ir.Reg, defs [2]ir.Reg) {
	uses, defs = [3]ir.Reg{in.A, in.B, in.C}, [2]ir.Reg{in.D, in.E}
	if l.slots && in.Accesses() && in.A == ir.None {
		if slot := l.f.Private(in); in.Op == ir.Load {
			uses[0] = slot
		} else {
			defs[0] = slot
		}
	}
	return uses, defs
}

func (l *Live) set(sets []uint64, b int) Bits { return sets[b*l.words:][:l.words] }

// step goes backwards over one RTL.
func (l *Live) step(now Bits, in *ir.Inst, uses [3]ir.Reg, defs [2]ir.Reg) {
	now.Remove(l.bit[defs[0]])
	now.Remove(l.bit[defs[1]])
	if in.Op == ir.Call {
		now[0] &^= uint64(ir.Clobbered)
	}
	for _, r := range uses {
		now.Add(l.bit[r])
	}
	now[0] = now[0]&^1 | uint64(in.Passed())
}

// solve passes the sets backwards through each block until none changes.
func (l *Live) solve(through func(b int, now Bits)) {
	now, successors := make(Bits, l.words+len(l.bit)/64+1), make([]int32, 0, 8)
	for first, changed := true, true; changed; first = false {
		changed = false
		for b := len(l.f.Blocks) - 1; b >= 0; b-- {
			out, grew := l.set(l.out, b), first
			for _, to := range l.f.Successors(b, successors) {
				changed = changed || first && int(to) <= b
				for w, word := range l.set(l.in, int(to)) {
					grew, out[w] = grew || word&^out[w] != 0, out[w]|word
				}
			}
			if grew {
				copy(now, out)
				through(b, now)
				copy(l.set(l.in, b), now)
				changed = changed || !first
			}
		}
	}
}

// Liveness analyses the registers of a function.
func Liveness(f *ir.Function) *Live {
	l := newLive(f, false)
	l.solve(func(b int, now Bits) {
		for code, i := f.Blocks[b].Code, len(f.Blocks[b].Code)-1; i >= 0; i-- {
			in := &code[i]
			l.step(now, in, [3]ir.Reg{in.A, in.B, in.C}, [2]ir.Reg{in.D, in.E})
		}
	})
	return l
}

// Sweep removes the assignments, to registers and to private slots, that nothing with an
// effect depends on. It reports whether there were any.
func Sweep(f *ir.Function) (swept bool) {
	l, starts := newLive(f, true), make([]int32, len(f.Blocks)+1)
	for b := range f.Blocks {
		starts[b+1] = starts[b] + int32(len(f.Blocks[b].Code))
	}
	needed := make([]bool, starts[len(f.Blocks)])
	l.solve(func(b int, now Bits) {
		for code, i := f.Blocks[b].Code, len(f.Blocks[b].Code)-1; i >= 0; i-- {
			in := &code[i]
			uses, defs := l.places(in)
			if in.IsCopy() && in.D == in.B {
				continue
			} else if defs[0] == ir.None || in.Volatile || now.Has(l.bit[defs[0]]) || now.Has(l.bit[defs[1]]) {
				needed[int(starts[b])+i] = true
				l.step(now, in, uses, defs)
			}
		}
	})
	i := 0
	for in := range f.All {
		if i++; !needed[i-1] {
			in.Op, swept = ir.Nop, true
		}
	}
	if swept {
		f.Compact()
	}
	return swept
}

// Local reports whether a pseudo-register is never live between blocks.
// One that is newer than the analysis counts as such.
func (l *Live) Local(r ir.Reg) bool { return int(r) >= len(l.bit) || int(l.bit[r]) >= len(l.shared) }

// IsIn reports whether a register is live at the top of a block.
func (l *Live) IsIn(b int, r ir.Reg) bool { return !l.Local(r) && l.set(l.in, b).Has(l.bit[r]) }

// In yields the registers that are live at the top of a block, and Out those at its end.
func (l *Live) In(b int) iter.Seq[ir.Reg]  { return l.each(l.set(l.in, b)) }
func (l *Live) Out(b int) iter.Seq[ir.Reg] { return l.each(l.set(l.out, b)) }

func (l *Live) each(s Bits) iter.Seq[ir.Reg] {
	return func(yield func(ir.Reg) bool) {
		for w, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(l.shared[64*w+bits.TrailingZeros64(word)]) {
					return
				}
			}
		}
	}
}
