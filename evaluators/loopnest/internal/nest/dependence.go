package nest

import (
	"slices"
	"strings"
)

// A Dependence holds, for each loop, whether the later of two assignments that
// touch one element has a greater counter ('<'), the same ('=') or a smaller ('>').
type Dependence string

func (d Dependence) String() string {
	return "(" + strings.Join(strings.Split(string(d), ""), ", ") + ")"
}

// Dependences returns those that may exist. One that is left out surely does not.
func (n *Nest) Dependences() (found []Dependence) {
	var try func(d string)
	try = func(d string) {
		if len(d) < len(n.Loops) {
			try(d + "=")
			try(d + "<")
			if strings.Contains(d, "<") {
				try(d + ">")
			}
			return
		}
		conflicts := func(r *Ref) bool {
			return r.Array == n.Write.Array && (n.mayMeet(n.Write, r, d) || n.mayMeet(r, n.Write, d))
		}
		if strings.Contains(d, "<") && slices.ContainsFunc(n.Refs(), conflicts) {
			found = append(found, Dependence(d))
		}
	}
	try("")
	return found
}

// mayMeet applies the GCD test and Banerjee's to each subscript.
func (n *Nest) mayMeet(first, second *Ref, d string) bool {
	for dim, a := range first.Subscripts {
		b := second.Subscripts[dim]
		low, high, divisor := 0, 0, 0
		for loop, direction := range d {
			x := a.Coefficients[loop]
			y := b.Coefficients[loop]
			last := n.Loops[loop].Count - 1
			// x·i − y·j is linear, so its extremes are at the corners of the pairs i, j.
			corners := []int{0, (x - y) * last}
			switch {
			case direction == '=':
				x, y = x-y, 0
			case last == 0:
				return false
			case direction == '<':
				corners = []int{-y, -y * last, x*(last-1) - y*last}
			default:
				corners = []int{x, x * last, x*last - y*(last-1)}
			}
			low += slices.Min(corners)
			high += slices.Max(corners)
			divisor = gcd(divisor, gcd(x, y))
		}
		if gap := b.Constant - a.Constant; gap < low || gap > high || divisor != 0 && gap%divisor != 0 {
			return false
		}
	}
	return true
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return max(a, -a)
}

// Carrier returns the first loop of an order in which the two assignments differ,
// and whether that order keeps them as they were.
func (d Dependence) Carrier(order []int) (loop int, kept bool) {
	loop = order[slices.IndexFunc(order, func(loop int) bool { return d[loop] != '=' })]
	return loop, d[loop] == '<'
}
