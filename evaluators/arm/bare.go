package arm

import (
	"encoding/binary"
	"errors"
	"math"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/attune/attune/evaluators/arm/internal/cpu"
	"github.com/attune/attune/evaluators/arm/internal/isa"
)

// A Bare is a Thumb processor without a program, for running pieces of code. All of its addresses are memory.
type Bare struct {
	core   cpu.Core
	memory []byte
	// it is the state of an IT block, and decoded holds the instructions by address.
	it      uint8
	decoded map[uint32]*isa.Inst
}

// NewBare returns one, which the caller must close.
func NewBare() (*Bare, error) {
	const size = min(math.MaxInt, math.MaxUint32)
	memory, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
	b := &Bare{memory: memory, decoded: map[uint32]*isa.Inst{}}
	b.core.Memory = &cpu.Memory{Regions: []cpu.Region{{Bytes: memory, Writable: true}}}
	return b, err
}

// Close frees the memory.
func (b *Bare) Close() error { return unix.Munmap(b.memory) }

// Clear makes the memory 0.
func (b *Bare) Clear() {
	const flags = unix.MAP_PRIVATE | unix.MAP_ANON | unix.MAP_NORESERVE | unix.MAP_FIXED
	// This only fails for a range that is not mapped.
	_, _ = unix.MmapPtr(-1, 0, unsafe.Pointer(&b.memory[0]), uintptr(len(b.memory)), unix.PROT_READ|unix.PROT_WRITE, flags)
	clear(b.decoded)
}

// Memory returns all of it. Code that has run must not be changed.
func (b *Bare) Memory() []byte { return b.memory }

// Registers returns r0 to r14, and then the floating-point registers by words.
func (b *Bare) Registers() (general, floats []uint32) { return b.core.R[:isa.PC], b.core.F[:] }

// ErrInstructions is the error of code that passes its limit.
var ErrInstructions = errors.New("it passed the limit on instructions")

// Run goes from one address until it is at one for which stops is true, and returns that. Both are odd for Thumb.
func (b *Bare) Run(from uint32, limit int, stops func(address uint32) bool) (at uint32, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case cpu.Fault:
			err = cause
		default:
			panic(cause)
		}
	}()
	b.it = 0
	for at = from; !stops(at); at = b.core.Next {
		if limit == 0 {
			return at, ErrInstructions
		}
		limit--
		b.step(at)
	}
	return at, nil
}

func (b *Bare) step(address uint32) {
	in := b.decoded[address]
	if in == nil {
		encoding := uint32(binary.LittleEndian.Uint16(b.memory[address&^1:]))
		if isa.Wide(uint16(encoding)) {
			encoding = encoding<<16 | uint32(binary.LittleEndian.Uint16(b.memory[address&^1+2:]))
		}
		in = new(isa.Decode(address, encoding, b.it))
		b.decoded[address] = in
	}
	b.core.Next = in.Next()
	b.it = isa.Advance(b.it)
	switch {
	case in.Op == isa.IT:
		b.it = uint8(in.Imm)
	case in.Op == isa.SVC, in.Op == isa.BKPT:
		cpu.Fail("it calls the system")
	case b.core.Passes(in):
		b.core.Execute(in)
	}
}
