package equiv

import (
	"regexp"
	"strings"

	"github.com/attune/attune/evaluators/llvm/internal/ir"
)

// A library stands for all code outside, as one side sees it. It does what the C library would for the functions
// that LLVM knows and rewrites. Any other call is an event, or else has a result that depends only on its arguments.
type library struct {
	world    *world
	bytes    bytes
	isStrict bool
	variant  int
	// tracer is nil for machine code.
	tracer *tracer

	steps, maxSteps int
	events          uint64
	allocations     uint64
	// opaque counts the calls that were answered in a way which LLVM need not follow, as it may know the real result.
	// A difference means nothing unless both sides have made as many.
	opaque map[string]int
	// foldable remembers the matches of [foldableName].
	foldable map[string]bool
}

// bytes is a side's memory, as a library function uses it.
type bytes interface {
	// check halts unless some bytes may be accessed.
	check(pointer value, size uint64, isWrite bool) *object
	get(address uint64) cell
	put(address uint64, c cell)
	// allocate returns a new block, whose content is the world's from an origin on, or else zero or undefined.
	allocate(size, origin uint64, isZero bool) uint64
	release(pointer value) (isOutside bool)
	sizeAt(address uint64) (size uint64, isKnown bool)
}

// A call is one of a function outside.
type call struct {
	// instruction is nil in machine code.
	instruction *ir.Instruction
	name        string
	signature   *ir.Signature
	arguments   [][]value
	result      []value
}

// word returns an argument that is a scalar.
func (c *call) word(i int) value {
	if i >= len(c.arguments) || len(c.arguments[i]) != 1 {
		giveUp("it calls a function by another type", value{})
	}
	return c.arguments[i][0]
}

func (c *call) returns(v value) { c.result = []value{v} }

func (l *library) reset() {
	l.steps, l.events, l.allocations = 0, 0, 0
	clear(l.opaque)
}

func (l *library) spend(steps int) {
	l.steps += steps
	if l.steps > l.maxSteps {
		panic(&halt{kind: tooLong})
	}
}

func (l *library) keyOfEvent() uint64 { return hash(uint64(asResult), l.events) }

// A model does what a function does. It returns the call's event, or nil.
type model func(l *library, c *call) *event

var models = map[string]model{}

func hasModel(name string) bool { return models[name] != nil || exactFunctionOf(name) != "" }

// exactFunctionOf returns the name under which a function of doubles or of floats is among the exact ones, or "".
func exactFunctionOf(name string) string {
	name = strings.TrimSuffix(name, "f")
	if exactFunctions[name] == nil || strings.HasSuffix(name, "um") {
		return ""
	}
	return name
}

// foldableName matches the functions without a model whose calls LLVM may compute, or turn into others.
var foldableName = regexp.MustCompile(`^(llvm\..*|asm .*|ato(i|l|ll)|strtou?ll?|strn?dup|str(c?spn|pbrk|lcpy|lcat)|memccpy|memrchr|wcslen|` +
	`(a?(sin|cos|tan)h?|atan2|sincos|exp(2|10|m1)?|log(2|10|1p|b)?|pow|cbrt|ldexp|frexp|ilogb|erf|remainder|remquo|fdim|nan|cabs)[fl]?|` +
	`__.*_(chk|finite)|fls(l|ll)?)$`)

func (l *library) isFoldable(name string) bool {
	if _, isKnown := l.foldable[name]; !isKnown {
		l.foldable[name] = foldableName.MatchString(name)
	}
	return l.foldable[name]
}

// call returns nil if the call is no event. It then has its result.
func (l *library) call(c *call) *event {
	if m := models[c.name]; m != nil {
		if computed[c.name] == nil && c.signature.Forbidden == ir.AnyRead|ir.AnyWrite {
			undefined("it accesses memory that its attributes say it does not", value{})
		}
		return m(l, c)
	}
	t := c.signature.Result.Type
	if name := exactFunctionOf(c.name); name != "" && t.Kind == ir.Float {
		c.returns(exactFunction(name, c.signature.Result.Flags, l.isStrict, c.word(0), c.word(len(c.arguments)-1), t.Bits))
		return nil
	}
	return l.callUnknown(c)
}

func (l *library) callUnknown(c *call) *event {
	isEvent := c.signature.Forbidden&(ir.ReadOther|ir.WriteOther) == 0 || c.signature.Flags.Has(ir.NoReturn)
	if l.isFoldable(c.name) && (!isEvent || l.hasConstantArgument(c)) {
		l.opaque[c.name]++
	}
	if strings.HasPrefix(c.name, "str") && l.isFoldable(c.name) {
		l.bytes.check(c.word(0), 1, false) // LLVM knows that it reads there.
	}
	if isEvent {
		return &event{kind: callEvent, name: c.name, arguments: c.arguments, signature: c.signature}
	}
	// Passes may drop, repeat and move such a call, and so it writes nothing here.
	key := hashOfText(c.name)
	for i, lanes := range c.arguments {
		for _, v := range lanes {
			if i < len(c.signature.Parameters) && c.signature.Parameters[i].Type.Kind == ir.Float {
				v = canonical(v, c.signature.Parameters[i].Type.Bits)
			}
			if v.undefined != 0 && l.isStrict {
				giveUp("it passes an undefined value", v)
			}
			if !isManaged(v.bits) {
				key = hash(key, v.bits)
			}
		}
	}
	c.result = l.resultOf(key, c.signature, c.arguments)
	return nil
}

// canonical returns one NaN for all.
func canonical(v value, width int) value {
	if x := toFloat(v.bits, width); x != x && asOperand(v, width).undefined == 0 {
		return value{bits: mask(width)}
	}
	return v
}

func (l *library) hasConstantArgument(c *call) bool {
	return len(c.arguments) > 0 && len(c.arguments[0]) == 1 && isManaged(c.arguments[0][0].bits)
}

// blockSize is that of a new block whose size is not known.
const blockSize = 1 << 12

func (l *library) resultOf(key uint64, signature *ir.Signature, arguments [][]value) []value {
	for i, parameter := range signature.Parameters {
		if parameter.Flags.Has(ir.Returned) {
			return arguments[i]
		}
	}
	result := l.world.values(key, asResult, l.events, &signature.Result)
	if signature.Result.Flags.Has(ir.NoAlias) && result[0].bits != 0 {
		result[0].bits = l.bytes.allocate(blockSize, originOfKey(key), false)
	}
	return result
}

// answer returns the result of an event, and counts that.
func (l *library) answer(e *event) (result []value) {
	result = e.result
	if result == nil && e.signature != nil {
		result = l.resultOf(l.keyOfEvent(), e.signature, e.arguments)
	}
	l.events++
	return result
}
