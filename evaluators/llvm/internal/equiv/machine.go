package equiv

import (
	"errors"
	"strings"

	"github.com/attune/attune/evaluators/internal/processor"
	"github.com/attune/attune/evaluators/llvm/internal/ir"
)

// A machine is a winner that runs as machine code. Its memory holds only the bytes that the world knows already.
type machine struct {
	library
	*machineCode
	reference *program

	// next is where the code goes on.
	next uint64
	// tested is the function, and last the call at which it has stopped.
	tested *ir.Function
	last   *call
	// blocks gives the size of each on the heap, whose free part begins at heap.
	blocks map[uint64]uint64
	heap   uint64
}

// The heap has the third quarter of the winner's addresses, and the stack the last.
const (
	heapStart = winnerStart + privateSize/2
	heapEnd   = heapStart + privateSize/4
	stackTop  = managedEnd - 2*slotSize
)

func newMachine(o *machineCode, reference *program, w *world) *machine {
	m := &machine{machineCode: o, reference: reference, blocks: map[uint64]uint64{}}
	m.library = library{world: w, bytes: m, opaque: map[string]int{}, foldable: map[string]bool{}}
	return m
}

func (m *machine) outside() *library { return &m.library }

func (m *machine) place() string { return "" }

func (m *machine) reset(tested string) {
	m.library.reset()
	clear(m.blocks)
	m.heap = heapStart
	m.tested = m.module.Lookup(tested).Function
}

func (m *machine) begin(function string, arguments [][]value) {
	for origin, known := range m.world.knownBytes {
		if origin < addressEnd {
			m.put(m.addressOf(origin), cell{value: known}) // It is of another object's constant.
		}
	}
	m.renewVisible()
	m.passArguments(&m.tested.Signature, arguments)
	m.next = m.Symbols[function].Address
}

// instructionsPerStep is a generous guess.
const instructionsPerStep = 10

func (m *machine) advance(expected *event) *event {
	if isIntrinsic(expected.name) || strings.HasPrefix(expected.name, "asm ") {
		giveUp("machine code does not show that event", value{})
	}
	if expected.name == throughPointer && !m.world.isFresh(expected.arguments[len(expected.arguments)-1][0].bits) {
		giveUp("it calls an address that a processor may refuse", value{})
	}
	for {
		m.spend(1)
		at, err := m.Run(m.next, instructionsPerStep*m.maxSteps)
		if fault, isFault := errors.AsType[processor.Fault](err); isFault {
			undefined(string(fault), value{})
		} else if err != nil {
			giveUp("its machine code cannot be run", value{})
		}
		if at == m.Exit {
			signature := &ir.Signature{Parameters: []ir.Parameter{m.tested.Result}}
			return &event{kind: returnEvent, arguments: [][]value{m.takeResult(&m.tested.Signature)}, signature: signature}
		}
		if e := m.answerCall(at, expected); e != nil {
			return e
		}
		m.giveResult(m.last.signature, m.last.result)
	}
}

// answerCall does what the function at an address would, and returns its event if it has one.
func (m *machine) answerCall(at uint64, expected *event) *event {
	name := m.names[at]
	if name == "" {
		name = throughPointer
	}
	if m.IsARM && m.runHelper(name) {
		m.last = &call{signature: &nothingReturned}
		return nil
	}
	if name != throughPointer {
		m.last = m.takeCall(name, m.signatureOf(name))
		if e := m.call(m.last); e == nil || e.kind != callEvent || name != expected.name {
			return e
		}
	}
	if name != expected.name {
		undefined("it jumps to an address where there is no function", value{})
	}
	// Only the reference's call has the types of variadic arguments.
	m.last = m.takeCall(name, expected.signature)
	if name == throughPointer {
		m.last.arguments = append(m.last.arguments, []value{{bits: at}})
	}
	return &event{kind: callEvent, name: name, arguments: m.last.arguments, signature: expected.signature}
}

