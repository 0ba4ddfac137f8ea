package emit

import (
	"fmt"
	"slices"

	"github.com/attune/attune/evaluators/loopnest/internal/model"
	"github.com/attune/attune/evaluators/loopnest/internal/nest"
)

// A program is the C of one plan, as it is written.
type program struct {
	*model.Model
	model.Plan
	streams []*stream
	// kernels holds the functions of the register tiles, and body the rest.
	kernels, body text
	written       map[string]bool
}

// A stream is the references to one array that move alike. A kernel gets one
// pointer for it.
type stream struct {
	*nest.Ref
	name   string
	copied bool
	// strides is by loop: the array's own, or those within a copy's panel.
	strides []int
}

func newProgram(m *model.Model, plan model.Plan) *program {
	p := &program{Model: m, Plan: plan, written: map[string]bool{}}
	for _, r := range m.Refs() {
		if p.streamOf(r) == nil {
			p.addStream(r)
		}
	}
	return p
}

// Kernel writes a C file that holds only a plan's whole register tile.
func Kernel(m *model.Model, plan model.Plan) string {
	p := newProgram(m, plan)
	name := p.kernel(p.Step)
	return p.types() + p.kernels.String() + "void *kernel_ = " + name + ";\n"
}

// Tuned writes a C file that defines the nest's function by a plan.
func Tuned(m *model.Model, plan model.Plan) string {
	p := newProgram(m, plan)
	p.body.Line("%s {", Signature(m.Nest, m.Name, "restrict "))
	free := p.allocate()
	p.tiles(0)
	if free != "" {
		p.body.Line("%s", free)
	}
	p.body.Line("}")

	head := p.types()
	if free != "" {
		head = "#include <stdlib.h>\n\n" + head
	}
	return head + p.kernels.String() + p.body.String()
}

func (p *program) types() string {
	var t text
	t.Line("/* Vectors at any alignment. */")
	for lanes := p.Lanes(); lanes > 1; lanes /= 2 {
		t.Line("typedef %s %s __attribute__((vector_size(%d), aligned(%d), may_alias));",
			p.Real, p.typeOf(lanes), lanes*p.ElementSize(), p.ElementSize())
	}
	return t.String() + "\n"
}

func (p *program) typeOf(lanes int) string {
	if lanes == 1 {
		return p.Real
	}
	return fmt.Sprintf("v%d_", lanes)
}

func (p *program) streamOf(r *nest.Ref) *stream {
	for _, s := range p.streams {
		if s.Array == r.Array && slices.Equal(s.Coefficients, r.Coefficients) {
			return s
		}
	}
	return nil
}

func (p *program) addStream(r *nest.Ref) {
	s := &stream{Ref: r, name: r.Array.Name, copied: slices.Contains(p.Copied, r), strides: r.Coefficients}
	if slices.ContainsFunc(p.streams, func(other *stream) bool { return other.name == s.name }) {
		s.name = fmt.Sprintf("%s%d_", s.name, len(p.streams))
	}
	if across := p.Across(r); s.copied {
		s.strides = make([]int, len(p.Loops))
		s.strides[across] = 1
		s.strides[p.Inner()] = p.Step[across]
	}
	p.streams = append(p.streams, s)
}
