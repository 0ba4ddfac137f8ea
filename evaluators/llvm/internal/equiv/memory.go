package equiv

import "github.com/attune/attune/evaluators/llvm/internal/ir"

// A cell is one byte of memory.
type cell struct {
	// origin is 0, or says which byte of the world it is, if nothing has looked at that yet.
	origin uint64
	source int32
	// tag is the type by which it has been written.
	tag              ir.Tag
	value, undefined uint8
}

// isPoison tells that from a byte that is only undefined, whose value is 0.
func (c cell) isPoison() bool { return c.undefined == 0xff && c.value != 0 }

const pageSize = 32

// A page is made when one of its bytes is first touched.
type page struct {
	address uint64
	// object is nil in outside memory.
	object *object
	// isDirty says that it has been written since it was last compared.
	isDirty bool
	cells   [pageSize]cell
	reads   [pageSize]reading
}

// A reading is the type by which a byte has been read, unless it has been by several that C keeps apart.
type reading struct {
	tag     ir.Tag
	isMixed bool
}

// An object is a variable, or a block of the heap.
type object struct {
	address, size uint64
	// static is nil unless it is one.
	static *static
	// origin, if set, is that of its first byte. Otherwise it starts as its static does, as zeros, or as undefined.
	origin         uint64
	isZero         bool
	isHeap, isDead bool
	isDirty        bool
	// number is greater than that of any older object, and lives counts the lifetimes that have ended.
	number, lives int
	pages         []*page
}

func (o *object) isShared() bool { return o.static != nil && o.static.isShared }

func (o *object) isConstant() bool { return o.static != nil && o.static.isConstant }

func (o *object) holds(address, size uint64) bool {
	return address-o.address <= o.size && size <= o.size-(address-o.address)
}

// A memory is that of one side's IR, for one run.
type memory struct {
	program *program
	world   *world
	dynamic region

	pages map[uint64]*page
	last  *page
	// visible has the pages that all code outside can see, and dirty those of them that are still to be compared.
	visible, dirty []*page
	statics        map[*static]*object
	// slots has the objects that the run has made.
	slots []*object
	// freed holds the areas of outside memory that have been passed to free.
	freed map[uint64]bool
	// hasStrayed says that it has touched outside memory to which no fresh pointer leads.
	hasStrayed bool
	// dependsOnLayout says that it has computed with the address of a function or of a shared variable.
	dependsOnLayout bool
	spare           []*page
}

func newMemory(p *program, w *world) *memory {
	m := &memory{
		program: p, world: w, dynamic: p.private,
		pages: map[uint64]*page{}, statics: map[*static]*object{}, freed: map[uint64]bool{},
	}
	m.dynamic.start += m.dynamic.size
	return m
}

func (m *memory) reset() {
	for _, p := range m.pages {
		m.spare = append(m.spare, p)
	}
	clear(m.pages)
	clear(m.statics)
	clear(m.freed)
	m.last = nil
	m.hasStrayed, m.dependsOnLayout = false, false
	m.visible = m.visible[:0]
	m.dirty = m.dirty[:0]
	m.slots = append(m.slots[:0], make([]*object, m.program.variant*5)...)
}

// newObject returns one whose bytes are undefined.
func (m *memory) newObject(size uint64) *object {
	if size > maxObject {
		giveUp("it needs too much memory", value{})
	}
	o := &object{address: m.dynamic.addressOf(len(m.slots), slotsFor(size)), size: size, number: len(m.slots)}
	for range slotsFor(size) {
		m.slots = append(m.slots, o)
	}
	return o
}

// objectAt returns the one whose slots hold an address, or nil.
func (m *memory) objectAt(address uint64) *object {
	if slot := m.dynamic.slotAt(address); slot >= 0 && slot < len(m.slots) {
		return m.slots[slot]
	}
	s := m.program.staticAt(address)
	if s == nil {
		return nil
	}
	if m.statics[s] == nil {
		m.statics[s] = &object{address: s.address, size: s.size, static: s, number: -1}
	}
	return m.statics[s]
}

func (m *memory) page(address uint64) *page {
	start := address &^ (pageSize - 1)
	if m.last == nil || m.last.address != start {
		m.last = m.pages[start]
		if m.last == nil {
			m.last = m.newPage(start)
		}
	}
	return m.last
}

func (m *memory) newPage(start uint64) *page {
	var p *page
	if last := len(m.spare) - 1; last >= 0 {
		p, m.spare = m.spare[last], m.spare[:last]
	} else {
		p = &page{}
	}
	p.address = start
	p.isDirty = false
	clear(p.reads[:])
	p.object = m.objectAt(start)
	m.fill(p)
	m.hasStrayed = m.hasStrayed || !isManaged(start) && !m.world.isFresh(start)
	m.pages[start] = p
	if o := p.object; o == nil || o.isShared() && !o.isConstant() {
		m.visible = append(m.visible, p)
	} else {
		o.pages = append(o.pages, p)
	}
	return p
}

