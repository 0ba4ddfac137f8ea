package solver

import (
	"math"
	"slices"
)

// A columnResult holds the places of a column that pass, and how many each check broke.
type columnResult struct {
	passing []int
	broken  []float64
}

// checkColumn checks each value of the column. Many nodes differ only in what later checks need,
// and share a result; that is looked for until the results prove to be many.
func (b *builder) checkColumn(path []int32) (*columnResult, error) {
	const maxCached = 64
	v := &b.scratch
	if len(b.columnResults) < maxCached {
		b.inputKey = append(b.inputKey[:0], float64(b.span[0]))
		for _, input := range b.inputs {
			b.inputKey = append(b.inputKey, input.Eval(b.values))
		}
		if n := b.byInputs.number(b.inputKey); n < len(b.columnResults) {
			return b.columnResults[n], nil
		}
		v = &columnResult{}
		b.columnResults = append(b.columnResults, v)
	}
	v.passing = v.passing[:0]
	v.broken = append(v.broken[:0], make([]float64, len(b.sweeps))...)
	for c, sweep := range b.sweeps {
		b.truths[c] = sweep.Over(b.column, b.values)
	}
	for i := range b.column {
		if broken, zeroDivisor := b.firstBroken(i); zeroDivisor {
			at := b.assignment(append(slices.Clip(path), int32(b.span[0]+i)))
			return nil, &ZeroDivisor{b.checks[b.firstCheck+broken].index, at}
		} else if broken >= 0 {
			v.broken[broken]++
		} else {
			v.passing = append(v.passing, i)
		}
	}
	return v, nil
}

// firstBroken is the function firstBroken, for one place of the column.
func (b *builder) firstBroken(i int) (check int, zeroDivisor bool) {
	check = -1
	for c, truths := range b.truths {
		if truths[i] == 0 {
			return c, false
		} else if math.IsNaN(truths[i]) && check < 0 {
			check = c
		}
	}
	return check, check >= 0
}
