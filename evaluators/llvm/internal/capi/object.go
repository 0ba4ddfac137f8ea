package capi

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
)

// An Object is what the code generator makes of a module.
type Object struct {
	Data []byte
	// Frames holds the bytes of stack of each function that has any.
	Frames map[string]int64
}

type diagnostic struct {
	text    string
	isError bool
}

func (l *Library) noteDiagnostic(info, _ uintptr) {
	const severityError = 0
	text := l.take(l.GetDiagInfoDescription(info))
	l.diagnostics = append(l.diagnostics, diagnostic{text, l.GetDiagInfoSeverity(info) == severityError})
}

var frameWarning = regexp.MustCompile(`stack frame size \((\d+)\) exceeds limit \(0\) in function '(.*)'`)

// Object generates code with these flags. It changes the module.
func (m *Module) Object(flags []string) (*Object, error) {
	l := m.library
	// A machine never forgets the addresses in a module's llvm.used, and would retain the
	// sections of whatever a later module has at those addresses.
	if l.GetNamedGlobal(m.handle, "llvm.used") != 0 {
		defer m.machine.renewForCode(flags)
	}
	m.warnOfEveryFrame()
	l.setFlags(flags)
	if !slices.Equal(flags, m.machine.codeFlags) {
		m.machine.renewForCode(flags)
	}
	data, err := m.emit(m.machine.forCode)
	if err != nil {
		return nil, err
	}
	o := &Object{Data: data, Frames: map[string]int64{}}
	for _, d := range l.diagnostics {
		if found := frameWarning.FindStringSubmatch(d.text); found != nil {
			o.Frames[found[2]], _ = strconv.ParseInt(found[1], 10, 64) // The pattern admits only digits.
		}
	}
	return o, nil
}

// emit returns the content of an object, and leaves its diagnostics with the library.
func (m *Module) emit(machine uintptr) ([]byte, error) {
	l := m.library
	l.diagnostics = nil
	l.ContextSetDiagnosticHandler(m.context, l.handler, 0)
	emit := m.emitWithLibraryInfo
	if l.cPlusPlus == nil {
		emit = m.emitByCAPI
	}
	data, err := emit(machine)
	if err != nil {
		return nil, err
	}
	for _, d := range l.diagnostics {
		if d.isError {
			return nil, errors.New(d.text)
		}
	}
	return data, nil
}

// objectFile is the kind of output.
const objectFile = 1

func (m *Module) emitByCAPI(machine uintptr) ([]byte, error) {
	var (
		l       = m.library
		message *byte
		buffer  uintptr
	)
	if l.TargetMachineEmitToMemoryBuffer(machine, m.handle, objectFile, &message, &buffer) != 0 {
		return nil, errors.New(l.take(message))
	}
	return l.takeBuffer(buffer), nil
}

// warnOfEveryFrame is the one way in which the C API can learn the sizes of frames.
func (m *Module) warnOfEveryFrame() {
	for _, f := range m.Functions() {
		f.Set("warn-stack-size", "0")
	}
}
