package kernel

// This file writes the function for one size of tile.

import (
	"fmt"
	"strings"

	"github.com/attune/attune/evaluators/loopnest/internal/ctext"
)

// A tile is one such function.
type tile struct {
	*routine
	rows, vectors int
	// edge is Masked or Overlap if the last vector may not be whole.
	edge string
	// copies says that it reads B where that lies, and fills a panel.
	copies bool
}

func (t tile) name() string {
	name := fmt.Sprintf("%s_%dx%d", t.Name, t.rows, t.vectors)
	if t.edge != "" {
		name += "_" + t.edge
	}
	if t.copies {
		name += "_copying"
	}
	return name
}

func sum(row, vector int) string { return fmt.Sprintf("sum%d_%d", row, vector) }

// eachSum visits them row by row.
func (t tile) eachSum(visit func(row, vector int)) {
	for row := range t.rows {
		for vector := range t.vectors {
			visit(row, vector)
		}
	}
}

func (t tile) isLast(vector int) bool { return vector == t.vectors-1 }

// at returns the address of a vector in a row. last names the offset of one that overlaps.
func (t tile) at(row string, vector int, last string) string {
	if t.edge == Overlap && t.isLast(vector) {
		return row + " + " + last
	}
	if vector == 0 {
		return row
	}
	return fmt.Sprintf("%s + %d", row, vector*t.Lanes)
}

func (t tile) whole(address string) string { return fmt.Sprintf("*(vector_%s *)(%s)", t.Unit, address) }

func (t tile) load(row string, vector int, last string) string {
	if t.edge == Masked && t.isLast(vector) {
		return fmt.Sprintf("load_some_%s(%s, lanes)", t.Unit, t.at(row, vector, last))
	}
	return fmt.Sprintf("*(const vector_%s *)(%s)", t.Unit, t.at(row, vector, last))
}

func rowOfC(row int) string {
	if row == 0 {
		return "c"
	}
	return fmt.Sprintf("c + %d * ldc", row)
}

func (t tile) write(w *ctext.Writer) {
	kind := "INLINE"
	if t.Shape == nil {
		kind = "static"
	}
	w.Line("%s %s void %s(const block *x, const real *a, long row, long column, long width, const real *next) {",
		t.Attribute, kind, t.name())
	t.declare(w)
	t.start(w)
	w.Line(`_Pragma("GCC unroll %d")`, t.Unroll)
	w.Line("for (long step = 0; step < steps; step++) {")
	t.prefetch(w)
	t.step(w)
	w.Line("}")
	t.finish(w)
	w.Line("}")
	w.Line("")
}

func (t tile) declare(w *ctext.Writer) {
	width := t.vectors * t.Lanes
	w.Line("const long steps = x->steps, a_row = x->a_row, a_step = x->a_step, ldc = x->ldc;")
	w.Line("real *const c = x->c + row * ldc + column;")
	if t.copies {
		w.Line("real *panel = x->panels + (column - x->first_column) * steps;")
		w.Line("const int in_panel = 0;")
	} else {
		w.Line("const int in_panel = x->has_panels;")
	}
	w.Line("const real *b = in_panel ? x->panels + (column - x->first_column) * steps : x->b + column;")
	w.Line("const long b_step = in_panel ? %d : x->b_step;", width)
	switch t.edge {
	case Overlap:
		w.Line("const long last = width - %d;", t.Lanes)
		if !t.readsPanel() {
			w.Line("const long b_last = in_panel ? %d : last;", width-t.Lanes)
		}
	case Masked:
		w.Line("const long lanes = width - %d;", width-t.Lanes)
	}
	w.Line("(void)a_row, (void)width, (void)next;")
}

func (t tile) start(w *ctext.Writer) {
	for row := range t.rows {
		var sums []string
		for vector := range t.vectors {
			sums = append(sums, sum(row, vector)+" = {0}")
		}
		w.Line("vector_%s %s;", t.Unit, strings.Join(sums, ", "))
	}
	if t.FromC || t.Shape == nil {
		w.Line("if (x->mode & FROM_C) {")
		t.eachSum(func(row, vector int) { w.Line("%s = %s;", sum(row, vector), t.load(rowOfC(row), vector, "last")) })
		w.Line("}")
	}
	if !t.PrefetchC {
		return
	}
	// A tile that is soon done, or that starts from C, cannot wait for that. It fetches the part of a later tile.
	width := t.vectors * t.Lanes
	w.Line("for (long i = 0; x->is_large && i < %d; i++)", t.rows)
	w.Line("  prefetch(c + i * ldc + (steps < 64 ? %d : %d), %d);", 2*width, truth(t.FromC)*width, width)
}

