package equiv

import (
	"fmt"
	"slices"

	"github.com/attune/attune/evaluators/llvm/internal/ir"
)

// A winner is the side that is compared with the reference: IR, or machine code.
type winner interface {
	bytes
	reset(tested string)
	begin(function string, arguments [][]value)
	// advance runs up to the next event. It is told the reference's, without which machine code shows no arguments.
	advance(expected *event) *event
	resume(e *event)
	// throw has the last call throw. It returns an event if the exception leaves the function under test.
	throw(typeName string) *event
	// place names the instruction that ran last.
	place() string
	outside() *library

	// addressOf translates an address that is not private to the reference.
	addressOf(address uint64) uint64
	// takeDirty returns the pages of visible memory that it is known to have written since the last call.
	takeDirty() []uint64
	// hasWritten reports whether it may have written an object since the last call, and returns pages that it may have.
	hasWritten(address uint64) (mayHave bool, pages []*page)
	isConstant(address uint64) bool
	renewVisible()
	overwrite(address, size, origin uint64)
}

func (m *interpreter) outside() *library { return &m.library }

func (m *interpreter) addressOf(address uint64) uint64 { return address }

func (m *memory) isConstant(address uint64) bool {
	o := m.objectAt(address)
	return o != nil && o.isConstant()
}

func (m *memory) takeDirty() (pages []uint64) {
	for _, p := range m.dirty {
		p.isDirty = false
		pages = append(pages, p.address)
	}
	m.dirty = m.dirty[:0]
	return pages
}

func (m *memory) hasWritten(address uint64) (mayHave bool, pages []*page) {
	o := m.objectAt(address)
	if o == nil || o.isShared() {
		return true, nil
	}
	mayHave = o.isDirty
	o.isDirty = false
	return mayHave, o.pages
}

// A comparer holds the winner's events and memory to the reference's.
//
// Each side has its own addresses for its private objects, and may not even have the same objects. One matters only
// when a pointer to it gets out. The comparer then binds it to wherever the winner's pointer leads.
type comparer struct {
	reference *interpreter
	winner    winner
	world     *world
	bindings  []binding
	// sameConstants holds the reference's constants and the winner's addresses that have been found alike.
	sameConstants map[[2]uint64]bool
	// isTemporary says that new bindings are for one call.
	isTemporary bool
}

// A binding says where the winner has an object of the reference, during one of its lives.
type binding struct {
	object      *object
	life        int
	address     uint64
	isTemporary bool
	// isCompared says that the content has been, so that only changes still matter.
	isCompared bool
}

func (b binding) hasEnded() bool { return b.object.isDead || b.object.lives != b.life }

// compare returns how the winner's event differs from the reference's, or "".
func (c *comparer) compare(want, got *event) string {
	c.bindings = slices.DeleteFunc(c.bindings, func(b binding) bool { return b.isTemporary || b.hasEnded() })
	isAlike := want.kind == got.kind && want.name == got.name && want.text == got.text && len(want.arguments) == len(got.arguments)
	for i := 0; isAlike && i < len(want.arguments); i++ {
		isAlike = c.isSameArgument(want, got, i)
	}
	switch {
	case !isAlike && want.String() == got.String():
		return fmt.Sprintf("it %v with another pointer, or passes an argument in another way", got)
	case !isAlike:
		return fmt.Sprintf("it %v, where the source %v", got, want)
	case want.fences&^got.fences != 0:
		return fmt.Sprintf("the fences differ before it %v", got)
	}
	what := c.compareArguments(want, got)
	if what == "" && c.showsMemory(want) {
		what = c.compareMemory()
	}
	if what != "" {
		return fmt.Sprintf("when it %v, %s", got, what)
	}
	return ""
}

// showsMemory is false within a function whose pointers are restrict, since passes may move stores across its calls.
func (c *comparer) showsMemory(e *event) bool {
	isWriteOnly := func(p ir.Parameter) bool { return p.Flags&(ir.WriteOnly|ir.ReadOnly) == ir.WriteOnly }
	if e.kind == callEvent && slices.ContainsFunc(e.signature.Parameters, isWriteOnly) {
		return false
	}
	return e.showsMemory() && c.reference.restricted == 0 && (e.kind != throwEvent || !c.reference.hasAssumed)
}

