// Package setting has what all evaluators need to refuse a key of [evaluator].
package setting

import (
	"github.com/attune/attune/core"
	"github.com/attune/attune/core/usage"
)

// Errorf returns the error for a key of [evaluator], which attune reports with its line in the problem file.
func Errorf(key, format string, args ...any) error {
	return usage.KeyErrorf("evaluator."+key, format, args...)
}

// HasSpace reports whether the problem defines a space, which an evaluator with its own must refuse.
func HasSpace(setup core.Setup) bool {
	return len(setup.Space.Params)+len(setup.Space.Phases)+len(setup.Space.Constraints)+len(setup.Space.Starts) > 0
}
