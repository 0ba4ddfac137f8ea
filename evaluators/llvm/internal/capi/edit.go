package capi

import (
	"maps"
	"math"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// functionIndex is the place of a function's own attributes, beside those of its parameters.
const functionIndex = math.MaxUint32

// Triple returns the machine that the module is for.
func (m *Module) Triple() string { return unix.BytePtrToString(m.library.GetTarget(m.handle)) }

// HasFlag reports whether the module has a flag such as "PIC Level", with any value.
func (m *Module) HasFlag(key string) bool {
	return m.library.GetModuleFlag(m.handle, key, uintptr(len(key))) != 0
}

// Relocation returns the model that the module was compiled for, as clang's -cc1 options spell it.
func (m *Module) Relocation() string {
	if m.HasFlag("PIC Level") {
		return "pic"
	}
	return "static"
}

// UseOwnMachine has passes run as opt runs them: each function names its own processor.
func (m *Module) UseOwnMachine() (err error) {
	m.machine, err = m.library.NewMachine(m.Triple(), "", "", m.Relocation(), false)
	return err
}

// StripDebugInfo removes all of it.
func (m *Module) StripDebugInfo() { m.library.StripModuleDebugInfo(m.handle) }

// AppendAssembly adds lines to the module's top-level assembly.
func (m *Module) AppendAssembly(text string) {
	m.library.AppendModuleInlineAsm(m.handle, text, uintptr(len(text)))
}

// StrongImports names the symbols that the module needs others to define.
func (m *Module) StrongImports() (names []string) {
	const external = 0
	for global := range m.globals() {
		name := m.name(global)
		isImport := m.library.IsDeclaration(global) != 0 && m.library.GetLinkage(global) == external
		if isImport && !strings.HasPrefix(name, "llvm.") {
			names = append(names, name)
		}
	}
	return names
}

// A Function is one that a module defines. It is valid until a pass removes it.
type Function struct {
	Name   string
	module *Module
	handle uintptr
}

// Functions lists them in the module's order.
func (m *Module) Functions() (functions []Function) {
	l := m.library
	for f := l.GetFirstFunction(m.handle); f != 0; f = l.GetNextFunction(f) {
		if l.IsDeclaration(f) == 0 {
			functions = append(functions, Function{m.name(f), m, f})
		}
	}
	return functions
}

// IsExported reports whether other objects can call the function.
func (f Function) IsExported() bool {
	const external, weak = 0, 5
	linkage := f.module.library.GetLinkage(f.handle)
	return linkage == external || linkage == weak
}

func (f Function) kindOf(attribute string) uint32 {
	return f.module.library.GetEnumAttributeKindForName(attribute, uintptr(len(attribute)))
}

// Has reports whether the function has an attribute such as "optnone".
func (f Function) Has(attribute string) bool {
	return f.module.library.GetEnumAttributeAtIndex(f.handle, functionIndex, f.kindOf(attribute)) != 0
}

// Value returns that of an attribute such as "target-cpu", or "".
func (f Function) Value(key string) string {
	l := f.module.library
	attribute := l.GetStringAttributeAtIndex(f.handle, functionIndex, key, uint32(len(key)))
	if attribute == 0 {
		return ""
	}
	var length uint32
	start := l.GetStringAttributeValue(attribute, &length)
	return string(unsafe.Slice(start, length))
}

// Add gives the function an attribute that has no value.
func (f Function) Add(attribute string) {
	l := f.module.library
	l.AddAttributeAtIndex(f.handle, functionIndex, l.CreateEnumAttribute(f.module.context, f.kindOf(attribute), 0))
}

// Set gives the function an attribute such as "frame-pointer", with a value.
func (f Function) Set(key, value string) {
	l := f.module.library
	attribute := l.CreateStringAttribute(f.module.context, key, uint32(len(key)), value, uint32(len(value)))
	l.AddAttributeAtIndex(f.handle, functionIndex, attribute)
}

// Remove takes an attribute away.
func (f Function) Remove(attribute string) {
	f.module.library.RemoveEnumAttributeAtIndex(f.handle, functionIndex, f.kindOf(attribute))
}

// Rename gives the module's own functions other names. One that is in the way gets a number.
func (m *Module) Rename(names map[string]string) {
	l := m.library
	setName := func(f uintptr, name string) { l.SetValueName2(f, name, uintptr(len(name))) }
	functions := m.Functions()
	taken := slices.Collect(maps.Values(names))
	for _, f := range functions {
		if names[f.Name] != "" || slices.Contains(taken, f.Name) {
			setName(f.handle, "")
		}
	}
	for _, f := range functions {
		if name := names[f.Name]; name != "" {
			setName(f.handle, name)
		}
	}
	for _, f := range functions {
		if m.name(f.handle) == "" {
			setName(f.handle, f.Name)
		}
	}
}

// MarkForInlining takes some callees for each caller, and has the pass always-inline inline those
// calls. It reports whether there are any.
func (m *Module) MarkForInlining(calls map[string][]string) (marked bool) {
	l := m.library
	isWanted := map[string]bool{}
	for _, callees := range calls {
		for _, callee := range callees {
			isWanted[callee] = true
		}
	}
	for _, callee := range m.Functions() {
		if !isWanted[callee.Name] {
			continue
		}
		for use := l.GetFirstUse(callee.handle); use != 0; use = l.GetNextUse(use) {
			call := l.GetUser(use)
			if l.IsACallInst(call) == 0 && l.IsAInvokeInst(call) == 0 || l.GetCalledValue(call) != callee.handle {
				continue
			}
			caller := m.name(l.GetBasicBlockParent(l.GetInstructionParent(call)))
			if slices.Contains(calls[caller], callee.Name) {
				l.AddCallSiteAttribute(call, functionIndex, l.CreateEnumAttribute(m.context, callee.kindOf("alwaysinline"), 0))
				marked = true
			}
		}
	}
	return marked
}
