package scop

// This file tells how much work and memory a region takes at some sizes.

import (
	"maps"
	"math/rand/v2"

	"github.com/attune/attune/evaluators/loopnest/internal/expr"
	"github.com/attune/attune/evaluators/loopnest/internal/isl"
)

// samples is the number of points at which a statement's conditions are tried.
const samples = 4096

// Length returns the number of values in a range.
func Length(r isl.Range) *expr.Expr {
	return expr.New("+", expr.New("-", r.High, r.Low), expr.Const(1))
}

// Instances estimates how often a statement runs. That is exact if its loops form a box, and
// otherwise within a few per cent.
func (m *Model) Instances(s *Statement, sizes expr.Values) float64 {
	volume := 1.0
	var lows, lengths []int64
	for _, r := range m.Boxes[s] {
		lows = append(lows, r.Low.Eval(sizes))
		lengths = append(lengths, max(1, Length(r).Eval(sizes)))
		volume *= float64(lengths[len(lengths)-1])
	}
	rng := rand.New(rand.NewPCG(1, 1))
	point := maps.Clone(sizes)
	runs := expr.All(s.Conditions...)
	hits := int64(0)
	counters := s.Counters()
	for range samples {
		for depth, low := range lows {
			point[counters[depth].Name] = low + int64(rng.Float64()*float64(lengths[depth]))
		}
		hits += runs.Eval(point)
	}
	return volume * float64(max(1, hits)) / samples
}

// Work sums the instances of all statements.
func (m *Model) Work(sizes expr.Values) (work float64) {
	for _, s := range m.Statements {
		work += m.Instances(s, sizes)
	}
	return work
}

// Operations counts the arithmetic of all statements.
func (m *Model) Operations(sizes expr.Values) (operations float64) {
	for _, s := range m.Statements {
		operations += m.Instances(s, sizes) * float64(countOperations(s.Value))
	}
	return operations
}

func countOperations(e *expr.Expr) (count int) {
	if e.Op == expr.Load || e.Op == expr.Index {
		return 0
	}
	for _, arg := range e.Args {
		count += countOperations(arg)
	}
	if len(e.Args) == 2 || e.Op == expr.Call {
		count++
	}
	return count
}

// StridesAt returns the elements between the neighbours in each dimension of a variable.
func (v *Variable) StridesAt(sizes expr.Values) []float64 {
	strides := make([]float64, len(v.Dims))
	for dim := len(v.Dims) - 1; dim >= 0; dim-- {
		switch {
		case v.Strides != nil:
			strides[dim] = float64(v.Strides[dim].Eval(sizes))
		case dim == len(v.Dims)-1:
			strides[dim] = 1
		default:
			strides[dim] = strides[dim+1] * float64(v.Dims[dim+1].Eval(sizes))
		}
	}
	return strides
}

// Span returns the offsets of the first and the last element that may be touched, or of the rows that have those.
func (m *Model) Span(v *Variable, sizes expr.Values) (first, last float64) {
	for dim, stride := range v.StridesAt(sizes) {
		if dim > 0 && v.Strides == nil {
			last += stride * float64(v.Dims[dim].Eval(sizes)-1)
			continue
		}
		first += stride * float64(m.Footprints[v][dim].Low.Eval(sizes))
		last += stride * float64(m.Footprints[v][dim].High.Eval(sizes))
	}
	return first, last
}

// Elements counts those in the box around all that are touched.
func (m *Model) Elements(v *Variable, sizes expr.Values) float64 {
	elements := 1.0
	for _, subscript := range m.Footprints[v] {
		elements *= float64(Length(subscript).Eval(sizes))
	}
	return elements
}

// Bytes sums those of all variables.
func (m *Model) Bytes(sizes expr.Values) (bytes float64) {
	for _, v := range m.Used() {
		bytes += m.Elements(v, sizes) * float64(v.Type.Size)
	}
	return bytes
}

// LongestSum estimates the most terms that any sum has.
func (m *Model) LongestSum(sizes expr.Values) float64 {
	longest := 1.0
	for _, s := range m.Statements {
		if s.Terms() == nil {
			continue
		}
		// Each other assignment to the variable begins a sum.
		sums := m.Elements(m.Variable(s.Target.Name), sizes)
		for _, other := range m.Statements {
			if other.Target.Name == s.Target.Name && other.Terms() == nil {
				sums = max(sums, m.Instances(other, sizes))
			}
		}
		longest = max(longest, m.Instances(s, sizes)/sums)
	}
	return longest
}
