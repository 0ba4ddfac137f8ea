package toy

import (
	"context"

	"github.com/attune/attune/core"
)

// Tampered is the toy compiler with something done to each build.
type Tampered struct {
	Compiler
	After func(core.Request, *core.Build) error
}

// Build implements [core.Evaluator].
func (e *Tampered) Build(ctx context.Context, request core.Request) (*core.Build, error) {
	build, _ := e.Compiler.Build(ctx, request)
	return build, e.After(request, build)
}

// Script is that of its compiler, with this evaluator.
func (e *Tampered) Script(sequences ...string) core.Config {
	config := Script(&e.Compiler, sequences...)
	config.Workers = []core.Evaluator{e}
	return config
}
