package kernel

// This file has what the template of a kernel's loops needs to know, and writes its calls of tiles.

import (
	"fmt"
	"strings"

	"github.com/attune/attune/evaluators/loopnest/internal/ctext"
)

const lineBytes = 64

// A routine is a kernel as it is written.
type routine struct {
	Kernel
	Name, Unit, Attribute string
	// ID tells what has been packed for this kernel from what has for another.
	ID int
	// DotColumns counts those that are done as dot products.
	DotColumns    int
	rows, columns Cut
	elementBytes  int
}

func newRoutine(k Kernel, id, elementBytes int) *routine {
	r := &routine{Kernel: k, ID: id, Unit: k.unit(), Attribute: attributeOf(k.Set), elementBytes: elementBytes}
	r.Name = "general_" + k.Set.Name
	if s := k.Shape; s != nil {
		r.Name = fmt.Sprint("shape", id)
		r.rows, r.columns, r.DotColumns = k.Cuts(s)
		// Plans that come to the same tiles then come to the same text, which is measured once.
		r.Rows = r.rows.Size
		r.Vectors = max(1, r.columns.Size)
	}
	return r
}

func attributeOf(set Set) string { return "FOR_" + strings.ToUpper(set.Name) }

func truth(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// RowTiles counts those of a block.
func (r *routine) RowTiles() int { return r.tilesOf(r.BlockRows, r.Rows, r.rows) }

// ColumnTiles counts those of a block.
func (r *routine) ColumnTiles() int { return r.tilesOf(r.BlockColumns, r.Vectors*r.Lanes, r.columns) }

func (r *routine) tilesOf(elements, size int, all Cut) int {
	tiles := DivideUp(elements, size)
	if r.Shape != nil {
		tiles = min(tiles, all.Count)
	}
	return max(1, tiles)
}

// Parts counts those of one product, which threads share.
func (r *routine) Parts() int {
	if r.SharesBatch {
		return 1
	}
	return r.Threads
}

// Strides returns the distances between the rows and the steps of A, and the steps and the columns of B.
func (s Shape) Strides() [4]int {
	strides := [4]int{s.LDA, 1, s.LDB, 1}
	if s.TransA {
		strides[0], strides[1] = 1, s.LDA
	}
	if s.TransB {
		strides[2], strides[3] = 1, s.LDB
	}
	return strides
}

func (r *routine) columnRuns() []run { return r.columns.runs((r.Shape.N-r.DotColumns)%r.Lanes != 0) }

func (r *routine) tileOf(rows, columns run, copies bool) tile {
	t := tile{routine: r, rows: rows.size, vectors: columns.size, copies: copies}
	if columns.isEdge {
		t.edge = r.Edge
	}
	return t
}

// Tiles returns the functions for all tiles.
func (r *routine) Tiles() string {
	var w ctext.Writer
	if r.Shape == nil {
		r.writeGeneralTiles(&w)
		return w.String()
	}
	for _, rows := range r.rows.runs(false) {
		for _, columns := range r.columnRuns() {
			r.tileOf(rows, columns, false).write(&w)
			if r.CopyB == Fused {
				r.tileOf(rows, columns, true).write(&w)
			}
		}
		if r.DotColumns > 0 {
			r.writeDots(&w, rows.size)
		}
	}
	return w.String()
}

// writeGeneralTiles also writes their table, in whose first column are those that are narrower than a vector.
func (r *routine) writeGeneralTiles(w *ctext.Writer) {
	var table []string
	for rows := 1; rows <= r.Rows; rows++ {
		tiles := []tile{{routine: r, rows: rows, vectors: 1, edge: Masked}, {routine: r, rows: rows, vectors: 1}}
		for vectors := 2; vectors <= r.Vectors; vectors++ {
			tiles = append(tiles, tile{routine: r, rows: rows, vectors: vectors, edge: Overlap})
		}
		var names []string
		for _, t := range tiles {
			t.write(w)
			names = append(names, t.name())
		}
		table = append(table, "{"+strings.Join(names, ", ")+"},")
	}
	w.Line("static tile *const %s_tiles[][%d] = {", r.Name, r.Vectors+1)
	for _, row := range table {
		w.Line("%s", row)
	}
	w.Line("};")
	w.Line("")
}

// Calls returns the loops over the tiles of a block.
func (r *routine) Calls() string {
	w := &ctext.Writer{Depth: 4}
	if r.Shape == nil {
		r.callGeneralTiles(w)
	}
	for _, rows := range r.rows.runs(false) {
		w.Line("for (long i = larger(i0, %d); i < smaller(i1, %d); i++) {", rows.from, rows.to)
		w.Line("const long row = i * %d - %d;", rows.size, (rows.size-r.rows.Size+1)*r.rows.Smaller)
		r.findA(w)
		if r.CopyB == Fused {
			w.Line("if (i == i0) {")
			r.callTiles(w, rows, true)
			w.Line("} else {")
			r.callTiles(w, rows, false)
			w.Line("}")
		} else {
			r.callTiles(w, rows, false)
		}
		if r.DotColumns > 0 {
			w.Line("if (has_last_column && j1 == columns_to) %s(&x, tile_a, row);", r.dotsName(rows.size))
		}
		w.Line("}")
	}
	return strings.TrimSuffix(w.String(), "\n")
}

func (r *routine) findA(w *ctext.Writer) {
	w.Line("const real *const tile_a = copies_a ? a_panels + (i - i0) * %d * x.steps : a + row * a_row + p * a_step;", r.Rows)
}

// next returns what a tile is to prefetch: each in a row takes another row of A of those that come next.
func (r *routine) next() string {
	if !r.PrefetchA {
		return "0"
	}
	return fmt.Sprintf("x.is_large ? tile_a + (%d + (j - j0) %% %[1]d) * (copies_a ? x.steps : a_row) : x.c", r.Rows)
}

func (r *routine) callTiles(w *ctext.Writer, rows run, copies bool) {
	for _, columns := range r.columnRuns() {
		width := columns.size * r.Lanes
		if columns.isEdge {
			width -= r.Lanes - r.Shape.N%r.Lanes
		}
		column := fmt.Sprintf("j * %d - %d", columns.size*r.Lanes, (columns.size-r.columns.Size+1)*r.columns.Smaller*r.Lanes)
		w.Line("for (long j = larger(j0, %d); j < smaller(j1, %d); j++)", columns.from, columns.to)
		w.Line("  %s(&x, tile_a, row, %s, %d, %s);", r.tileOf(rows, columns, copies).name(), column, width, r.next())
	}
}

func (r *routine) callGeneralTiles(w *ctext.Writer) {
	w.Line("for (long i = i0; i < i1; i++) {")
	w.Line("const long row = start_of(rows, i);")
	r.findA(w)
	w.Line("tile *const *const tiles = %s_tiles[size_of(rows, i) - 1];", r.Name)
	w.Line("for (long j = j0; j < j1; j++) {")
	w.Line("const long column = start_of(columns, j) * %d, vectors = size_of(columns, j);", r.Lanes)
	w.Line("tiles[n < %d ? 0 : vectors](&x, tile_a, row, column, smaller(vectors * %[1]d, n - column), %s);", r.Lanes, r.next())
	w.Line("}")
	w.Line("}")
}
