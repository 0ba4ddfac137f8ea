package equiv

import (
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/llvm/internal/ir"
)

// An interpreter executes one side's IR, from one event to the next.
type interpreter struct {
	calculator
	library
	*memory

	// tested is the function that is run alone, or nil.
	tested *ir.Function
	// hidesAccesses has volatile and atomic accesses be plain ones, as they are to a processor.
	hidesAccesses bool

	frames []frame
	// stack has the registers of all frames, and locals their variables.
	stack  []value
	locals []*object
	// pending holds the constructors that are still to run.
	pending []*ir.Function
	// current is the last instruction, and so the one that an event or a halt is laid to.
	current *ir.Instruction
	// thrown gives the type of each exception by its address.
	thrown map[uint64]string
	fences fences
	// restricted counts the frames whose functions assume that pointers do not alias.
	restricted int
	// hasAssumed says that there has been such a frame.
	hasAssumed bool
	scratch    []value
}

// A frame is one call of a function.
type frame struct {
	*function
	block *ir.Block
	next  int
	// base is its first register in the stack, and firstLocal its first variable.
	base, firstLocal int
	// forbidden is what it and its call have promised not to do to the objects before firstObject.
	forbidden   ir.Forbidden
	firstObject int
}

// The winner gets more frames, since the reference may have made a loop of a call.
const (
	referenceDepth = 48
	winnerDepth    = 4000
)

func newInterpreter(p *program, w *world) *interpreter {
	m := &interpreter{memory: newMemory(p, w), thrown: map[uint64]string{}}
	m.calculator = calculator{program: p, memory: m.memory, tracer: &tracer{}}
	m.library = library{
		world: w, bytes: m.memory, isStrict: p.isReference, variant: p.variant, tracer: m.calculator.tracer,
		opaque: map[string]int{}, foldable: map[string]bool{},
	}
	return m
}

// reset makes it ready for a run, in which a function is tested alone or, for "", the whole module is.
func (m *interpreter) reset(tested string) {
	p := m.calculator.program
	m.memory.reset()
	m.library.reset()
	m.calculator.tracer.reset()
	clear(m.thrown)
	m.frames, m.stack, m.locals = m.frames[:0], m.stack[:0], m.locals[:0]
	m.fences, m.hasAssumed, m.restricted = 0, false, 0
	m.tested, m.pending, m.current = nil, nil, nil
	if p.isWhole {
		m.pending = constructors(p.module)
	} else {
		m.tested = p.module.Lookup(tested).Function
	}
}

func (m *interpreter) top() *frame { return &m.frames[len(m.frames)-1] }

// begin calls a function from outside. Any constructors run first.
func (m *interpreter) begin(name string, arguments [][]value) {
	m.push(m.calculator.program.module.Lookup(name).Function, arguments)
	for _, constructor := range slices.Backward(m.pending) {
		if len(constructor.Parameters) > 0 {
			giveUp("a constructor takes arguments", value{})
		}
		m.push(constructor, nil)
	}
	m.pending = nil
}

func (m *interpreter) push(callee *ir.Function, arguments [][]value) {
	p := m.calculator.program
	if len(m.frames) >= winnerDepth || p.isReference && len(m.frames) >= referenceDepth {
		panic(&halt{kind: tooLong})
	}
	f := frame{function: p.function(callee), base: len(m.stack), firstLocal: len(m.locals), firstObject: len(m.slots)}
	f.forbidden = callee.Forbidden
	if !f.reached[0] {
		p.entered[f.function] = true
	}
	m.stack = slices.Grow(m.stack, f.Registers)[:f.base+f.Registers]
	register := f.base
	for i := range callee.Parameters {
		parameter := &callee.Parameters[i]
		lanes := m.stack[register:][:len(arguments[i])]
		copy(lanes, arguments[i])
		m.enforce(lanes, parameter.Type, &parameter.Attributes)
		if parameter.Flags.Has(ir.ByVal) {
			lanes[0] = m.copyOf(lanes[0], parameter.Pointee.Size)
		}
		register += max(1, len(lanes))
	}
	if f.AssumesNoAliasing {
		m.restricted++
		m.hasAssumed = true
	}
	m.frames = append(m.frames, f)
	m.registers = m.stack[f.base:]
	m.calculator.tracer.function = f.function
	m.enter(f.Blocks[0])
}

func (m *interpreter) newLocal(size uint64) value {
	o := m.newObject(size)
	m.locals = append(m.locals, o)
	return value{bits: o.address}
}

func (m *interpreter) copyOf(pointer value, size uint64) value {
	local := m.newLocal(size)
	m.move(local, pointer, value{bits: size})
	return local
}

// pop ends the top frame, and returns the call that made it. That is nil for one from outside.
func (m *interpreter) pop() *ir.Instruction {
	f := m.top()
	for _, o := range m.locals[f.firstLocal:] {
		o.isDead = true
	}
	if f.AssumesNoAliasing {
		m.restricted--
	}
	m.locals = m.locals[:f.firstLocal]
	m.stack = m.stack[:f.base]
	m.frames = m.frames[:len(m.frames)-1]
	if len(m.frames) == 0 {
		return nil
	}
	caller := m.top()
	m.registers = m.stack[caller.base:]
	m.calculator.tracer.function = caller.function
	if caller.next == 0 {
		return nil // It is still to begin, after a constructor.
	}
	return caller.block.Code[caller.next-1]
}

