package schedule

// This file has the linear algebra of rows.

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/attune/attune/evaluators/loopnest/internal/expr"
	"github.com/attune/attune/evaluators/loopnest/internal/scop"
)

// coefficients returns the factor of each counter in an index. Of a quotient they are 0.
func coefficients(s *scop.Statement, index *expr.Expr) []float64 {
	linear := index.Linear()
	factors := make([]float64, len(s.Loops))
	for depth := range factors {
		factors[depth] = float64(linear.Factors[expr.CounterName(depth)])
	}
	return factors
}

// basis returns those of some rows that, for a statement, do not follow from the rows before them.
func basis(s *scop.Statement, rows []Row) (independent []int) {
	var reduced [][]float64
	for i, row := range rows {
		vector := coefficients(s, row[s])
		for _, earlier := range reduced {
			pivot := slices.IndexFunc(earlier, isNotZero)
			factor := vector[pivot]
			for depth := range vector {
				vector[depth] = vector[depth]*earlier[pivot] - factor*earlier[depth]
			}
		}
		if slices.ContainsFunc(vector, isNotZero) {
			reduced = append(reduced, vector)
			independent = append(independent, i)
		}
	}
	return independent
}

func isNotZero(x float64) bool { return math.Abs(x) > 1e-9 }

// freedom counts the loops that a statement still needs within some rows.
func freedom(s *scop.Statement, rows []Row) int { return len(s.Loops) - len(basis(s, rows)) }

func maxFreedom(statements []*scop.Statement, rows []Row) (most int) {
	for _, s := range statements {
		most = max(most, freedom(s, rows))
	}
	return most
}

// isNew reports whether a loop over a row, within others, has several iterations for some statement.
func isNew(statements []*scop.Statement, outer []Row, row Row) bool {
	return slices.ContainsFunc(statements, func(s *scop.Statement) bool {
		return freedom(s, append(slices.Clip(outer), row)) < freedom(s, outer)
	})
}

// direction returns the change of a statement's counters in one step of a row, within some others. It is
// nil if the row has no steps there, or is not the last.
func direction(s *scop.Statement, outer []Row, row Row) []float64 {
	rows := append(slices.Clip(outer), row)
	independent := basis(s, rows)
	n := len(s.Loops)
	if n == 0 || len(independent) < n || independent[n-1] != len(outer) {
		return nil
	}
	matrix := mat.NewDense(n, n, nil)
	for i, at := range independent {
		matrix.SetRow(i, coefficients(s, rows[at][s]))
	}
	last := mat.NewVecDense(n, nil)
	last.SetVec(n-1, 1)
	var step mat.VecDense
	if err := step.SolveVec(matrix, last); err != nil {
		return nil
	}
	return step.RawVector().Data
}

// counterOf returns the depth of the one counter that an index has, with a factor of 1 or -1. Otherwise it returns -1.
func counterOf(s *scop.Statement, index *expr.Expr) int {
	factors := coefficients(s, index)
	depth := slices.IndexFunc(factors, isNotZero)
	if depth < 0 || !index.IsLinear() || math.Abs(factors[depth]) != 1 || slices.ContainsFunc(factors[depth+1:], isNotZero) {
		return -1
	}
	return depth
}

// nameOf names a loop after the counters in its row, for the statement with the most loops.
func nameOf(statements []*scop.Statement, row Row) string {
	best, depth := "step", 0
	for _, s := range statements {
		var names []string
		for at, factor := range coefficients(s, row[s]) {
			if isNotZero(factor) {
				names = append(names, s.Loops[at].Name)
			}
		}
		if names != nil && len(s.Loops) > depth {
			best, depth = strings.Join(names, ""), len(s.Loops)
		}
	}
	return best
}

// skewed returns row + factor·by.
func skewed(row Row, factor int64, by Row) Row {
	sum := Row{}
	for s := range row {
		if by[s] != nil {
			sum[s] = expr.New("+", row[s], expr.New("*", expr.Const(factor), by[s]))
		}
	}
	return sum
}

// iterations estimates those of a loop at the sizes that are tuned for.
func (b *builder) iterations(statements []*scop.Statement, row Row) (most float64) {
	for _, s := range statements {
		length := 1.0
		for depth, factor := range coefficients(s, row[s]) {
			if isNotZero(factor) {
				length = max(length, float64(scop.Length(b.Boxes[s][depth]).Eval(b.Sizes)))
			}
		}
		most = max(most, length)
	}
	return most
}
