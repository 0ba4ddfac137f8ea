package lto

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/internal/cproject"
)

// isIntroduced matches the functions of the C library that a pass may add a call of.
var isIntroduced = regexp.MustCompile(`^(` + strings.Join([]string{
	`bcmp`, `[cm]alloc`, `f?put[cs]`, `putchar`, `fwrite`, `mem(ccpy|r?chr|cmp|p?cpy|move|set)`,
	`v?sn?printf`, `[fs]?iprintf`, `st[pr]n?cpy`, `str(n?cat|r?chr|dup|lcat|lcpy|len|ncmp)`, `wcslen`,
	`(sqrt|cbrt|exp|exp2|exp10|ldexp|pow|log|log2|log10|sin|cos|sincos|tan|fabs|floor|ceil|round|trunc)[fl]?`,
	`(rint|nearbyint|fmin|fmax|copysign)[fl]?`,
}, "|") + `)$`).MatchString

// LibraryFunctions names those that a pass may add a call of, and that the link's bitcode defines, as
// firmware does with putchar. A linker drops such a function before the passes if nothing calls it yet,
// and a later call would then get the C library's. It needs [Link.Merge] first.
func (l *Link) LibraryFunctions() (names []string, err error) {
	for _, lib := range l.libraries {
		for _, member := range lib.members {
			if !isBitcode(member) {
				continue
			}
			m, err := l.llvm.Parse(member.Content)
			if err != nil {
				return nil, err
			}
			for _, f := range m.Functions() {
				if isIntroduced(f.Name) && f.IsExported() {
					names = append(names, f.Name)
				}
			}
			m.Close()
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// sharedDefinition matches the line in which a linker traces a symbol to a shared library.
var sharedDefinition = regexp.MustCompile(`(?m)\.so[.\d]*: (?:shared )?definition of ([^\s@]+)`)

// WithoutShared returns those of some imports that no shared library defines. Only those can
// take a member from an archive, and naming the others would add to the image's dynamic symbols.
// It needs [Link.Merge] first.
func (l *Link) WithoutShared(ctx context.Context, imports []string) ([]string, error) {
	command := l.merging.LinkTo(filepath.Join(l.scratch, "traced.bc"))
	command = command.With("-O0", "-Wl,-plugin-opt=emit-llvm", "-Wl,--no-demangle")
	for _, name := range imports {
		command = command.With("-Xlinker", "--trace-symbol="+name)
	}
	run := cproject.Diagnostics
	if l.IsLLD {
		run = cproject.Output
	}
	trace, err := run(ctx, l.dir, command.Words()...)
	isShared := map[string]bool{}
	for _, found := range sharedDefinition.FindAllStringSubmatch(trace, -1) {
		isShared[found[1]] = true
	}
	return slices.DeleteFunc(slices.Clone(imports), func(name string) bool { return isShared[name] }), err
}
