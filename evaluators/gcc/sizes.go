package gcc

import (
	"context"
	"errors"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject/object"
)

// FunctionSizes implements [core.Sizer].
func (e *evaluator) FunctionSizes(ctx context.Context, choice core.Choice) (map[string]float64, error) {
	if e.runs() {
		return nil, errors.ErrUnsupported
	}
	u, err := e.unit(choice.Target)
	if err != nil {
		return nil, err
	}
	code, err := e.chosen(ctx, u, choice.Point)
	if err != nil {
		return nil, err
	}
	sizes := map[string]float64{}
	for _, function := range code.Functions {
		sizes[object.SourceName(function.Name)] += float64(function.Size)
	}
	return sizes, nil
}
