package processor

// This file passes numbers to machine code and takes them from it, as the System V ABI for x86-64 and ARM's AAPCS do.

// A Slot holds one word of a number.
type Slot struct {
	kind slotKind
	// index is the number of a register, or the offset from the first argument on the stack.
	index uint64
}

type slotKind uint8

const (
	inRegister slotKind = iota
	inFloatRegister
	onStack
)

// An Assigner gives the arguments or the results of a call their slots, in order.
type Assigner struct {
	// PassesFloats says that those go in floating-point registers.
	PassesFloats bool
	// Stack is the bytes of that which have been given.
	Stack uint64

	word uint64
	// registers are those still free, and usedFloats has a bit for each that is not.
	registers  []int
	usedFloats uint
}

// NewAssigner takes the Arguments or the Results of the convention.
func (c Convention) NewAssigner(registers []int, passesFloats bool) *Assigner {
	return &Assigner{PassesFloats: passesFloats, word: c.Word, registers: registers}
}

// Take returns the slots of a number of at most eight bytes.
func (a *Assigner) Take(bytes uint64, isFloat bool) []Slot {
	words := (bytes + a.word - 1) / a.word
	if isFloat && a.PassesFloats {
		return a.takeFloats(words)
	}
	return a.takeWords(words)
}

func (a *Assigner) takeFloats(words uint64) (slots []Slot) {
	wanted := uint(1<<words - 1)
	for first := uint64(0); first < 64/a.word; first += words {
		if a.usedFloats&(wanted<<first) == 0 {
			a.usedFloats |= wanted << first
			for i := range words {
				slots = append(slots, Slot{inFloatRegister, first + i})
			}
			return slots
		}
	}
	a.usedFloats = ^uint(0)
	return a.takeStack(words)
}

// takeWords aligns a pair, in the registers as on the stack.
func (a *Assigner) takeWords(words uint64) (slots []Slot) {
	a.registers = a.registers[len(a.registers)%int(words):]
	if len(a.registers) == 0 {
		return a.takeStack(words)
	}
	for _, number := range a.registers[:words] {
		slots = append(slots, Slot{inRegister, uint64(number)})
	}
	a.registers = a.registers[words:]
	return slots
}

func (a *Assigner) takeStack(words uint64) (slots []Slot) {
	a.Stack += a.Stack % (words * a.word)
	for range words {
		slots = append(slots, Slot{onStack, a.Stack})
		a.Stack += a.word
	}
	return slots
}

// ArgumentsAt returns the address of the first argument on the stack, at a function's first instruction.
func (l *Loaded) ArgumentsAt() uint64 {
	if l.Link < 0 {
		return l.Register(l.Stack) + l.Word
	}
	return l.Register(l.Stack)
}

// HasStack reports whether the code has left its stack where there is memory. If not, the slots there read as 0.
func (l *Loaded) HasStack() bool { return l.Bytes(l.Register(l.Stack), l.Word) != nil }

// WordAt returns the one at an address, or 0 if there is no memory.
func (l *Loaded) WordAt(address uint64) uint64 {
	var word [8]byte
	copy(word[:], l.Bytes(address, l.Word))
	return little.Uint64(word[:])
}

func (l *Loaded) setWord(address, bits uint64) {
	copy(l.Bytes(address, l.Word), little.AppendUint64(nil, bits))
}

// Read returns the number in some slots. Its bits beyond those of its type may be any.
func (l *Loaded) Read(slots []Slot) (bits uint64) {
	for i, s := range slots {
		var word uint64
		switch s.kind {
		case inRegister:
			word = l.Register(int(s.index))
		case inFloatRegister:
			word = l.Float(int(s.index))
		default:
			word = l.WordAt(l.ArgumentsAt() + s.index)
		}
		bits |= word << (32 * i)
	}
	return bits
}

// Write puts a number in some slots.
func (l *Loaded) Write(slots []Slot, bits uint64) {
	for i, s := range slots {
		word := bits >> (32 * i)
		switch s.kind {
		case inRegister:
			l.SetRegister(int(s.index), word)
		case inFloatRegister:
			l.SetFloat(int(s.index), word)
		default:
			l.setWord(l.ArgumentsAt()+s.index, word)
		}
	}
}

// BeginCall sets up one that returns to Exit, and whose first argument on the stack is at an address.
func (l *Loaded) BeginCall(argumentsAt uint64) {
	if l.Link < 0 {
		l.SetRegister(l.Stack, argumentsAt-l.Word)
		l.setWord(argumentsAt-l.Word, l.Exit)
	} else {
		l.SetRegister(l.Stack, argumentsAt)
		l.SetRegister(l.Link, l.Exit)
	}
}

// Return ends the call at whose first instruction the code has stopped, and returns where the code goes on.
func (l *Loaded) Return() uint64 {
	if l.Link >= 0 {
		return l.Register(l.Link)
	}
	stack := l.Register(l.Stack)
	l.SetRegister(l.Stack, stack+l.Word)
	return l.WordAt(stack)
}
