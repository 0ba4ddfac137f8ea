package kernel

// This file writes the function that does the last few columns of some rows as dot products.

import (
	"fmt"
	"strings"

	"github.com/attune/attune/evaluators/loopnest/internal/ctext"
)

func (r *routine) dotsName(rows int) string { return fmt.Sprintf("%s_%d_dots", r.Name, rows) }

func (r *routine) writeDots(w *ctext.Writer, rows int) {
	w.Line("%s INLINE void %s(const block *x, const real *a, long row) {", r.Attribute, r.dotsName(rows))
	w.Line("const long steps = x->steps, a_row = x->a_row, length = round_up(steps, %d);", r.Lanes)
	w.Line("(void)a_row;")
	// Each column needs a register, and one for each of its sums.
	group := max(1, (r.Set.Registers-2)/(rows+1))
	for first := 0; first < r.DotColumns; first += group {
		w.Line("{")
		r.writeDotGroup(w, rows, first, min(first+group, r.DotColumns))
		w.Line("}")
	}
	w.Line("}")
	w.Line("")
}

func (r *routine) writeDotGroup(w *ctext.Writer, rows, from, to int) {
	var sums []string
	for row := range rows {
		for column := from; column < to; column++ {
			sums = append(sums, sum(row, column))
		}
	}
	multiply := func(loadA string) {
		for column := from; column < to; column++ {
			w.Line("const vector_%s b%d = *(const vector_%[1]s *)(x->dot_columns + %[2]d * length + step);", r.Unit, column)
		}
		for row := range rows {
			w.Line("const vector_%s a%d = "+loadA+";", r.Unit, row)
			for column := from; column < to; column++ {
				w.Line("%s += a%d * b%d;", sum(row, column), row, column)
			}
		}
	}
	w.Line("vector_%s %s = {0};", r.Unit, strings.Join(sums, " = {0}, "))
	w.Line("long step = 0;")
	w.Line("for (; step < steps - steps %% %d; step += %[1]d) {", r.Lanes)
	multiply("*(const vector_%[1]s *)(a + %[2]d * a_row + step)")
	w.Line("}")
	w.Line("if (step < steps) {")
	multiply("load_some_%[1]s(a + %[2]d * a_row + step, steps - step)")
	w.Line("}")

	totals := r.addLanes(w, sums)
	fuses := func(has bool) int { return truth(r.FusesFinish && has) }
	for i := range sums {
		row, column := i/(to-from), r.Shape.N-r.DotColumns+from+i%(to-from)
		w.Line("store_one(x, row + %d, %d, %s[%d], %d, %d);",
			row, column, totals[i/r.Lanes], i%r.Lanes, fuses(r.Shape.Bias), fuses(r.Shape.ReLU))
	}
}

// addLanes merges some vectors pair by pair, until each has become one lane. It returns those that are left.
func (r *routine) addLanes(w *ctext.Writer, vectors []string) []string {
	for _, distance := range r.Distances() {
		var merged []string
		for i := 0; i < len(vectors); i += 2 {
			a, b := vectors[i], vectors[min(i+1, len(vectors)-1)]
			w.Line("%s = LOW%d_%s(%[1]s, %[4]s) + HIGH%[2]d_%[3]s(%[1]s, %[4]s);", a, distance, r.Unit, b)
			merged = append(merged, a)
		}
		vectors = merged
	}
	return vectors
}

// StoreEightDots ends a step of the general path's dot products.
func (r *routine) StoreEightDots() string {
	w := &ctext.Writer{Depth: 4}
	var sums []string
	for row := range 8 {
		sums = append(sums, fmt.Sprint("sum", row))
	}
	totals := r.addLanes(w, sums)
	for row := range sums {
		w.Line("if (i + %d < m) store_one(&x, i + %[1]d, j, %s[%d], 0, 0);", row, totals[row/r.Lanes], row%r.Lanes)
	}
	return strings.TrimSuffix(w.String(), "\n")
}
