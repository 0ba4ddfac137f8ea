package app

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/problem"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/evaluators"
	"github.com/attune/attune/internal/host"
)

// newHost prepares to run a problem's evaluator, built in or not.
func newHost(p *problem.Problem, log hclog.Logger) (*host.Host, error) {
	definition, isBuiltIn := evaluators.Lookup(p.Use)
	if resolved, err := filepath.EvalSymlinks(p.Setup.Dir); err == nil && !definition.KeepsLinks {
		p.Setup.Dir = resolved
	}
	if strings.Contains(p.Use, "/") {
		return host.NewExternal(p.Use, p.Setup, log)
	}
	if !isBuiltIn {
		const format = "there is no such evaluator%s; a plugin's path has a slash, as in ./%s"
		suggestion := usage.Suggest(strings.ToLower(p.Use), evaluators.Names())
		return nil, usage.KeyErrorf("evaluator.use", format, suggestion, p.Use)
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return host.New([]string{self, ServeCommand, definition.Name}, p.Setup, log)
}

// An openProblem has an evaluator running, which has described it.
type openProblem struct {
	*problem.Problem
	host        *host.Host
	evaluator   *host.Evaluator
	description *core.Description
}

// withEvaluator starts a problem's evaluator, calls do, and ends every process of the problem.
// An error about a setting gets its line.
func withEvaluator(ctx context.Context, console Console, p *problem.Problem, do func(*openProblem) error) error {
	h, err := newHost(p, console.logger())
	if err != nil {
		return p.Locate(err)
	}
	o := &openProblem{Problem: p, host: h, evaluator: h.NewEvaluator()}
	o.description, err = o.evaluator.Describe(ctx)
	if err == nil {
		err = do(o)
	}
	return errors.Join(p.Locate(err), h.Close())
}
