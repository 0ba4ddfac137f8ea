package capi

import (
	"regexp"

	"github.com/ebitengine/purego"
)

// backEnds are the code generators that a libLLVM may have.
var backEnds = []string{
	"AArch64", "AMDGPU", "ARC", "ARM", "AVR", "BPF", "CSKY", "Hexagon", "Lanai", "LoongArch", "M68k", "Mips",
	"MSP430", "PowerPC", "RISCV", "Sparc", "SystemZ", "VE", "X86", "XCore", "Xtensa",
}

// usualBackEnds match the triples of the commonest.
var usualBackEnds = map[string]*regexp.Regexp{
	"ARM":   regexp.MustCompile(`^(arm|thumb)v`),
	"RISCV": regexp.MustCompile(`^riscv`),
	"X86":   regexp.MustCompile(`^(x86_64|i.86)-`),
}

// startBackEnd starts that of a triple. It starts all, which takes milliseconds, only for an unusual one.
func (l *Library) startBackEnd(triple string) {
	l.starting.Lock()
	defer l.starting.Unlock()
	wanted := backEnds
	for name, triples := range usualBackEnds {
		if triples.MatchString(triple) {
			wanted = []string{name}
		}
	}
	for _, name := range wanted {
		if l.started[name] {
			continue
		}
		l.started[name] = true
		for _, piece := range []string{"TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser"} {
			if start, err := purego.Dlsym(l.handle, "LLVMInitialize"+name+piece); err == nil {
				purego.SyscallN(start)
			}
		}
	}
}
