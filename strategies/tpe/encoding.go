package tpe

import (
	"cmp"
	"slices"

	"github.com/attune/attune/core"
)

// radix is the most choices of a gene that stands for a number.
const radix = 6

// An encoding turns points into genes with few choices each. A parameter with many
// values becomes several digits, so that the first keeps their order. Each place
// of the sequence is a gene, and may be empty.
type encoding struct {
	space   *core.Space
	phases  []string
	length  int
	choices []int
}

func newEncoding(space *core.Space, starts []core.Trial, length int) encoding {
	c := encoding{space: space, phases: append([]string{""}, space.DrawablePhases()...)}
	if length == 0 && len(starts) > 0 {
		length = (5*len(starts[0].Trace.ActiveOnly(starts[0].Point.Sequence)) + 3) / 4
	}
	c.length = min(space.MaxLength, cmp.Or(length, space.MaxLength))
	for _, p := range space.Params {
		for _, d := range digits(p) {
			c.choices = append(c.choices, d.choices)
		}
	}
	c.choices = append(c.choices, slices.Repeat([]int{len(c.phases)}, c.length)...)
	return c
}

// A digit picks one of so many spans, each of size indices.
type digit struct{ choices, size int }

// A real range or a long log scale is divided into so many places, which are four digits.
const places = radix * radix * radix * radix

func isByPlace(p core.Param) bool { return p.Real != nil || p.Log && p.Len() > radix*radix }

func digits(p core.Param) (all []digit) {
	if p.Permutation != nil {
		// Each digit picks the next item among those that are left.
		size := p.Len()
		for left := len(p.Permutation); left > 1; left-- {
			size /= left
			all = append(all, digit{left, size})
		}
		return all
	}
	if !p.Ordered() {
		return []digit{{p.Len(), 1}}
	}
	n := p.Len()
	if isByPlace(p) {
		n = places
	}
	for n > 1 {
		size := (n + radix - 1) / radix
		all = append(all, digit{(n + size - 1) / size, size})
		n = size
	}
	return all
}

func (c encoding) encode(t core.Trial) (genes []int) {
	for k, i := range c.space.Grid.Indices(t.Point) {
		p := c.space.Params[k]
		if isByPlace(p) {
			i = min(int(p.Place(i)*places), places-1)
		}
		for _, d := range digits(p) {
			genes = append(genes, i/d.size)
			i %= d.size
		}
	}
	sequence := t.Point.Sequence
	if len(sequence) > c.length {
		sequence = t.Trace.ActiveOnly(sequence)
	}
	for _, phase := range sequence {
		genes = append(genes, max(0, slices.Index(c.phases, phase)))
	}
	return append(genes, make([]int, len(c.choices))...)[:len(c.choices)]
}

func (c encoding) decode(genes []int) core.Point {
	at := make([]int, len(c.space.Params))
	for k, p := range c.space.Params {
		for _, d := range digits(p) {
			at[k] += genes[0] * d.size
			genes = genes[1:]
		}
		if isByPlace(p) {
			at[k] = p.IndexAt((float64(at[k]) + 0.5) / places)
		}
	}
	p := c.space.Grid.Point(c.space.Grid.Nearest(at))
	for _, gene := range genes {
		if gene > 0 {
			p.Sequence = append(p.Sequence, c.phases[gene])
		}
	}
	return p
}
