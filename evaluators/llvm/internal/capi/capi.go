// Package capi calls libLLVM's C API without cgo. LLVM's options are global, so
// a process loads one library and uses it from one goroutine at a time. Only to
// parse, print and [Module.Normalize] modules may several use it at once.
package capi

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

// A Library is a loaded libLLVM.
type Library struct {
	functions
	handle  uintptr
	options uintptr
	flags   []string
	// handler is called by LLVM with each diagnostic, and adds it to diagnostics.
	handler     uintptr
	diagnostics []diagnostic
	// started holds the back ends that are ready, and starting guards it.
	starting sync.Mutex
	started  map[string]bool
	// cPlusPlus is nil if the library lacks any of that.
	cPlusPlus *cPlusPlus
	// createMachine is nil until [Library.bindLLC] has found it.
	createMachine func(triple *byte, length uintptr, level int32) expectedMachine
}

// functions are bound by name: field X is the symbol LLVMX.
type functions struct {
	ContextCreate                         func() uintptr
	ContextDispose                        func(context uintptr)
	ContextSetDiscardValueNames           func(context uintptr, discard int32)
	CreateMemoryBufferWithMemoryRangeCopy func(data *byte, size uintptr, name string) uintptr
	DisposeMemoryBuffer                   func(buffer uintptr)
	GetBufferStart                        func(buffer uintptr) *byte
	GetBufferSize                         func(buffer uintptr) uintptr
	DisposeMessage                        func(message *byte)
	GetErrorMessage                       func(err uintptr) *byte
	DisposeErrorMessage                   func(message *byte)
	ParseCommandLineOptions               func(argc int32, argv **byte, overview string)

	ParseIRInContext           func(context, buffer uintptr, module *uintptr, message **byte) int32
	WriteBitcodeToMemoryBuffer func(module uintptr) uintptr
	PrintModuleToString        func(module uintptr) *byte
	VerifyModule               func(module uintptr, action int32, message **byte) int32
	CreatePassBuilderOptions   func() uintptr
	RunPasses                  func(module uintptr, passes string, machine, options uintptr) uintptr

	GetTargetFromTriple func(triple string, target *uintptr, message **byte) int32
	CreateTargetMachine func(target uintptr, triple, cpu, features string,
		level, relocation, codeModel int32) uintptr
	TargetMachineEmitToMemoryBuffer func(machine, module uintptr, fileType int32, message **byte, buffer *uintptr) int32

	DisposeTargetMachine   func(machine uintptr)
	CreateTargetDataLayout func(machine uintptr) uintptr
	DisposeTargetData      func(layout uintptr)
	SetModuleDataLayout    func(module, layout uintptr)
	CreatePassManager      func() uintptr
	DisposePassManager     func(passes uintptr)
	AddTargetLibraryInfo   func(info, passes uintptr)
	RunPassManager         func(passes, module uintptr) int32

	ContextSetDiagnosticHandler func(context, handler, argument uintptr)
	GetDiagInfoDescription      func(info uintptr) *byte
	GetDiagInfoSeverity         func(info uintptr) int32
	CreateStringAttribute       func(context uintptr, key string, keyLength uint32,
		value string, valueLength uint32) uintptr
	AddAttributeAtIndex func(function uintptr, index uint32, attribute uintptr)

	GetEnumAttributeKindForName func(name string, length uintptr) uint32
	CreateEnumAttribute         func(context uintptr, kind uint32, value uint64) uintptr
	GetEnumAttributeAtIndex     func(function uintptr, index, kind uint32) uintptr
	RemoveEnumAttributeAtIndex  func(function uintptr, index, kind uint32)

	GetStringAttributeAtIndex func(function uintptr, index uint32, key string, length uint32) uintptr
	GetStringAttributeValue   func(attribute uintptr, length *uint32) *byte

	GetFirstUse          func(value uintptr) uintptr
	GetNextUse           func(use uintptr) uintptr
	GetUser              func(use uintptr) uintptr
	IsACallInst          func(value uintptr) uintptr
	IsAInvokeInst        func(value uintptr) uintptr
	GetCalledValue       func(call uintptr) uintptr
	GetInstructionParent func(instruction uintptr) uintptr
	GetBasicBlockParent  func(block uintptr) uintptr
	AddCallSiteAttribute func(call uintptr, index uint32, attribute uintptr)

	GetTarget             func(module uintptr) *byte
	GetModuleFlag         func(module uintptr, key string, length uintptr) uintptr
	StripModuleDebugInfo  func(module uintptr) int32
	AppendModuleInlineAsm func(module uintptr, text string, length uintptr)

	GetNamedGlobal      func(module uintptr, name string) uintptr
	GetFirstGlobal      func(module uintptr) uintptr
	GetNextGlobal       func(global uintptr) uintptr
	GetFirstFunction    func(module uintptr) uintptr
	GetNextFunction     func(function uintptr) uintptr
	GetValueName2       func(value uintptr, length *uintptr) *byte
	SetValueName2       func(value uintptr, name string, length uintptr)
	GetLinkage          func(global uintptr) int32
	SetLinkage          func(global uintptr, linkage int32)
	IsGlobalConstant    func(global uintptr) int32
	IsDeclaration       func(global uintptr) int32
	GlobalGetValueType  func(global uintptr) uintptr
	GetModuleDataLayout func(module uintptr) uintptr
	ABISizeOfType       func(layout, typ uintptr) uint64

	// The C API can set an option but not unset it, and passes ask whether an
	// option was given at all.
	ResetOptions func() `symbol:"_ZN4llvm2cl25ResetAllOptionOccurrencesEv"`
}

