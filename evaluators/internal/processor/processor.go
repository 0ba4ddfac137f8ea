// Package processor runs the functions of one object file, with no linker and no library. Code for x86-64 runs on
// this machine if it can, and Thumb code on the simulator. It stops at every call that its user wants to answer.
package processor

import (
	"debug/elf"
	"errors"
	"fmt"
	"time"
)

// A Processor has registers and memory.
type Processor interface {
	// Bytes returns those at an address, or nil if it has no memory there.
	Bytes(address, size uint64) []byte
	// Register and SetRegister number the general registers as [Convention] does.
	Register(number int) uint64
	SetRegister(number int, bits uint64)
	// Float and SetFloat take the floating-point registers: those of SSE, or ARM's by words.
	Float(number int) uint64
	SetFloat(number int, bits uint64)
	// SetStop says whether Run is to stop at the first instruction of a function.
	SetStop(address uint64, stops bool)
	// Run goes from an address to one with a stop, or outside the image, and returns that. It takes about so many
	// instructions at most. A [Fault] is the code's own, and any other error says that it cannot be run here.
	Run(from uint64, limit int) (uint64, error)
	// SetPatience sets the time that stands for that limit where instructions are not counted.
	SetPatience(time.Duration)
	// Clear makes all memory 0, and forgets the stops.
	Clear()
	Close() error
}

// A Fault is what code does that no right code would.
type Fault string

func (f Fault) Error() string { return string(f) }

// ErrEndless is the fault of code that passes its limit. Code that only passes the processor's patience may be right.
const ErrEndless = Fault("it runs on and on")

// ErrImpatient is the error for that.
var ErrImpatient = errors.New("the code has run for too long")

// ErrTrap is the error for the instruction that stands for __builtin_trap.
var ErrTrap = errors.New("it meets a trap")

// A Convention says how functions are called.
type Convention struct {
	// Arguments and Results number the general registers that hold those, in order.
	Arguments, Results []int
	Stack              int
	// Link is the register with the return address, or -1 if that is on the stack.
	Link int
	// Word is the bytes of a register.
	Word uint64
}

// A Span is a range of addresses.
type Span struct{ Start, Size uint64 }

// Holds reports whether some bytes are in the span.
func (s Span) Holds(address, size uint64) bool {
	return address-s.Start <= s.Size && size <= s.Size-(address-s.Start)
}

// An Import is a symbol that an object leaves undefined.
type Import struct {
	// Address, if set, is where it lies, outside the image.
	Address uint64
	// Size is 0 for a function.
	Size uint64
	// Within, if set, names another import, in which it lies at an offset.
	Within string
	Offset uint64
}

// A Loaded is an object in a processor's memory.
type Loaded struct {
	Processor
	Convention
	*Image
	IsARM bool
}

// Load puts an object at the start of one span. The processor has memory in the rest of that, and in a second span.
// describe says where an undefined symbol is to lie. The result must be used and closed on the same goroutine.
func Load(object []byte, own, other Span, describe func(symbol string) Import) (*Loaded, error) {
	image, err := link(object, own.Start, describe)
	if err != nil {
		return nil, err
	}
	if uint64(len(image.content)) > own.Size/2 {
		return nil, errors.New("the object is too large")
	}
	l := &Loaded{Image: image, IsARM: image.machine == elf.EM_ARM}
	switch image.machine {
	case elf.EM_ARM:
		l.Convention = armConvention
		l.Processor, err = newSimulator(image.Span)
	case elf.EM_X86_64:
		l.Convention = x86Convention
		l.Processor, err = newHost(image.Span, own, other)
	default:
		err = fmt.Errorf("nothing here runs code for %v", image.machine)
	}
	if err != nil {
		return nil, err
	}
	copy(l.Bytes(image.Start, image.Size), image.content)
	return l, nil
}

// Reset makes the memory as it was after [Load].
func (l *Loaded) Reset() {
	l.Clear()
	copy(l.Bytes(l.Start, l.Size), l.content)
}

var armConvention = Convention{Arguments: []int{0, 1, 2, 3}, Results: []int{0, 1, 2, 3}, Stack: 13, Link: 14, Word: 4}

// The registers of x86-64 that calls use.
const (
	rdi = iota
	rsi
	rdx
	rcx
	r8
	r9
	rax
	rsp
)

var x86Convention = Convention{
	Arguments: []int{rdi, rsi, rdx, rcx, r8, r9}, Results: []int{rax, rdx}, Stack: rsp, Link: -1, Word: 8,
}
