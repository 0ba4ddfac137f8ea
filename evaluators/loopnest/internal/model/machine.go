package model

import (
	"cmp"
	"runtime"

	"github.com/klauspost/cpuid/v2"
)

// A Machine is what the model knows of one core. Sizes are in bytes.
type Machine struct {
	VectorBytes int `json:"vector_bytes" min:"8" max:"64"`
	Registers   int `json:"registers" min:"4" max:"64"`
	L1          int `json:"l1" min:"1024" max:"1073741824"`
	L2          int `json:"l2" min:"1024" max:"1073741824"`
	// TLB is the number of pages that the second level holds.
	TLB int `json:"tlb" min:"16" max:"1048576"`
}

const (
	pageSize = 4096
	// A core of the last ten years starts two vector operations and two loads in
	// a cycle, and an addition takes four.
	ports, latency = 2.0, 4.0
)

// Detect asks the processor, except for the size of its TLB, which is a guess.
func Detect() Machine {
	m := Machine{
		VectorBytes: 16,
		Registers:   16,
		L1:          cmp.Or(max(0, cpuid.CPU.Cache.L1D), 32<<10),
		L2:          cmp.Or(max(0, cpuid.CPU.Cache.L2), 512<<10),
		TLB:         1536,
	}
	switch {
	case runtime.GOARCH == "arm64":
		m.Registers = 32
	case cpuid.CPU.Has(cpuid.AVX512F):
		m.VectorBytes, m.Registers = 64, 32
	case cpuid.CPU.Has(cpuid.AVX):
		m.VectorBytes = 32
	}
	return m
}
