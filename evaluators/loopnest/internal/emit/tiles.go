package emit

import (
	"fmt"
	"slices"
	"strings"
)

// bounds returns the texts of where a loop's current tile begins and ends.
func (p *program) bounds(loop int) (from, to string) {
	if l := p.Loops[loop]; p.Tile[loop] < l.Count {
		return l.Name + "_from_", l.Name + "_to_"
	}
	return "0", fmt.Sprint(p.Loops[loop].Count)
}

// since is the text of how far a counter, or the end, is into a loop's tile.
func (p *program) since(loop int, counter string) string {
	if from, _ := p.bounds(loop); from != "0" {
		return "(" + counter + " - " + from + ")"
	}
	return counter
}

func (p *program) innerLength() string {
	_, to := p.bounds(p.Inner())
	return p.since(p.Inner(), to)
}

// tiles writes the loops over cache tiles from a depth on. Each copy is made as
// soon as its tile is known.
func (p *program) tiles(depth int) {
	order := p.TileOrder()
	if depth == len(order) {
		p.registerTiles(0, slices.Clone(p.Step))
		return
	}
	loop := order[depth]
	if from, to := p.bounds(loop); from != "0" {
		p.body.Line("for (long %s = 0; %[1]s < %d; %[1]s += %[3]d) {", from, p.Loops[loop].Count, p.Tile[loop])
		p.body.Line("const long %s = %s + %d < %d ? %[2]s + %[3]d : %[4]d;", to, from, p.Tile[loop], p.Loops[loop].Count)
		defer p.body.Line("}")
	}
	for _, r := range p.Copied {
		if r.Has(loop) && !slices.ContainsFunc(order[depth+1:], r.Has) {
			p.copy(r)
		}
	}
	p.tiles(depth + 1)
}

// steps writes a loop over the whole steps of a tile, and then the edge, which
// only the last tile can have.
func (p *program) steps(loop int, body func(size int)) {
	name := p.Loops[loop].Name
	step := p.Step[loop]
	rest := p.Loops[loop].Count % p.Step[loop]
	from, to := p.bounds(loop)
	if step <= p.Loops[loop].Count {
		p.body.Line("for (long %s = %s; %[1]s + %[3]d <= %s; %[1]s += %[3]d) {", name, from, step, to)
		body(step)
		p.body.Line("}")
	}
	if rest == 0 {
		return
	} else if from == "0" {
		p.body.Line("{")
	} else {
		p.body.Line("if (%s == %d) {", to, p.Loops[loop].Count)
	}
	p.body.Line("const long %s = %d;", name, p.Loops[loop].Count-rest)
	body(rest)
	p.body.Line("}")
}

func (p *program) registerTiles(depth int, sizes []int) {
	if depth < len(p.Outer()) {
		p.steps(p.Order[depth], func(size int) {
			sizes[p.Order[depth]] = size
			p.registerTiles(depth+1, sizes)
		})
		return
	}
	if from, _ := p.bounds(p.Inner()); p.Guards == nil {
		p.body.Line("%s", p.call(sizes, from, p.innerLength()))
	} else {
		p.guarded(sizes)
	}
}

// call is the statement that runs a register tile over a run of the inner loop.
func (p *program) call(sizes []int, from, length string) string {
	at := counters(p.Nest)
	inner := p.Inner()
	at[inner] = from
	arguments := []string{length}
	for _, s := range p.streams {
		if !s.copied {
			arguments = append(arguments, "&"+s.Array.Name+"["+affineText(s.Affine, at).String()+"]")
			continue
		}
		panel := sum{s.name + "_copy_", p.since(p.Across(s.Ref), at[p.Across(s.Ref)]) + " * " + p.innerLength()}
		if first, _ := p.bounds(inner); from != first {
			panel = panel.plus(s.strides[inner], p.since(inner, from))
		}
		arguments = append(arguments, panel.String())
	}
	for _, a := range p.Params {
		if a.Dims == nil {
			arguments = append(arguments, a.Name)
		}
	}
	return fmt.Sprintf("%s(%s);", p.kernel(sizes), strings.Join(arguments, ", "))
}
