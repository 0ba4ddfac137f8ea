// Package cpu executes one instruction at a time. It is the reference for package
// native, and does all that native code leaves to it.
package cpu

import (
	"fmt"

	"github.com/attune/attune/evaluators/arm/internal/isa"
	"github.com/attune/attune/evaluators/arm/internal/timing"
)

// Registers are the state that a program sees, apart from memory.
type Registers struct {
	R             [isa.Zero + 1]uint32
	N, Z, C, V, Q bool
	// GE has a byte of ones for each of those flags that is set.
	GE uint32
	// Next is where to go on; it is odd for Thumb.
	Next  uint32
	FPSCR uint32
	F     [64]uint32
	special
}

// A Core is a processor with its memory.
type Core struct {
	Registers
	Memory *Memory
	// Model and Cache are nil unless cycles are counted.
	Model *timing.Model
	Cache *timing.Cache
	// Lost sums the cycles that depend on data.
	Lost uint32
}

// A Fault is what Execute panics with when the program cannot go on.
type Fault string

func (f Fault) Error() string { return string(f) }

// Fail panics with a Fault.
func Fail(format string, args ...any) { panic(Fault(fmt.Sprintf(format, args...))) }

// Passes reports whether an instruction's condition holds.
func (c *Core) Passes(in *isa.Inst) bool {
	var holds bool
	switch in.Cond >> 1 {
	case 0:
		holds = c.Z
	case 1:
		holds = c.C
	case 2:
		holds = c.N
	case 3:
		holds = c.V
	case 4:
		holds = c.C && !c.Z
	case 5:
		holds = c.N == c.V
	case 6:
		holds = c.N == c.V && !c.Z
	case isa.IfZero >> 1:
		holds = c.R[in.N] == 0
	default:
		return true
	}
	return holds != (in.Cond&1 != 0)
}

// Execute runs an instruction whose condition holds. It changes Next only to jump.
func (c *Core) Execute(in *isa.Inst) {
	c.R[isa.PC] = in.PC()
	switch op := in.Op; {
	case op <= isa.ORN:
		c.arithmetic(in)
	case op < isa.MRS:
		c.R[in.D] = c.rearrange(in)
	case op <= isa.CPS:
		c.system(in)
	case op <= isa.UDIV:
		c.multiply(in)
	case op <= isa.SWP:
		c.access(in)
	case op <= isa.TBH:
		c.branch(in)
	case op <= isa.VMSR:
		c.float(in)
	case op == isa.Undefined:
		Fail("the instruction is not one of ARMv5TE, ARMv7E-M or VFP")
	}
}

func (c *Core) branch(in *isa.Inst) {
	switch in.Op {
	case isa.B:
		c.Next = in.Imm
	case isa.BX:
		c.Next = c.R[in.M]
	default:
		c.Next = in.PC() + 2*value(c.read(c.R[in.N]+c.R[in.M]<<in.Amount, in.Bytes())) + 1
	}
	if in.D == isa.LR {
		c.R[isa.LR] = in.Next()
	}
}

func bit(flag bool) uint32 {
	if flag {
		return 1
	}
	return 0
}

const (
	userMode = 0x10
	// geSpread and geGather move between the four GE bits and the low bits of four bytes.
	geSpread, geGather, lowBits = 0x00204081, 0x01020408, 0x01010101
)

func (c *Core) status(in *isa.Inst) {
	if in.Op == isa.MRS {
		c.R[in.D] = bit(c.N)<<31 | bit(c.Z)<<30 | bit(c.C)<<29 | bit(c.V)<<28 | bit(c.Q)<<27 | c.GE&lowBits*geGather>>24<<16 | userMode*(1-in.State())
		return
	}
	word, _ := c.operand(in)
	if in.X {
		c.setFlags(word)
		c.Q = word>>27&1 != 0
	}
	if in.Y {
		c.GE = word >> 16 & 15 * geSpread & lowBits * 0xff
	}
}

func (c *Core) setFlags(word uint32) {
	c.N, c.Z, c.C, c.V = word>>31 != 0, word>>30&1 != 0, word>>29&1 != 0, word>>28&1 != 0
}