var nothingReturned = ir.Signature{Result: ir.Parameter{Type: &ir.Type{}}}

// signatureOf returns that of a function which the code calls. A variadic one gets a word more, which simple formats need.
func (m *machine) signatureOf(name string) *ir.Signature {
	word := ir.Parameter{Type: m.module.Pointer()}
	if g := m.module.Lookup(name); g != nil && g.Function != nil {
		signature := g.Function.Signature
		if signature.IsVariadic && hasModel(name) {
			signature.Parameters = append(signature.Parameters[:signature.Fixed:signature.Fixed], word)
		}
		return &signature
	}
	// The code generator has added the call.
	if name != "memcpy" && name != "memmove" && name != "memset" && name != "memcmp" && name != "bcmp" {
		giveUp("it calls a helper that has no model", value{})
	}
	return &ir.Signature{Result: word, Parameters: []ir.Parameter{word, word, word}}
}

func (m *machine) resume(e *event) { m.giveResult(m.last.signature, m.answer(e)) }

func (m *machine) throw(string) *event {
	giveUp("machine code is not unwound", value{})
	return nil
}

func (m *machine) addressOf(address uint64) uint64 {
	if !isManaged(address) {
		return address
	}
	name, offset := m.reference.shared.functionAt(address), uint64(0)
	if s := m.reference.staticAt(address); s != nil {
		name, offset = s.global.Name, address-s.address
	}
	symbol, has := m.Symbols[name]
	if !has || name == "" {
		giveUp("the object lacks a symbol", value{})
	}
	return symbol.Address + offset
}

func (m *machine) check(pointer value, size uint64, _ bool) *object {
	if pointer.bits == 0 || m.Bytes(pointer.bits, size) == nil {
		undefined("it passes a pointer to memory that is not there", pointer)
	}
	return nil
}

func (m *machine) get(address uint64) cell {
	if b := m.Bytes(address, 1); b != nil {
		return cell{value: b[0]}
	}
	return cell{undefined: 0xff}
}

func (m *machine) put(address uint64, c cell) {
	if b := m.Bytes(address, 1); b != nil {
		b[0] = c.value
	}
}

func (m *machine) allocate(size, origin uint64, isZero bool) uint64 {
	address := m.heap
	m.heap += uint64(slotsFor(size)) * slotSize
	if m.heap > heapEnd {
		giveUp("it needs too much memory", value{})
	}
	m.blocks[address] = size
	if isZero {
		clear(m.Bytes(address, size))
	} else if origin != 0 {
		m.overwrite(address, size, origin)
	}
	return address
}

func (m *machine) release(pointer value) (isOutside bool) { return !isManaged(pointer.bits) }

func (m *machine) sizeAt(address uint64) (size uint64, isKnown bool) {
	size, isKnown = m.blocks[address]
	return size, isKnown
}

func (m *machine) isConstant(address uint64) bool { return m.IsConstant(address) }

// A processor does not tell what it has written, so only the memory that the reference has written is compared.
func (m *machine) takeDirty() []uint64 { return nil }

func (m *machine) hasWritten(uint64) (mayHave bool, pages []*page) { return true, nil }

func (m *machine) renewVisible() {
	first := m.world.originOfVisible(0)
	for origin, known := range m.world.knownBytes {
		if address := origin - first; address < addressEnd && m.isWithinObject(address) {
			m.put(m.addressOf(address), cell{value: known})
		}
	}
}

// isWithinObject is false for the bytes after a variable, where the object has another.
func (m *machine) isWithinObject(address uint64) bool {
	s := m.reference.staticAt(address)
	return !isManaged(address) || s != nil && address-s.address < s.size
}

func (m *machine) overwrite(address, size, origin uint64) {
	for other, known := range m.world.knownBytes {
		if other-origin < size {
			m.put(address+other-origin, cell{value: known})
		}
	}
}