// Load opens the library at path.
func Load(path string) (*Library, error) {
	handle, err := purego.Dlopen(path, purego.RTLD_LAZY|purego.RTLD_GLOBAL)
	if err != nil {
		return nil, err
	}
	l := &Library{handle: handle, started: map[string]bool{}}
	if err := l.bind(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	l.keepFreedMemory()
	l.cPlusPlus = l.bindCPlusPlus()
	l.handler = purego.NewCallback(l.noteDiagnostic)
	l.options = l.CreatePassBuilderOptions()
	return l, nil
}

func (l *Library) bind() error {
	for field, value := range reflect.ValueOf(&l.functions).Elem().Fields() {
		symbol, err := purego.Dlsym(l.handle, cmp.Or(field.Tag.Get("symbol"), "LLVM"+field.Name))
		if err != nil {
			return err
		}
		purego.RegisterFunc(value.Addr().Interface(), symbol)
	}
	return nil
}

// setFlags puts LLVM's options as a tool would that got just these flags.
func (l *Library) setFlags(flags []string) {
	if slices.Equal(flags, l.flags) {
		return
	}
	l.flags = slices.Clone(flags)
	l.ResetOptions()
	var pinner runtime.Pinner
	defer pinner.Unpin()
	argv := make([]*byte, 0, len(flags)+1)
	for _, word := range append([]string{"attune"}, flags...) {
		text := &append([]byte(word), 0)[0]
		pinner.Pin(text)
		argv = append(argv, text)
	}
	l.ParseCommandLineOptions(int32(len(argv)), &argv[0], "")
}

// take copies and frees a message.
func (l *Library) take(message *byte) string {
	defer l.DisposeMessage(message)
	return unix.BytePtrToString(message)
}

// takeBuffer copies and frees a memory buffer.
func (l *Library) takeBuffer(buffer uintptr) []byte {
	defer l.DisposeMemoryBuffer(buffer)
	return slices.Clone(unsafe.Slice(l.GetBufferStart(buffer), l.GetBufferSize(buffer)))
}

// A Machine is a target machine.
type Machine struct {
	library *Library
	create  func() uintptr
	// forPasses and forCode are apart, because each keeps some options as they were at its first use.
	forPasses, forCode uintptr
	// codeFlags are those that forCode has been used with.
	codeFlags []string
}

// renewForCode puts a new code generator in the place of the old.
func (t *Machine) renewForCode(flags []string) {
	t.library.DisposeTargetMachine(t.forCode)
	t.forCode = t.create()
	t.codeFlags = slices.Clone(flags)
}

// NewMachine takes its arguments as clang's -cc1 options spell them. It generates
// code as -O3 does if it is aggressive, and otherwise as -Oz does.
func (l *Library) NewMachine(triple, cpu, features, relocation string, aggressive bool) (*Machine, error) {
	const codeModelDefault = 0
	level := map[bool]int32{false: 2, true: 3}[aggressive]
	var (
		target  uintptr
		message *byte
	)
	l.startBackEnd(triple)
	if l.GetTargetFromTriple(triple, &target, &message) != 0 {
		return nil, errors.New(l.take(message))
	}
	// The order is that of LLVMRelocMode, after its default.
	model := 1 + slices.Index([]string{"static", "pic", "dynamic-no-pic", "ropi", "rwpi", "ropi-rwpi"}, relocation)
	create := func() uintptr {
		return l.CreateTargetMachine(target, triple, cpu, features, level, int32(model), codeModelDefault)
	}
	return &Machine{library: l, create: create, forPasses: create(), forCode: create()}, nil
}
