package cpu

import "github.com/attune/attune/evaluators/arm/internal/isa"

// special holds a Cortex-M's special registers. No interrupt ever comes, so the masks
// only keep what is written to them.
type special struct {
	primask, basepri, faultmask, control uint32
	// otherSP is the stack pointer, main or process, that is not in use.
	otherSP uint32
}

// The bits of CONTROL.
const (
	unprivileged = 1 << iota
	usesProcessStack
	floatActive
)

// system executes MRS, MSR and CPS.
func (c *Core) system(in *isa.Inst) {
	// The views of the program status from this number on leave out the flags.
	const withoutFlags = 5
	switch {
	case in.Op == isa.CPS:
		if in.Y {
			c.writeSpecial(isa.PRIMASK, in.Imm)
		}
		if in.X {
			c.writeSpecial(isa.FAULTMASK, in.Imm)
		}
	case !in.Thumb || in.Imm < withoutFlags:
		c.status(in)
	case in.Op == isa.MRS:
		c.R[in.D] = c.readSpecial(in.Imm)
	default:
		c.writeSpecial(in.Imm, c.R[in.M])
	}
}

func (c *Core) stackPointer(number uint32) *uint32 {
	if (number == isa.PSP) == (c.control&usesProcessStack != 0) {
		return &c.R[isa.SP]
	}
	return &c.otherSP
}

func (c *Core) readSpecial(number uint32) uint32 {
	if number == isa.CONTROL {
		return c.control
	}
	if c.control&unprivileged != 0 {
		return 0
	}
	switch number {
	case isa.MSP, isa.PSP:
		return *c.stackPointer(number)
	case isa.PRIMASK:
		return c.primask
	case isa.BASEPRI, isa.BASEPRIMax:
		return c.basepri
	case isa.FAULTMASK:
		return c.faultmask
	}
	return 0 // No exception is ever active.
}

func (c *Core) writeSpecial(number, value uint32) {
	if c.control&unprivileged != 0 {
		return
	}
	switch number {
	case isa.MSP, isa.PSP:
		*c.stackPointer(number) = value &^ 3
	case isa.PRIMASK:
		c.primask = value & 1
	case isa.BASEPRI:
		c.basepri = value & 0xff
	case isa.BASEPRIMax:
		// It can only mask more, and 0 masks nothing.
		if level := value & 0xff; level != 0 && (level < c.basepri || c.basepri == 0) {
			c.basepri = level
		}
	case isa.FAULTMASK:
		c.faultmask = value & 1
	case isa.CONTROL:
		if (value^c.control)&usesProcessStack != 0 {
			c.R[isa.SP], c.otherSP = c.otherSP, c.R[isa.SP]
		}
		c.control = value & (unprivileged | usesProcessStack | floatActive)
	}
}