// parameterOf returns no attributes for an argument that has none.
func parameterOf(e *event, i int) ir.Parameter {
	if e.signature == nil || i >= len(e.signature.Parameters) {
		return ir.Parameter{}
	}
	p := e.signature.Parameters[i]
	if e.signature.Forbidden&ir.ReadArguments != 0 || p.Flags.Has(ir.StructRet) {
		p.Flags |= ir.WriteOnly
	}
	if e.signature.Forbidden&ir.WriteArguments != 0 {
		p.Flags |= ir.ReadOnly
	}
	return p
}

func (c *comparer) isSameArgument(want, got *event, i int) bool {
	flags := parameterOf(want, i).Flags
	if len(want.arguments[i]) != len(got.arguments[i]) || (flags^parameterOf(got, i).Flags)&ir.ABI != 0 {
		return false
	}
	c.isTemporary = flags.Has(ir.NoCapture|ir.StructRet) || want.kind == outputEvent
	defer func() { c.isTemporary = false }()
	for k, v := range want.arguments[i] {
		if !flags.Has(ir.ByVal) && !c.isSame(v, got.arguments[i][k]) {
			return false
		}
	}
	return true
}

// isSame reports whether the winner's value is the reference's, or else points to what stands for the same.
func (c *comparer) isSame(want, got value) bool {
	if got.refines(want) {
		return true
	}
	if want.undefined != 0 || got.undefined != 0 || !isManaged(want.bits) {
		return false
	}
	if !isPrivate(want.bits) {
		return got.bits == c.winner.addressOf(want.bits)
	}
	o := c.reference.objectAt(want.bits)
	return o != nil && (o.isDead || c.bind(o, got.bits-(want.bits-o.address)))
}

// bind reports whether the winner may have an object at an address.
func (c *comparer) bind(o *object, address uint64) bool {
	if i := c.bindingOf(o); i >= 0 {
		c.bindings[i].isTemporary = c.bindings[i].isTemporary && c.isTemporary
		return c.bindings[i].address == address
	}
	if room, isKnown := c.winner.sizeAt(address); address == 0 || isKnown && room < o.size {
		return false
	}
	if o.isConstant() {
		return c.isSameConstant(o, address)
	}
	c.bindings = append(c.bindings, binding{object: o, life: o.lives, address: address, isTemporary: c.isTemporary})
	return true
}

func (c *comparer) bindingOf(o *object) int {
	return slices.IndexFunc(c.bindings, func(b binding) bool { return b.object == o })
}

func (c *comparer) isSameConstant(o *object, address uint64) bool {
	pair := [2]uint64{o.address, address}
	if c.sameConstants[pair] {
		return true
	}
	// A constant may point to itself. Variables that it points to stay unknown to the code outside, as in later runs.
	c.sameConstants[pair] = true
	known := len(c.bindings)
	isSame := c.compareBytes(o.address, address, o.size) == ""
	c.bindings = c.bindings[:known]
	c.sameConstants[pair] = isSame && isManaged(address) && c.winner.isConstant(address)
	return isSame
}

// compareArguments compares what the pointers among them lead to, where the callee may read that.
func (c *comparer) compareArguments(want, got *event) string {
	for i, lanes := range want.arguments {
		p := parameterOf(want, i)
		what := ""
		switch {
		case want.kind != callEvent || len(lanes) != 1 || lanes[0].undefined != 0:
		case p.Flags.Has(ir.ByVal):
			what = c.compareBytes(lanes[0].bits, got.arguments[i][0].bits, p.Pointee.Size)
		default:
			k := c.bindingOf(c.reference.objectAt(lanes[0].bits))
			if k >= 0 && p.Flags.Has(ir.WriteOnly) {
				c.bindings[k].isCompared = true
				c.reference.hasWritten(c.bindings[k].object.address)
				c.winner.hasWritten(c.bindings[k].address)
			} else if k >= 0 {
				c.isTemporary = c.bindings[k].isTemporary
				what = c.compareObject(k)
				c.isTemporary = false
			}
		}
		if what != "" {
			return fmt.Sprintf("in what argument %d points to, %s", i+1, what)
		}
	}
	return ""
}

// compareMemory compares all that code outside can reach, and that has been written.
func (c *comparer) compareMemory() string {
	for _, start := range slices.Concat(c.reference.takeDirty(), c.winner.takeDirty()) {
		size, name := uint64(pageSize), fmt.Sprintf("the memory at %#x", start)
		if o := c.reference.objectAt(start); o != nil {
			size = min(size, o.address+o.size-start)
			name = fmt.Sprintf("%s, from its byte %d on", o.static.global.Name, start-o.address)
		}
		if c.reference.isFreed(start) {
			continue
		}
		if what := c.compareBytes(start, c.winner.addressOf(start), size); what != "" {
			return fmt.Sprintf("in %s, %s", name, what)
		}
	}
	// The list grows as pointers to further objects are found.
	for i := 0; i < len(c.bindings); i++ {
		if c.bindings[i].isTemporary && c.bindings[i].isCompared {
			continue
		}
		if what := c.compareObject(i); what != "" {
			return "in a variable or a block that has got out, " + what
		}
	}
	return ""
}