// fill gives a new page its first content.
func (m *memory) fill(p *page) {
	o := p.object
	origin, first := uint64(0), cell{}
	var image []imageByte
	switch {
	case o != nil && o.origin != 0:
		origin = o.origin + p.address - o.address
	case o != nil && o.static != nil && o.static.label == "" && m.program.hasOwnContent(o.static, m.world.epoch):
		image = m.program.imageOf(o.static)
		image = image[min(uint64(len(image)), p.address-o.address):]
	case o != nil && o.isConstant():
		origin = p.address // It is the same in every epoch.
	case o == nil || o.static != nil:
		origin = m.world.originOfVisible(p.address)
	case o.isZero:
	case m.program.isReference:
		first.undefined = 0xff
	default:
		first.value = garbage
	}
	for i := range p.cells {
		p.cells[i] = first
		if origin != 0 {
			p.cells[i].origin = origin + uint64(i)
		} else if i < len(image) {
			p.cells[i] = cell{value: image[i].value, undefined: image[i].undefined}
		}
	}
}

func (m *memory) cell(address uint64) *cell { return &m.page(address).cells[address%pageSize] }

func (m *memory) get(address uint64) cell { return *m.cell(address) }

func (m *memory) put(address uint64, c cell) {
	p := m.page(address)
	p.cells[address%pageSize] = c
	p.reads[address%pageSize] = reading{}
	m.markDirty(p)
}

func (m *memory) markDirty(p *page) {
	if p.object != nil && !p.object.isShared() {
		p.object.isDirty = true
	} else if !p.isDirty {
		p.isDirty = true
		m.dirty = append(m.dirty, p)
	}
}

// check halts unless some bytes may be accessed. It returns their object, or nil for outside memory.
func (m *memory) check(pointer value, size uint64, isWrite bool) *object {
	address := needDefined(pointer, "it accesses memory through an undefined pointer")
	if address == 0 {
		undefined("it accesses memory through a null pointer", pointer)
	}
	if !isManaged(address) {
		if address+size >= min(addressEnd, mask(m.world.layout.PointerBits)) || address+size < size || isManaged(address+size) || m.isFreed(address) {
			undefined("it accesses memory that is not there", pointer)
		}
		return nil
	}
	o := m.page(address).object
	switch {
	case o == nil || !o.holds(address, size):
		undefined("it accesses memory out of bounds", pointer)
	case o.isDead && (isWrite || m.program.isReference):
		undefined("it accesses a variable whose life has ended", pointer)
	case o.isConstant() && isWrite:
		undefined("it writes to a constant", pointer)
	}
	return o
}

func (m *memory) isFreed(address uint64) bool { return len(m.freed) > 0 && m.freed[address/areaSize] }

func (m *memory) drop(pages []*page) {
	for _, p := range pages {
		delete(m.pages, p.address)
	}
	m.spare = append(m.spare, pages...)
	m.last = nil
}

// renew has an object start again, from an origin that may be 0.
func (m *memory) renew(o *object, origin uint64) {
	m.drop(o.pages)
	o.pages = nil
	o.origin = origin
	o.isZero = false
	o.isDirty = false
}

// renewVisible follows a change of the world's epoch.
func (m *memory) renewVisible() {
	m.drop(m.visible)
	m.visible = m.visible[:0]
	m.dirty = m.dirty[:0]
}

// overwrite gives some bytes the world's from an origin on, as code outside would.
func (m *memory) overwrite(address, size, origin uint64) {
	o := m.objectAt(address)
	if o != nil && o.address == address && o.size == size && !o.isShared() {
		m.renew(o, origin)
		return
	}
	for i := range size {
		m.put(address+i, cell{origin: origin + i})
	}
}

func (m *memory) allocate(size, origin uint64, isZero bool) uint64 {
	o := m.newObject(size)
	o.origin = origin
	o.isZero = isZero
	o.isHeap = true
	return o.address
}

// release frees a block. It reports whether that was outside memory.
func (m *memory) release(pointer value) (isOutside bool) {
	if !isManaged(pointer.bits) {
		if m.isFreed(pointer.bits) {
			undefined("it frees memory twice", pointer)
		}
		if m.program.isReference {
			m.freed[pointer.bits/areaSize] = true
		}
		return true
	}
	o := m.objectAt(pointer.bits)
	if o == nil || !o.isHeap || o.isDead || o.address != pointer.bits {
		undefined("it frees what is no block of the heap", pointer)
	}
	o.isDead = true
	return false
}

// sizeAt returns the bytes from an address to the end of its object. isKnown is false in outside memory.
func (m *memory) sizeAt(address uint64) (size uint64, isKnown bool) {
	o := m.objectAt(address)
	if o == nil || !o.holds(address, 0) {
		return 0, isManaged(address)
	}
	return o.size - (address - o.address), true
}