func (m *interpreter) out(in *ir.Instruction) []value {
	return m.registers[in.Result:][:len(in.Type.Lanes())]
}

// advance runs up to the next event. IR needs no hint of what that should be.
func (m *interpreter) advance(*event) *event {
	for {
		m.spend(1)
		f := m.top()
		in := f.block.Code[f.next]
		f.next++
		m.current = in
		if in.Op < ir.Phi {
			m.compute(in, m.out(in))
		} else if e := m.execute(in); e != nil {
			e.fences = m.fences
			m.fences = 0
			return e
		}
	}
}

// execute does an instruction that has an effect, and returns its event if it has one.
func (m *interpreter) execute(in *ir.Instruction) *event {
	switch in.Op {
	case ir.Alloca:
		m.out(in)[0] = m.newLocal(m.sizeOfAlloca(in))
	case ir.Load:
		return m.load(in)
	case ir.Store:
		return m.store(in)
	case ir.AtomicRMW, ir.CmpXchg:
		return m.update(in)
	case ir.Fence:
		if !m.hidesAccesses {
			m.fences |= fencesOf(in)
		}
	case ir.LandingPad: // Its result was set when the exception came.
	case ir.Call, ir.Invoke:
		return m.call(in)
	case ir.Ret:
		return m.leave(in)
	case ir.Resume:
		return m.unwind(m.lanes(in.Operands[0])[0].bits, m.pop())
	case ir.Unreachable:
		undefined("it reaches code that is marked unreachable", m.calculator.tracer.lastCondition)
	default:
		if m.stops(in) {
			return &event{kind: stopEvent}
		}
		m.enter(m.target(in))
	}
	return nil
}

// stops reports whether a branch of the reference is the loop "for (;;);", which no pass may drop.
func (m *interpreter) stops(in *ir.Instruction) bool {
	f := m.top()
	if in.Operands != nil || in.Blocks[0] != f.block || len(f.block.Code) > 1 || !m.isStrict || m.hidesAccesses {
		return false
	}
	mustEnd := func(f frame) bool { return f.source.Flags.Has(ir.MustProgress | ir.WillReturn) }
	return !strings.Contains(in.Text, "!llvm.loop") && !slices.ContainsFunc(m.frames, mustEnd)
}

func (m *interpreter) sizeOfAlloca(in *ir.Instruction) uint64 {
	if in.Operands == nil {
		return in.Content.Size
	}
	count := m.scalar(in.Operands[0])
	if needDefined(count, "an array's length is undefined") > maxObject/max(1, in.Content.Size) {
		giveUp("it needs too much memory", count)
	}
	return count.bits * in.Content.Size
}

// target returns the block that a branch goes to.
func (m *interpreter) target(in *ir.Instruction) *ir.Block {
	if in.Operands == nil {
		return in.Blocks[0]
	}
	lanes := m.lanes(in.Operands[0])
	for _, v := range lanes {
		needDefined(v, "it branches on an undefined value")
	}
	condition := lanes[0]
	switch in.Op {
	case ir.Br:
		m.calculator.tracer.branch(in, condition)
		return in.Blocks[1-condition.bits]
	case ir.Switch:
		m.calculator.tracer.choose(in, condition)
		isSame := func(a, b value) bool { return a.bits == b.bits }
		isCase := func(o ir.Operand) bool { return slices.EqualFunc(m.lanes(o), lanes, isSame) }
		return in.Blocks[1+slices.IndexFunc(in.Operands[1:], isCase)]
	}
	if s := m.calculator.program.staticAt(condition.bits); s != nil && s.global == m.top().source.Global {
		if i := slices.IndexFunc(in.Blocks, func(b *ir.Block) bool { return b.Name == s.label }); i >= 0 {
			return in.Blocks[i]
		}
	}
	undefined("it jumps to what is no label", condition)
	return nil
}

// enter goes to a block. Its phis all read their values before any is set.
func (m *interpreter) enter(block *ir.Block) {
	f := m.top()
	m.scratch = m.scratch[:0]
	for _, phi := range block.Phis {
		m.scratch = append(m.scratch, m.lanes(phi.Operands[slices.Index(phi.Blocks, f.block)])...)
	}
	values := m.scratch
	for _, phi := range block.Phis {
		values = values[copy(m.out(phi), values):]
	}
	f.block = block
	f.next = 0
	m.calculator.tracer.enter(block)
}

func (m *interpreter) leave(in *ir.Instruction) *event {
	callee := m.top().source
	if callee.Flags.Has(ir.NoReturn) {
		undefined("a function that is marked noreturn returns", m.calculator.tracer.lastCondition)
	}
	var result []value
	if in.Operands != nil {
		result = slices.Clone(m.lanes(in.Operands[0]))
		m.enforce(result, callee.Result.Type, &callee.Result.Attributes)
		m.checkReturned(result)
	}
	call := m.pop()
	switch {
	case call != nil:
		m.finishCall(call, result)
	case len(m.frames) == 0:
		signature := &ir.Signature{Parameters: []ir.Parameter{callee.Result}}
		return &event{kind: returnEvent, arguments: [][]value{result}, signature: signature}
	}
	return nil
}

// place names the instruction that ran last.
func (m *interpreter) place() string {
	if m.current == nil {
		return ""
	}
	return m.current.Text
}
