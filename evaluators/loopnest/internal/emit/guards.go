package emit

import (
	"fmt"
	"slices"

	"github.com/attune/attune/evaluators/loopnest/internal/nest"
)

// solve returns the text of a loop's first counter at which a is not negative or,
// if a falls as the counter grows, of the first at which it is negative again.
func solve(a nest.Affine, loop int, at []string) string {
	c := a.Coefficients[loop]
	rest := nest.Affine{Coefficients: slices.Clone(a.Coefficients), Constant: a.Constant}
	rest.Coefficients[loop] = 0
	if c > 0 {
		for i := range rest.Coefficients {
			rest.Coefficients[i] *= -1
		}
		rest.Constant = c - 1 - rest.Constant
	} else {
		rest.Constant -= c
	}
	if c == 1 || c == -1 {
		return affineText(rest, at).String()
	}
	// C rounds a negative quotient the wrong way, but never to above 0.
	return fmt.Sprintf("(%s) / %d", affineText(rest, at), max(c, -c))
}

// guarded writes a register tile that a guard may cut. Its kernel gets the run of
// the inner loop in which all of the tile is inside, and the fringes on either
// side go element by element.
func (p *program) guarded(sizes []int) {
	from, to := p.bounds(p.Inner())
	p.body.Line("long first_ = %s, end_ = %s, begin_ = first_, stop_ = end_;", from, to)
	p.narrow(sizes, "first_", "end_", func(reach int) int { return max(0, reach) })
	p.narrow(sizes, "begin_", "stop_", func(reach int) int { return min(0, reach) })
	p.body.Line("if (begin_ >= stop_) begin_ = stop_ = end_;")
	p.fringe(sizes, "first_", "begin_")
	p.body.Line("if (begin_ < stop_) %s", p.call(sizes, "begin_", "stop_ - begin_"))
	p.fringe(sizes, "stop_", "end_")
}

// narrow cuts a run of the inner loop to where every guard holds at one corner of
// the register tile: that which takes so much of each outer loop's reach.
func (p *program) narrow(sizes []int, from, to string, corner func(reach int) int) {
	for _, g := range p.Guards {
		for _, loop := range p.Outer() {
			g.Constant += corner(g.Coefficients[loop] * (sizes[loop] - 1))
		}
		switch c := g.Coefficients[p.Inner()]; {
		case c > 0:
			p.body.Line("if (%s < %s) %[1]s = %[2]s;", from, solve(g.Affine, p.Inner(), counters(p.Nest)))
		case c < 0:
			p.body.Line("if (%s > %s) %[1]s = %[2]s;", to, solve(g.Affine, p.Inner(), counters(p.Nest)))
		default:
			p.body.Line("if (%s < 0) %s = 0;", affineText(g.Affine, counters(p.Nest)), to)
		}
	}
}

func (p *program) fringe(sizes []int, from, to string) {
	at := counters(p.Nest)
	p.body.Line("for (long %s = %s; %[1]s < %[3]s; %[1]s++) {", at[p.Inner()], from, to)
	for _, loop := range p.Outer() {
		at[loop] += "_at_"
		p.body.Line("for (long %s = %s; %[1]s < %[2]s + %d; %[1]s++) {", at[loop], p.Loops[loop].Name, sizes[loop])
	}
	p.body.assignment(p.Nest, p.Guards, at)
	for range p.Order {
		p.body.Line("}")
	}
}
