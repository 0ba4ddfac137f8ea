package capi

import (
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"github.com/ebitengine/purego"
)

// The C API cannot ask for a section for each function, among other things. llc's flags can, and
// these two functions of C++ are how llc reads them. LLVM has the second since version 18.
const (
	registerFlagsSymbol = "_ZN4llvm7codegen20RegisterCodeGenFlagsC1Ev"
	createMachineSymbol = "_ZN4llvm7codegen28createTargetMachineForTripleENS_9StringRefENS_15CodeGenOptLevelE"
)

// An expectedMachine has room for C++'s Expected<unique_ptr<TargetMachine>>. It is large enough to be
// returned in memory, as that is.
type expectedMachine struct{ machine, state, _ uintptr }

// ObjectAsLLC generates code as llc does with these flags. It changes the module.
func (m *Module) ObjectAsLLC(flags []string) ([]byte, error) {
	const defaultLevel, hasError = 2, 1
	l := m.library
	if err := l.bindLLC(); err != nil {
		return nil, err
	}
	l.setFlags(flags)
	triple := m.Triple()
	l.startBackEnd(triple)
	made := l.createMachine(unsafe.StringData(triple), uintptr(len(triple)), defaultLevel)
	runtime.KeepAlive(triple)
	if made.state&hasError != 0 {
		return nil, fmt.Errorf("LLVM has no code generator for %s", triple)
	}
	defer l.DisposeTargetMachine(made.machine)
	return m.emit(made.machine)
}

func (l *Library) bindLLC() error {
	if l.createMachine != nil {
		return nil
	}
	register, registerErr := purego.Dlsym(l.handle, registerFlagsSymbol)
	create, createErr := purego.Dlsym(l.handle, createMachineSymbol)
	if err := errors.Join(registerErr, createErr); err != nil {
		return err
	}
	purego.SyscallN(register, 0) // The object has no members.
	purego.RegisterFunc(&l.createMachine, create)
	return nil
}
