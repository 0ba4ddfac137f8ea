package toolchain

import (
	"slices"
	"strings"
)

// A Machine is what clang tells its code generator, given the user's flags.
type Machine struct {
	Triple, CPU, Features, Relocation string
	// Flags are LLVM's own, from -mllvm.
	Flags []string
	// Debug says that the flags ask for debug information.
	Debug bool
}

// Machine returns the job's.
func (j Job) Machine() Machine {
	return Machine{
		Triple:     j.Value("-triple"),
		CPU:        j.Value("-target-cpu"),
		Features:   strings.Join(j.Values("-target-feature"), ","),
		Relocation: j.Value("-mrelocation-model"),
		Flags:      j.Values("-mllvm"),
		Debug:      slices.ContainsFunc(j, func(word string) bool { return strings.HasPrefix(word, "-debug-info-kind=") }),
	}
}

// IsX86 reports whether the machine is of that family, with 32 or 64 bits.
func (m Machine) IsX86() bool {
	return strings.HasPrefix(m.Triple, "x86_64-") || strings.Contains(m.Triple, "86-")
}

// ReturnAddress is the bytes that a call pushes. Other machines keep the address in a
// register, and a frame includes the place where it is saved.
func (m Machine) ReturnAddress() int64 {
	switch {
	case strings.HasPrefix(m.Triple, "x86_64-"):
		return 8
	case m.IsX86():
		return 4
	}
	return 0
}
