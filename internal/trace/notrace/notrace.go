// Package notrace marks the context of a timed call, whose programs tracing must not slow down.
//
// It is apart from package trace so that a plugin can set the mark without linking the tracer.
package notrace

import "context"

type key struct{}

// Mark returns a context under which no program is traced.
func Mark(ctx context.Context) context.Context { return context.WithValue(ctx, key{}, true) }

// IsMarked reports whether ctx descends from one that [Mark] returned.
func IsMarked(ctx context.Context) bool { return ctx.Value(key{}) != nil }
