package toy

import (
	"context"

	"github.com/attune/attune/core"
)

// Bowl returns a function of the parameters a, b and so on, each from 1 to n. It
// is the squared distance from a point at a quarter of n, two thirds of n, and so
// on by turns.
func Bowl(params int, n int64) *core.Function {
	f := &core.Function{Name: "bowl"}
	for k := range params {
		f.Space.Params = append(f.Space.Params, core.Param{Name: string(rune('a' + k)), Range: &core.Range{Min: 1, Max: n}})
	}
	f.Cost = func(_ context.Context, node core.Point) (sum float64, _ error) {
		for k, param := range f.Space.Params {
			if value, decided := node.Params[param.Name]; decided {
				gap := float64(value.Int - [...]int64{n / 4, 2 * n / 3}[k%2])
				sum += gap * gap
			}
		}
		return sum, nil
	}
	return f
}
