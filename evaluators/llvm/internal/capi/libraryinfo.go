package capi

import (
	"errors"
	"io"
	"os"
	"runtime"
	"unsafe"

	"github.com/ebitengine/purego"
)

// The C API's code generator is not told which C library the target has, and since LLVM 19 assumes none. It then
// calls memcmp or sqrt where clang expands them, and gives other frames. This file drives it as clang does, by the few
// functions of C++ that the C API lacks. An LLVM that names them otherwise is left to the C API.

// cPlusPlus holds those functions. Each takes its object first.
type cPlusPlus struct {
	newTriple      func(triple uintptr, name *twine)
	newLibraryInfo func(info, triple uintptr)
	openStream     func(stream uintptr, descriptor int32, closes, isUnbuffered bool, kind int32)
	closeStream    func(stream uintptr)
	addPasses      func(machine, passes, stream, dwarfStream uintptr, fileType int32, skipsVerifier bool, moduleInfo uintptr) bool
	allocate       func(bytes uintptr) uintptr

	// libraryInfo holds it by triple. stream is the room for one, and output the file that it writes.
	libraryInfo map[string]uintptr
	stream      uintptr
	output      *os.File
}

// roomForObject is several times the size of each of those objects.
const roomForObject = 16 << 10

// A twine is LLVM's Twine of one C string.
type twine struct {
	text                *byte
	_                   [3]uintptr
	leftKind, rightKind byte
}

// bindCPlusPlus returns nil if the library lacks a function.
func (l *Library) bindCPlusPlus() *cPlusPlus {
	const addPasses = "19addPassesToEmitFileERNS_6legacy15PassManagerBaseERNS_17raw_pwrite_streamEPS4_" +
		"NS_15CodeGenFileTypeEbPNS_28MachineModuleInfoWrapperPassE"
	c := &cPlusPlus{libraryInfo: map[string]uintptr{}}
	bind := func(function any, symbols ...string) bool {
		for _, name := range symbols {
			if symbol, err := purego.Dlsym(l.handle, name); err == nil {
				purego.RegisterFunc(function, symbol)
				return true
			}
		}
		return false
	}
	hasAll := bind(&c.newTriple, "_ZN4llvm6TripleC1ERKNS_5TwineE") &&
		bind(&c.newLibraryInfo, "_ZN4llvm21TargetLibraryInfoImplC1ERKNS_6TripleE") &&
		bind(&c.openStream, "_ZN4llvm14raw_fd_ostreamC1EibbNS_11raw_ostream11OStreamKindE") &&
		bind(&c.closeStream, "_ZN4llvm14raw_fd_ostreamD1Ev") &&
		bind(&c.addPasses, "_ZN4llvm17LLVMTargetMachine"+addPasses, "_ZN4llvm24CodeGenTargetMachineImpl"+addPasses) &&
		bind(&c.allocate, "malloc")
	if !hasAll {
		return nil
	}
	c.stream = c.allocate(roomForObject)
	return c
}

func (c *cPlusPlus) libraryInfoOf(name string) uintptr {
	const emptyKind, cStringKind = 1, 3
	if c.libraryInfo[name] == 0 {
		text := append([]byte(name), 0)
		var pinner runtime.Pinner
		defer pinner.Unpin()
		pinner.Pin(unsafe.SliceData(text))
		triple := c.allocate(roomForObject)
		c.newTriple(triple, &twine{text: unsafe.SliceData(text), leftKind: cStringKind, rightKind: emptyKind})
		c.libraryInfo[name] = c.allocate(roomForObject)
		c.newLibraryInfo(c.libraryInfo[name], triple)
	}
	return c.libraryInfo[name]
}

// rewoundOutput returns a file that has no name.
func (c *cPlusPlus) rewoundOutput() (_ *os.File, err error) {
	if c.output == nil {
		c.output, err = os.CreateTemp("", "attune-object-")
		if err != nil {
			return nil, err
		}
		if err := os.Remove(c.output.Name()); err != nil {
			return nil, err
		}
	}
	_, err = c.output.Seek(0, io.SeekStart)
	return c.output, err
}

// emitWithLibraryInfo returns the content of an object.
func (m *Module) emitWithLibraryInfo(machine uintptr) ([]byte, error) {
	l, c := m.library, m.library.cPlusPlus
	output, err := c.rewoundOutput()
	if err != nil {
		return nil, err
	}
	layout := l.CreateTargetDataLayout(machine)
	l.SetModuleDataLayout(m.handle, layout)
	l.DisposeTargetData(layout)

	c.openStream(c.stream, int32(output.Fd()), false, false, 0)
	passes := l.CreatePassManager()
	l.AddTargetLibraryInfo(c.libraryInfoOf(m.Triple()), passes)
	failed := c.addPasses(machine, passes, c.stream, 0, objectFile, true, 0)
	if !failed {
		l.RunPassManager(passes, m.handle)
	}
	l.DisposePassManager(passes)
	c.closeStream(c.stream)
	if failed {
		return nil, errors.New("LLVM cannot make an object for " + m.Triple())
	}

	size, err := output.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.NewSectionReader(output, 0, size))
}
