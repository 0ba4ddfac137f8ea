package capi

import (
	"errors"
	"iter"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A Module is IR in a context of its own. In a shared context, type names and
// metadata kinds would leak from one module to the next, and equal code would
// not give equal bitcode.
type Module struct {
	library *Library
	machine *Machine
	context uintptr
	handle  uintptr
}

// Parse reads bitcode or text. The caller must close the module.
func (t *Machine) Parse(ir []byte) (*Module, error) {
	m, err := t.library.Parse(ir)
	if err == nil {
		m.machine = t
	}
	return m, err
}

// Parse is [Machine.Parse] for a module that needs [Module.UseOwnMachine] before any pass.
func (l *Library) Parse(ir []byte) (*Module, error) {
	m := &Module{library: l, context: l.ContextCreate()}
	if err := m.read(ir); err != nil {
		return nil, err
	}
	// The names that passes give to values would tell equal states apart.
	l.ContextSetDiscardValueNames(m.context, 1)
	return m, nil
}

// Disassemble returns the text of some bitcode, without the names of its values.
func (l *Library) Disassemble(bitcode []byte) (string, error) {
	m := &Module{library: l, context: l.ContextCreate()}
	l.ContextSetDiscardValueNames(m.context, 1)
	if err := m.read(bitcode); err != nil {
		return "", err
	}
	defer m.Close()
	return m.Text(), nil
}

// read closes the module if it fails.
func (m *Module) read(ir []byte) error {
	l := m.library
	buffer := l.CreateMemoryBufferWithMemoryRangeCopy(unsafe.SliceData(ir), uintptr(len(ir)), "")
	var message *byte
	if l.ParseIRInContext(m.context, buffer, &m.handle, &message) != 0 {
		m.Close()
		return errors.New(l.take(message))
	}
	// Writing bitcode parses the module's assembly, if a back end is there for it.
	l.startBackEnd(m.Triple())
	return nil
}

// Close frees the module.
func (m *Module) Close() { m.library.ContextDispose(m.context) }

// Reload writes the module out and reads it again, as happens between two runs of opt.
func (m *Module) Reload() error { return m.Replace(m.Bitcode()) }

// Replace reads other IR in the module's place.
func (m *Module) Replace(ir []byte) error {
	again, err := m.machine.Parse(ir)
	if err != nil {
		return err
	}
	m.Close()
	*m = *again
	return nil
}

// Run does what opt does with these flags and -passes=pipeline.
func (m *Module) Run(pipeline string, flags []string) error {
	m.library.setFlags(flags)
	return m.runFor(m.machine.forPasses, pipeline)
}

// Normalize runs passes that need no machine and heed no flags.
func (m *Module) Normalize(pipeline string) error { return m.runFor(0, pipeline) }

func (m *Module) runFor(machine uintptr, pipeline string) error {
	l := m.library
	failure := l.RunPasses(m.handle, pipeline, machine, l.options)
	if failure == 0 {
		return nil
	}
	message := l.GetErrorMessage(failure)
	defer l.DisposeErrorMessage(message)
	return errors.New(unix.BytePtrToString(message))
}

// Verify reports IR that breaks LLVM's rules.
func (m *Module) Verify() error {
	const returnStatus = 2
	var message *byte
	broken := m.library.VerifyModule(m.handle, returnStatus, &message) != 0
	if text := m.library.take(message); broken {
		return errors.New("the IR is not valid: " + text)
	}
	return nil
}

// Bitcode leaves out the order of use lists.
func (m *Module) Bitcode() []byte {
	return m.library.takeBuffer(m.library.WriteBitcodeToMemoryBuffer(m.handle))
}

// Text prints the module, after naming every global that has only a number.
func (m *Module) Text() string {
	const name = "attune.unnamed"
	for global := range m.globals() {
		if m.name(global) == "" {
			m.library.SetValueName2(global, name, uintptr(len(name)))
		}
	}
	return m.library.take(m.library.PrintModuleToString(m.handle))
}

// availableExternally is the linkage of what a module knows, but does not emit.
const availableExternally = 1

// An Import is a function or variable that a module leaves others to emit.
type Import struct {
	Name string
	// Size is that of a variable whose contents the module knows, or 0.
	Size int64
}

// Imports lists them in the module's order.
func (m *Module) Imports() (imports []Import) {
	l := m.library
	for global := range m.globals() {
		if l.IsDeclaration(global) != 0 {
			imports = append(imports, Import{Name: m.name(global)})
		} else if l.GetLinkage(global) == availableExternally {
			imports = append(imports, Import{m.name(global), m.sizeOf(global)})
		}
	}
	return imports
}

// DefineVariables makes the module's own of the variables below some size that it imports with their contents.
func (m *Module) DefineVariables(below int64) {
	const internal = 8
	l := m.library
	for g := l.GetFirstGlobal(m.handle); g != 0; g = l.GetNextGlobal(g) {
		if l.GetLinkage(g) == availableExternally && l.IsGlobalConstant(g) == 0 && m.sizeOf(g) < below {
			l.SetLinkage(g, internal)
		}
	}
}

func (m *Module) sizeOf(variable uintptr) int64 {
	l := m.library
	return int64(l.ABISizeOfType(l.GetModuleDataLayout(m.handle), l.GlobalGetValueType(variable)))
}

// globals yields the variables, then the functions.
func (m *Module) globals() iter.Seq[uintptr] {
	l := m.library
	return func(yield func(uintptr) bool) {
		for g := l.GetFirstGlobal(m.handle); g != 0; g = l.GetNextGlobal(g) {
			if !yield(g) {
				return
			}
		}
		for f := l.GetFirstFunction(m.handle); f != 0; f = l.GetNextFunction(f) {
			if !yield(f) {
				return
			}
		}
	}
}

func (m *Module) name(value uintptr) string {
	var length uintptr
	start := m.library.GetValueName2(value, &length)
	return string(unsafe.Slice(start, length))
}