func (t tile) prefetch(w *ctext.Writer) {
	if t.PrefetchA {
		w.Line("__builtin_prefetch(next + step, 0, 2);")
	}
	distance := map[string]string{Near: "8 * b_step", Far: "24 * b_step", Right: fmt.Sprint(t.vectors * t.Lanes)}[t.PrefetchB]
	// Tiles that read a panel find the next one by reading on.
	if distance == "" || t.PrefetchB == Right && t.readsPanel() {
		return
	}
	for offset := 0; offset < t.vectors*t.Lanes; offset += lineBytes / t.elementBytes {
		w.Line("__builtin_prefetch(b + %s + %d);", distance, offset)
	}
}

// readsPanel reports whether that is known before the run.
func (t tile) readsPanel() bool { return t.Shape != nil && t.CopyB != Never && !t.copies }

// step holds in registers whichever are fewer: the vectors of B, or the values of A.
func (t tile) step(w *ctext.Writer) {
	loadA := func(row int) { w.Line("const real a%d = a[%[1]d * a_row];", row) }
	loadB := func(vector int) {
		value := t.load("b", vector, "b_last")
		if t.readsPanel() {
			value = fmt.Sprintf("*(const vector_%s *)(b + %d)", t.Unit, vector*t.Lanes)
		}
		w.Line("const vector_%s b%d = %s;", t.Unit, vector, value)
	}
	multiply := func(row, vector int) { w.Line("%s += a%d * b%d;", sum(row, vector), row, vector) }
	copyB := func(vector int) {
		if t.copies {
			w.Line("%s = b%d;", t.whole(fmt.Sprint("panel + ", vector*t.Lanes)), vector)
		}
	}
	if t.vectors <= t.rows {
		for vector := range t.vectors {
			loadB(vector)
			copyB(vector)
		}
		t.eachSum(func(row, vector int) {
			if vector == 0 {
				loadA(row)
			}
			multiply(row, vector)
		})
	} else {
		for row := range t.rows {
			loadA(row)
		}
		for vector := range t.vectors {
			loadB(vector)
			copyB(vector)
			for row := range t.rows {
				multiply(row, vector)
			}
		}
	}
	w.Line("a += a_step;")
	w.Line("b += b_step;")
	if t.copies {
		w.Line("panel += %d;", t.vectors*t.Lanes)
	}
}

// finish reads all that it needs of C before it stores any, since vectors may overlap.
func (t tile) finish(w *ctext.Writer) {
	w.Line("if (x->mode & SCALES) {")
	t.eachSum(func(row, vector int) { w.Line("%s *= x->alpha;", sum(row, vector)) })
	w.Line("}")
	w.Line("if (x->mode & ADDS_C) {")
	t.eachSum(func(row, vector int) {
		w.Line("%s += x->beta * %s;", sum(row, vector), t.load(rowOfC(row), vector, "last"))
	})
	w.Line("}")
	if t.FusesFinish {
		w.Line("if (x->mode & FINISHES) {")
		t.eachSum(func(row, vector int) {
			if t.Shape.Bias {
				w.Line("%s += %s;", sum(row, vector), t.load("x->bias + column", vector, "last"))
			}
			if t.Shape.ReLU {
				w.Line("%s = relu_%s(%[1]s);", sum(row, vector), t.Unit)
			}
		})
		w.Line("}")
	}
	t.eachSum(func(row, vector int) {
		address := t.at(rowOfC(row), vector, "last")
		if t.edge == Masked && t.isLast(vector) {
			w.Line("store_some_%s(%s, lanes, %s);", t.Unit, address, sum(row, vector))
		} else {
			w.Line("%s = %s;", t.whole(address), sum(row, vector))
		}
	})
}
