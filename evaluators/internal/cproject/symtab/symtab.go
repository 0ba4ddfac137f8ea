// Package symtab has what a compiler tells of its functions and their calls, as the guards need it.
package symtab

import (
	"strings"

	"github.com/dustin/go-humanize/english"
)

// A Symbol is a function, a variable or an alias of a module.
type Symbol struct {
	Name string
	// IsFunction, IsAlias and neither tell the three apart. Defined says that the
	// module holds its body or contents, and is to emit them.
	IsFunction, IsAlias, Defined bool
	// Exported says that the symbol is kept for other objects, even if this one never uses it.
	Exported bool
	// IsLibrary says that LLVM knows it as a function of the C library. Only a module
	// that has been through the pass inferattrs can tell.
	IsLibrary bool
	// Section is the one that the source places a function or a variable in, or "".
	Section string
	// Parameters counts a function's, or is -1 if it takes any number.
	Parameters int
	Calls      []Call
	// MayClobberFramePointer says that a function has a frame pointer, and inline assembly that names x86's.
	MayClobberFramePointer bool
	// Addresses names the symbols that it uses in any way but to call them. It leaves out
	// the constants whose names change with the passes, such as strings and lookup tables.
	Addresses []string
}

const indirectPrefix = "(a pointer, "

// Indirect returns the callee of a call through a pointer with so many arguments.
func Indirect(arguments int) string {
	return indirectPrefix + "with " + english.Plural(arguments, "argument", "") + ")"
}

// IsIndirect reports whether a callee is one of [Indirect].
func IsIndirect(callee string) bool { return strings.HasPrefix(callee, indirectPrefix) }

// A Call is one call site.
type Call struct {
	Callee string
	// Tail says that the call can be a jump, which frees the caller's frame first.
	Tail bool
}
