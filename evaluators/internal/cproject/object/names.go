package object

import (
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// Outlined is the name that [SourceName] gives to all the code that LLVM has outlined.
const Outlined = "(outlined code)"

// SourceName leaves out the suffixes that a compiler gives a symbol anew in each build, and spells C++ as its source does.
func SourceName(symbol string) string {
	if strings.HasPrefix(symbol, "OUTLINED_FUNCTION_") {
		return Outlined
	}
	name, _, _ := strings.Cut(symbol, ".")
	name = demangle.Filter(name, demangle.NoParams, demangle.NoTemplateParams)
	return strings.ToValidUTF8(name, "?")
}
