// Package moves lists the changes of one parameter, for strategies that take those one at a time.
package moves

import "github.com/attune/attune/core"

// A Move gives a parameter a value.
type Move struct {
	Param string
	Value core.Value
}

// MostValues is how many of a parameter's are tried. Of more, they are evenly spread.
const MostValues = 8

// From returns the moves that change a point, in the order in which the evaluator lists the parameters.
func From(space *core.Space, p core.Point) (moves []Move) {
	for _, listed := range space.Def().Params {
		param := space.Params[space.ParamIndex(listed.Name)]
		count := min(param.Len(), MostValues)
		for i := range count {
			index := i * (param.Len() - 1) / max(1, count-1)
			if param.Log && count < param.Len() {
				index = param.IndexAt(float64(i) / float64(count-1))
			}
			if value := param.At(index); value != p.Params[param.Name] {
				moves = append(moves, Move{param.Name, value})
			}
		}
	}
	return moves
}

// Apply returns a point after some moves.
func Apply(p core.Point, moves ...Move) core.Point {
	p = p.Clone()
	for _, m := range moves {
		p.Params[m.Param] = m.Value
	}
	return p
}