// compareObject takes the index of a binding.
func (c *comparer) compareObject(i int) string {
	b := c.bindings[i]
	o := b.object
	c.bindings[i].isCompared = true
	referenceHas, pages := c.reference.hasWritten(o.address)
	winnerHas, winnerPages := c.winner.hasWritten(b.address)
	if b.isCompared && !referenceHas && !winnerHas {
		return ""
	}
	var offsets []uint64
	for _, p := range pages {
		offsets = append(offsets, p.address-o.address)
	}
	for _, p := range winnerPages {
		offsets = append(offsets, max(p.address, b.address)-b.address)
	}
	slices.Sort(offsets)
	for _, offset := range slices.Compact(offsets) {
		if offset >= o.size {
			break
		}
		if what := c.compareBytes(o.address+offset, b.address+offset, min(pageSize, o.size-offset)); what != "" {
			return fmt.Sprintf("from its byte %d on, %s", offset, what)
		}
	}
	return ""
}

// compareBytes compares some at the reference's address with those at the winner's.
func (c *comparer) compareBytes(want, got, size uint64) string {
	c.reference.steps += int(size / 16)
	for i := uint64(0); i < size; i++ {
		a := c.reference.get(want + i)
		if a.undefined == 0xff {
			continue
		}
		b := c.winner.get(got + i)
		if a.origin != 0 && a.origin == b.origin || c.world.isSealed && c.world.isUnread(a) {
			continue
		}
		a, b = c.world.settle(a), c.world.settle(b)
		if (a.value^b.value|b.undefined)&^a.undefined == 0 {
			continue
		}
		if length := c.pointerAt(want+i, got+i); length > 0 {
			i += length - 1
			continue
		}
		return fmt.Sprintf("byte %d is %v, where the source has %d", i, value{bits: uint64(b.value), undefined: uint64(b.undefined)}, a.value)
	}
	return ""
}

// pointerAt takes a byte that differs. If that is part of a pointer which both sides have alike, it returns
// how many bytes of the pointer are left.
func (c *comparer) pointerAt(want, got uint64) (length uint64) {
	size := uint64(c.world.layout.PointerBits / 8)
	for k := range size {
		back := (want + k) % size // An aligned pointer is tried first.
		a := c.wordAt(c.reference, want-back)
		if a.undefined == 0 && isManaged(a.bits) && c.isSame(a, c.wordAt(c.winner, got-back)) {
			return size - back
		}
	}
	return 0
}

func (c *comparer) wordAt(memory bytes, address uint64) (v value) {
	size := uint64(c.world.layout.PointerBits / 8)
	for i := range size {
		b := memory.get(address + i)
		if c.world.isUnread(b) {
			return poison(1)
		}
		b = c.world.settle(b)
		v.bits |= uint64(b.value) << shiftOf(i, size, c.world.layout)
		v.undefined |= uint64(b.undefined)
	}
	return v
}

// changeMemory does to both sides what the code outside may do at an event. It always writes the objects that it
// is passed, since those are often for its results.
func (c *comparer) changeMemory(e *event) {
	key := c.reference.keyOfEvent()
	changesAll := c.showsMemory(e) && c.world.choose(hash(key, hashOfText("memory")), 2).bits != 0
	if changesAll {
		c.world.epoch++
		c.reference.renewVisible()
		c.winner.renewVisible()
	}
	var passed, readOnly []*object
	for i, lanes := range e.arguments {
		switch {
		case e.kind != callEvent || len(lanes) != 1:
		case parameterOf(e, i).Flags.Has(ir.ReadOnly | ir.ByVal):
			readOnly = append(readOnly, c.reference.objectAt(lanes[0].bits))
		default:
			passed = append(passed, c.reference.objectAt(lanes[0].bits))
		}
	}
	for _, b := range c.bindings {
		isWritable := changesAll && !b.isTemporary && !slices.Contains(readOnly, b.object)
		if !b.hasEnded() && (isWritable || slices.Contains(passed, b.object)) {
			origin := originOfKey(hash(key, b.object.address))
			c.reference.overwrite(b.object.address, b.object.size, origin)
			c.winner.overwrite(b.address, b.object.size, origin)
		}
	}
}
