// Package usage has the error for input that the user must correct, and helps to word it.
package usage

import (
	"errors"
	"fmt"
	"strings"
)

// An Error is a mistake on the command line or in a problem. attune exits with status 2 for it.
type Error struct {
	// Key names the setting at fault by its dotted path, such as "evaluator.sources". It may be empty.
	Key     string
	Message string
	// Path and Line are the place in a file. The reader of the problem file finds them from the Key.
	Path string
	Line int
}

// Errorf returns an [*Error] that is about no setting.
func Errorf(format string, args ...any) error {
	return &Error{Message: fmt.Sprintf(format, args...)}
}

// KeyErrorf returns an [*Error] about one setting.
func KeyErrorf(key, format string, args ...any) error {
	return &Error{Key: key, Message: fmt.Sprintf(format, args...)}
}

// Error has the form "path:line: key: message", without the parts that are not known.
func (e *Error) Error() string {
	var parts []string
	if e.Path != "" && e.Line > 0 {
		parts = append(parts, fmt.Sprintf("%s:%d", e.Path, e.Line))
	} else if e.Path != "" {
		parts = append(parts, e.Path)
	}
	if e.Key != "" {
		parts = append(parts, e.Key)
	}
	return strings.Join(append(parts, e.Message), ": ")
}

// Is reports whether err is, or wraps, an [*Error].
func Is(err error) bool {
	_, ok := errors.AsType[*Error](err)
	return ok
}

// AsKeyError returns the [*Error] in err, if it has one that is about a setting.
func AsKeyError(err error) (*Error, bool) {
	e, ok := errors.AsType[*Error](err)
	if !ok || e.Key == "" {
		return nil, false
	}
	return e, true
}
