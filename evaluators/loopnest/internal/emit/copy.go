package emit

import (
	"fmt"

	"github.com/attune/attune/evaluators/loopnest/internal/nest"
)

// maxStackBytes is the most bytes of copies that go on the stack.
const maxStackBytes = 32 << 10

// allocate declares the copies, and returns the statement that frees them.
func (p *program) allocate() (free string) {
	const lineSize = 64
	var declarations []string
	elements := 0
	for _, r := range p.Copied {
		across := p.Across(r)
		declarations = append(declarations, fmt.Sprintf("%s *%s_copy_ = copies_ + %d;", p.Real, r.Array.Name, elements))
		elements += roundUp(roundUp(p.Tile[across], p.Step[across])*p.Tile[p.Inner()], lineSize/p.ElementSize())
	}
	switch bytes := elements * p.ElementSize(); {
	case bytes == 0:
	case bytes <= maxStackBytes:
		p.body.Line("%s copies_[%d] __attribute__((aligned(%d)));", p.Real, elements, lineSize)
	default:
		p.body.Line("%s *copies_ = aligned_alloc(%d, %d);", p.Real, lineSize, bytes)
		p.body.Line("if (!copies_) {")
		p.body.plain(p.Nest, Written(p.Nest), p.Loops[0].Count)
		p.body.Line("return;")
		p.body.Line("}")
		free = "free(copies_);"
	}
	for _, declaration := range declarations {
		p.body.Line("%s", declaration)
	}
	return free
}

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

// copy lays a tile out as the kernel reads it: a panel for each register tile,
// and in that a row for each step of the inner loop.
func (p *program) copy(r *nest.Ref) {
	across := p.Across(r)
	inner := p.Inner()
	at := counters(p.Nest)
	from, to := p.bounds(inner)
	rows := func(body func()) {
		p.body.Line("for (long %s = %s; %[1]s < %[3]s; %[1]s++) {", at[inner], from, to)
		body()
		p.body.Line("}")
	}
	row := func(size int) {
		p.body.Line("%s *to_ = %s_copy_ + %s * %s + %s * %d;",
			p.Real, r.Array.Name, p.since(across, at[across]), p.innerLength(),
			p.since(inner, at[inner]), p.Step[across])
		p.body.Line("const %s *from_ = &%s[%s];", p.Real, r.Array.Name, affineText(r.Affine, at))
		if r.Coefficients[across] == 1 {
			p.body.Line("__builtin_memcpy(to_, from_, %d * sizeof *to_);", size)
		} else {
			p.body.Line("for (long u_ = 0; u_ < %d; u_++) to_[u_] = from_[%s];", size, sum{}.plus(r.Coefficients[across], "u_"))
		}
	}
	// The array is read in the order in which it lies.
	if r.Coefficients[across] == 1 {
		rows(func() { p.steps(across, row) })
	} else {
		p.steps(across, func(size int) { rows(func() { row(size) }) })
	}
}
