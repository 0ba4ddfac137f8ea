package equiv

import (
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/llvm/internal/ir"
)

// A program is one side's module with its addresses. It lasts for all runs.
type program struct {
	module *ir.Module
	*setup
	// isReference makes it strict: all that the language leaves open is undefined, and so is not compared.
	isReference bool
	// variant is 0, or tells apart the ways in which the reference is run against itself.
	variant int
	private region

	statics map[*ir.Global]*static
	// slots has the private statics, which take the first ones.
	slots     []*static
	labels    map[string]*static
	constants [][]value
	functions map[*ir.Function]*function
	// entered has the functions that have run since the last call of forgetRuns.
	entered map[*function]bool
}

// A setup is what the two sides of a check have in common.
type setup struct {
	shared sharedSpace
	// isWhole says that the modules are run from their entry points. Otherwise a function is run alone.
	isWhole bool
	// hasConstructors says that variables start with their own values, since a pass may have run a constructor.
	hasConstructors bool
	// hasOwnLibrary says that the whole module is run, and defines a function such as puts.
	hasOwnLibrary bool
	// starts is the result of [findStarts].
	starts map[string]string
}

// A static is a variable of the module, or the address of a block.
type static struct {
	global        *ir.Global
	address, size uint64
	isShared      bool
	isConstant    bool
	// label is the name of the block, whose function is the global.
	label string
	// image is nil until it is needed, and stays so if it is all zeros.
	image []imageByte
}

type imageByte struct{ value, undefined uint8 }

func newProgram(module *ir.Module, s *setup, isReference bool, variant int) *program {
	p := &program{
		module: module, setup: s, isReference: isReference, variant: variant,
		statics: map[*ir.Global]*static{}, labels: map[string]*static{}, functions: map[*ir.Function]*function{},
		entered: map[*function]bool{},
	}
	// The private region's first half is for statics. Its second is for the objects of a run.
	p.private = region{start: winnerStart, size: privateSize / 2, goesDown: variant%2 == 1}
	if isReference {
		p.private.start = referenceStart
	}
	p.slots = make([]*static, variant*variant*7)
	return p
}

// importSize is the least room for a variable of another object, whose declaration may give no size.
const importSize = 1 << 14

func (p *program) staticOf(g *ir.Global) *static {
	if s := p.statics[g]; s != nil {
		return s
	}
	s := &static{global: g, size: g.Type.Size, isConstant: g.IsConstant}
	if s.size > maxObject {
		giveUp("a variable is too large", value{})
	}
	if g.Value == nil {
		s.size = max(s.size, importSize)
	}
	// Passes on the whole module split, shrink and drop its own variables, and all merge its constants.
	s.isShared = !g.IsLocal() || !p.isWhole && !g.IsConstant
	if s.isShared {
		s.address = p.shared.variable(g.Name, max(s.size, importSize))
	} else {
		p.place(s)
	}
	p.statics[g] = s
	return s
}

func (p *program) place(s *static) {
	s.address = p.private.addressOf(len(p.slots), slotsFor(s.size))
	p.slots = append(p.slots, slices.Repeat([]*static{s}, slotsFor(s.size))...)
}

// staticAt returns the one whose slots hold an address, or nil.
func (p *program) staticAt(address uint64) *static {
	if slot := p.private.slotAt(address); slot >= 0 && slot < len(p.slots) {
		return p.slots[slot]
	}
	if slot := sharedRegion.slotAt(address); slot >= 0 && slot < len(p.shared.variables) {
		if g := p.module.Lookup(p.shared.variables[slot]); g != nil && p.staticOf(g).isShared {
			return p.staticOf(g)
		}
	}
	return nil
}

func (p *program) addressOf(g *ir.Global) uint64 {
	switch {
	case g.IsAlias:
		return p.constant(g.Value)[0].bits
	case g.Function != nil:
		return p.shared.function(g.Name)
	case p.starts[g.Name] != "":
		return p.shared.variable(p.starts[g.Name], importSize) + extent
	}
	return p.staticOf(g).address
}

func (p *program) addressOfLabel(g *ir.Global, label string) uint64 {
	name := g.Name + label
	if p.labels[name] == nil {
		p.labels[name] = &static{global: g, label: label, isConstant: true}
		p.place(p.labels[name])
	}
	return p.labels[name].address
}

