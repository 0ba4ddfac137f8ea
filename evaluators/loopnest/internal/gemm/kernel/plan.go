// Package kernel writes the C of a matrix multiply with the arguments of BLAS.
//
// Everything here is row-major: a column-major call is the row-major one with A and B swapped. C is cut into
// tiles, each of which stays in registers while it runs along the steps of the sum. The tiles are grouped into blocks, as by
// Goto and van de Geijn: a block of B stays in the cache while all rows of tiles pass it.
package kernel

import "fmt"

// A Set is a set of vector instructions.
type Set struct {
	Name                   string
	VectorBytes, Registers int
	// Compiles is the preprocessor's test for it, and Runs the test at run time.
	Compiles, Runs string
	// Target is for the attribute of that name.
	Target string
}

// These are the sets. Plain has vectors that the compiler maps to whatever the machine has.
var (
	AVX512 = Set{
		Name: "avx512", VectorBytes: 64, Registers: 32, Compiles: "defined __x86_64__",
		Runs:   `__builtin_cpu_supports("avx512vl")`,
		Target: "avx512f,avx512vl,fma",
	}
	AVX2 = Set{
		Name: "avx2", VectorBytes: 32, Registers: 16, Compiles: "defined __x86_64__",
		Runs:   `__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")`,
		Target: "avx2,fma",
	}
	NEON  = Set{Name: "neon", VectorBytes: 16, Registers: 32, Compiles: "defined __aarch64__", Runs: "1"}
	Plain = Set{Name: "plain", VectorBytes: 16, Registers: 16, Compiles: "!defined __aarch64__", Runs: "1"}
)

// Sets has the widest first.
var Sets = []Set{AVX512, AVX2, NEON, Plain}

// A Shape is all that a kernel of its own takes for granted.
type Shape struct {
	M, N, K        int
	TransA, TransB bool
	LDA, LDB, LDC  int
	// Alpha and Beta are nil if they may be anything.
	Alpha, Beta *float64
	// Constant is "A" or "B" for an operand that can be packed once, for many calls.
	Constant string
	// IsBatch says that many products are asked for at once.
	IsBatch bool
	// Bias adds a value to each column, and ReLU then puts zeros in the place of negative results.
	Bias, ReLU bool
}

// HasExtras reports whether calls of the shape need more than the arguments of BLAS.
func (s Shape) HasExtras() bool { return s.Constant != "" || s.IsBatch || s.Bias || s.ReLU }

// These are the ways to do the columns that fill no whole vector.
const (
	// Masked loads and stores only some lanes.
	Masked = "masked"
	// Overlap moves the last vector back, so that it does some columns again. A tile needs two vectors for that.
	Overlap = "overlap"
	// Dots has vectors along the sum instead. The rows of A must be read where they lie.
	Dots = "dots"
)

// These say when an operand is copied into panels.
const (
	Never = "never"
	// First copies a block before its tiles run.
	First = "first"
	// Fused has the first row of tiles copy what it reads of B.
	Fused = "fused"
	// Once reads what the caller has had packed. Without that, it is like First.
	Once = "once"
)

// These say which part of B a tile prefetches, unless that is [Never].
const (
	Near = "near"
	Far  = "far"
	// Right is the part of the next tile.
	Right = "right"
)

// A Plan has all decisions for one kernel.
type Plan struct {
	Set Set
	// A tile has at most Rows by Vectors vectors, of so many Lanes. Its loop is unrolled Unroll times.
	Lanes, Rows, Vectors, Unroll int
	Edge                         string
	// FromC starts the sums at C's values, where alpha and beta allow that.
	FromC        bool
	CopyA, CopyB string
	// A block has at most so many elements each way.
	BlockRows, BlockColumns, BlockSteps int
	PrefetchA, PrefetchC                bool
	PrefetchB                           string
	// PrefetchBatch fetches the operands of the next product of a batch.
	PrefetchBatch bool
	// FusesFinish has the tiles apply the bias and the activation. Otherwise a pass over C does.
	FusesFinish bool
	// Threads share a batch if SharesBatch. Otherwise C is cut into ColumnParts by Threads/ColumnParts.
	Threads, ColumnParts int
	SharesBatch          bool

	// The general path copies a B of more than CachedElements once there are CopyRows rows. With fewer
	// rows, it reads ThinSteps rows of B at a time.
	CachedElements, CopyRows, ThinSteps int
}

// A Cut divides some things into Count tiles. The first Smaller of those have one less than Size.
type Cut struct{ Count, Size, Smaller int }

// NewCut makes the fewest tiles with at most so many things. The function cut_into of the C does the same.
func NewCut(things, most int) Cut {
	if things == 0 {
		return Cut{}
	}
	count := DivideUp(things, most)
	size := DivideUp(things, count)
	return Cut{count, size, count*size - things}
}

// Cuts returns the tiles that a plan makes of a shape, and counts the columns that it leaves to dot products.
func (p Plan) Cuts(s *Shape) (rows, columns Cut, dotColumns int) {
	if p.Edge == Dots {
		dotColumns = s.N % p.Lanes
	}
	return NewCut(s.M, p.Rows), NewCut(DivideUp(s.N-dotColumns, p.Lanes), p.Vectors), dotColumns
}

// DivideUp rounds a quotient up.
func DivideUp(a, b int) int { return (a + b - 1) / b }

// A run is a range of tiles that have the same code.
type run struct {
	from, to, size int
	// isEdge says that its last vector is not whole.
	isEdge bool
}

// runs gives the last tile one of its own if there is an edge.
func (c Cut) runs(hasEdge bool) (runs []run) {
	add := func(r run) {
		if r.from < r.to {
			runs = append(runs, r)
		}
	}
	whole := c.Count
	if hasEdge {
		whole--
	}
	add(run{from: 0, to: c.Smaller, size: c.Size - 1})
	add(run{from: c.Smaller, to: whole, size: c.Size})
	add(run{from: whole, to: c.Count, size: c.Size, isEdge: true})
	return runs
}

// unit names the helpers that a plan needs, which are those of one set and one width.
func (p Plan) unit() string { return fmt.Sprintf("%s_%d", p.Set.Name, p.Lanes) }
