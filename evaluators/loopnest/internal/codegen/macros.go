package codegen

import (
	"maps"
	"regexp"
	"slices"

	"github.com/attune/attune/evaluators/loopnest/internal/expr"
)

// macros has the definitions of those that generated code may use, by name.
var macros = map[string]string{
	"ATTUNE_HAS_TYPE": `#define ATTUNE_HAS_TYPE(x, type) __builtin_types_compatible_p(__typeof__(x), type)`,

	"ATTUNE_APART": `#define ATTUNE_APART(a, a_from, a_to, b, b_from, b_to) \
  ((__UINTPTR_TYPE__)(a) + (a_to) * (long)sizeof *(a) <= (__UINTPTR_TYPE__)(b) + (b_from) * (long)sizeof *(b) || \
   (__UINTPTR_TYPE__)(b) + (b_to) * (long)sizeof *(b) <= (__UINTPTR_TYPE__)(a) + (a_from) * (long)sizeof *(a))`,

	"ATTUNE_INDEPENDENT": `#ifdef __clang__
#define ATTUNE_INDEPENDENT
#else
#define ATTUNE_INDEPENDENT _Pragma("GCC ivdep")
#endif`,

	"ATTUNE_OMP": `#ifdef _OPENMP
#define ATTUNE_OMP(text) _Pragma(#text)
#else
#define ATTUNE_OMP(text)
#endif`,

	"ATTUNE_THREAD": `#ifdef _OPENMP
#define ATTUNE_THREAD __extension__({ extern int omp_get_thread_num(void); omp_get_thread_num(); })
#else
#define ATTUNE_THREAD 0
#endif`,

	"ATTUNE_WAIT": waitMacro,
}

func mentions(code, name string) bool {
	return regexp.MustCompile(`\b` + regexp.QuoteMeta(name) + `\b`).MatchString(code)
}

// withMacros defines those that some code uses, for that code alone.
func withMacros(code string) string {
	all := maps.Clone(macros)
	for _, m := range expr.Macros {
		all[m.Name] = "#define " + m.Name + "(a, b) " + m.Body
	}
	var before, after string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if mentions(code, name) {
			before += all[name] + "\n"
			after += "#undef " + name + "\n"
		}
	}
	return before + quiet + code + endOfQuiet + after
}

// Given constant sizes, gcc warns of iterations that it cannot rule out in a loop for the rest of a vector loop.
const (
	quiet = `#if defined __GNUC__ && !defined __clang__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Waggressive-loop-optimizations"
#endif
`
	endOfQuiet = `#if defined __GNUC__ && !defined __clang__
#pragma GCC diagnostic pop
#endif
`
)