// constant returns the lanes of one.
func (p *program) constant(c *ir.Constant) []value {
	if c.ID < len(p.constants) && p.constants[c.ID] != nil {
		return p.constants[c.ID]
	}
	lanes := p.evaluate(c)
	if c.ID >= len(p.constants) {
		p.constants = append(p.constants, make([][]value, c.ID+1)...)
	}
	p.constants[c.ID] = lanes
	return lanes
}

func (p *program) evaluate(c *ir.Constant) []value {
	lanes := make([]value, len(c.Type.Lanes()))
	switch c.Form {
	case ir.Undef, ir.Poison:
		for i, lane := range c.Type.Lanes() {
			lanes[i] = poison(int(lane.Bits))
			lanes[i].isPoison = c.Form == ir.Poison
			if c.Form == ir.Undef && !p.isReference {
				lanes[i] = value{bits: garbage * 0x0101010101010101 & mask(int(lane.Bits))}
			}
		}
	case ir.Number:
		for i, word := range c.Words {
			lanes[i].bits = word
		}
	case ir.Text:
		for i := range lanes {
			lanes[i].bits = uint64(c.Text[i])
		}
	case ir.Aggregate:
		lanes = lanes[:0]
		for _, element := range c.Elements {
			lanes = append(lanes, p.constant(element)...)
		}
	case ir.Splat:
		lanes = slices.Repeat(p.constant(c.Elements[0]), int(c.Type.Length))
	case ir.Address:
		lanes[0].bits = p.addressOf(c.Global)
	case ir.Label:
		lanes[0].bits = p.addressOfLabel(c.Global, c.Text)
	case ir.Expression:
		(&calculator{program: p}).compute(c.Expression, lanes)
	}
	return lanes
}

// garbage is what the winner finds in memory that nothing has set. LLVM may take that for any value, and compute with it.
const garbage = 0xa5

// hasOwnContent reports whether a static starts with what the module gives it, and not with the world's.
func (p *program) hasOwnContent(s *static, epoch uint64) bool {
	return s.global.Value != nil && (s.isConstant || !s.isShared || p.hasConstructors && epoch == 0)
}

func (p *program) imageOf(s *static) []imageByte {
	if s.image == nil && s.global.Value.Form != ir.Zero {
		image := make([]imageByte, s.size)
		p.writeImage(image, s.global.Value)
		s.image = image
	}
	return s.image
}

func (p *program) writeImage(image []imageByte, c *ir.Constant) {
	switch {
	case c.Form == ir.Zero:
	case c.Form == ir.Undef:
		// It is padding, and zero in the object.
		for i := range image[:c.Type.Size] {
			image[i].undefined = uint8(0xff * truth(p.isReference))
		}
	case c.Form == ir.Text:
		for i := range len(c.Text) {
			image[i].value = c.Text[i]
		}
	case c.Form == ir.Aggregate && c.Type.Kind == ir.Struct:
		for i, field := range c.Elements {
			p.writeImage(image[c.Type.Offsets[i]:], field)
		}
	case c.Form == ir.Aggregate:
		for i, element := range c.Elements {
			p.writeImage(image[uint64(i)*element.Type.Size:], element)
		}
	default:
		for i, v := range p.evaluate(c) {
			lane := c.Type.Lanes()[i]
			for offset := range lane.Bytes() {
				shift := shiftOf(offset, lane.Bytes(), p.module.Layout)
				image[lane.Offset+offset] = imageByte{uint8(v.bits >> shift), uint8(v.undefined >> shift)}
			}
		}
	}
}

// constructors returns the functions that run before any other, in order.
func constructors(module *ir.Module) (functions []*ir.Function) {
	list := module.Lookup("llvm.global_ctors")
	if list == nil || list.Value == nil {
		return nil
	}
	entries := slices.DeleteFunc(slices.Clone(list.Value.Elements), func(entry *ir.Constant) bool {
		return len(entry.Elements) < 2 || entry.Elements[1].Form != ir.Address
	})
	slices.SortStableFunc(entries, func(a, b *ir.Constant) int { return slices.Compare(a.Elements[0].Words, b.Elements[0].Words) })
	for _, entry := range entries {
		if f := entry.Elements[1].Global.Function; f != nil && f.IsDefined() {
			functions = append(functions, f)
		}
	}
	return functions
}

func isIntrinsic(name string) bool { return strings.HasPrefix(name, "llvm.") }
