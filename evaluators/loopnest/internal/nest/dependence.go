package nest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/loopnest/internal/expr"
	"github.com/attune/attune/evaluators/loopnest/internal/isl"
)

// A Dependence holds, for each loop, whether the later of two assignments that
// touch one element has a greater counter ('<'), the same ('=') or a smaller ('>').
type Dependence string

func (d Dependence) String() string {
	return "(" + strings.Join(strings.Split(string(d), ""), ", ") + ")"
}

// quota is isl's for a nest's dependences.
const quota = 20e6

// Dependences returns those that exist.
func (n *Nest) Dependences() (found []Dependence, err error) {
	c, err := isl.NewContext()
	if err != nil {
		return nil, err
	}
	defer c.Close()
	c.Begin(quota)
	conflicts := c.Map("{}")
	for _, r := range n.Refs() {
		if r.Array == n.Write.Array {
			pairs := c.Map(n.access(n.Write)).Then(c.Map(n.access(r)).Reverse())
			conflicts = conflicts.Union(pairs).Union(pairs.Reverse())
		}
	}
	var try func(d string, pairs isl.Map)
	try = func(d string, pairs isl.Map) {
		switch {
		case pairs.IsEmpty():
		case len(d) < len(n.Loops):
			for _, direction := range []string{"=", "<", ">"} {
				if direction != ">" || strings.Contains(d, "<") {
					relation := fmt.Sprintf("{ [%s] -> [%s] : i%d %s j%[3]d }", n.counters("i"), n.counters("j"), len(d), direction)
					try(d+direction, pairs.Intersect(c.Map(relation)))
				}
			}
		case strings.Contains(d, "<"):
			found = append(found, Dependence(d))
		}
	}
	try("", conflicts)
	return found, c.Err()
}

func (n *Nest) counters(letter string) string {
	var names []string
	for loop := range n.Loops {
		names = append(names, fmt.Sprint(letter, loop))
	}
	return strings.Join(names, ", ")
}

// access maps the iterations to the elements of a reference, in isl's notation.
func (n *Nest) access(r *Ref) string {
	var subscripts, bounds []string
	for _, subscript := range r.Subscripts {
		subscripts = append(subscripts, subscript.isl())
	}
	for loop, l := range n.Loops {
		bounds = append(bounds, fmt.Sprintf("0 <= i%d < %d", loop, l.Count))
	}
	for _, g := range n.Guards {
		bounds = append(bounds, g.isl()+" >= 0")
	}
	return fmt.Sprintf("{ [%s] -> [%s] : %s }", n.counters("i"), strings.Join(subscripts, ", "), strings.Join(bounds, " and "))
}

func (a Affine) isl() string {
	sum := expr.Linear{Constant: int64(a.Constant)}
	for loop, c := range a.Coefficients {
		sum = sum.Plus(int64(c), expr.Atom(expr.CounterName(loop)))
	}
	return sum.String()
}

// Carrier returns the first loop of an order in which the two assignments differ,
// and whether that order keeps them as they were.
func (d Dependence) Carrier(order []int) (loop int, kept bool) {
	loop = order[slices.IndexFunc(order, func(loop int) bool { return d[loop] != '=' })]
	return loop, d[loop] == '<'
}
