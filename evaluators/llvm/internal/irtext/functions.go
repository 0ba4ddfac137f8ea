package irtext

import (
	"regexp"
	"slices"
	"strings"
)

// A Function is one that a module defines.
type Function struct {
	Name string
	// Borrowed marks a body that is only there to be inlined: the function's
	// code is to come from another object.
	Borrowed bool
	// Frozen marks a function that the source forbids to optimise.
	Frozen bool
	// Inlinable marks a function that keeps its meaning in any caller, and whose
	// source does not ask for or against inlining.
	Inlinable bool
	// Copyable is the same, but also marks one that a dynamic linker could replace. clang inlines those,
	// if they are small.
	Copyable bool
	// Decided marks a function whose source asks for or against inlining.
	Decided bool
	// Lines counts those of its text, which has about one for each instruction.
	Lines int
}

var boundInModule = regexp.MustCompile(`^(dso_local|hidden|protected) `)

// Functions lists the functions that m defines, in order.
func (m *Module) Functions() (functions []Function) {
	called := map[string]bool{}
	features := map[string]bool{}
	for _, e := range m.globals {
		if e.kind != kindFunction {
			continue
		}
		_, after, _ := strings.Cut(m.attributes(e), `"target-features"="`)
		list, _, _ := strings.Cut(after, `"`)
		if !strings.Contains(m.attributes(e), " alwaysinline ") { // The wrappers of _FORTIFY_SOURCE have none.
			features[list] = true
		}
		for _, s := range e.refs {
			if name := e.at(s); name != e.name && strings.HasPrefix(e.text[s.end:], "(") {
				called[name] = true
			}
		}
	}
	for _, e := range m.globals {
		if e.kind != kindFunction {
			continue
		}
		linkage, rest := e.linkage()
		attributes := strings.Fields(m.attributes(e))
		decided := slices.ContainsFunc(attributes, decidesInlining)
		final := e.isLocal() || strings.HasSuffix(linkage, "_odr") || linkage == "available_externally" ||
			linkage == "" && boundInModule.MatchString(rest)
		copyable := called[e.name] && (final || linkage == "") && !decided && len(features) == 1
		functions = append(functions, Function{
			Name:      symbolName(e.name),
			Borrowed:  linkage == "available_externally",
			Frozen:    slices.Contains(attributes, "optnone"),
			Inlinable: copyable && final,
			Copyable:  copyable,
			Decided:   decided,
			Lines:     strings.Count(e.text, "\n"),
		})
	}
	return functions
}

// decidesInlining reports whether an attribute asks for inlining, or rules it out.
func decidesInlining(attribute string) bool {
	switch attribute {
	case "noinline", "alwaysinline", "naked", "strictfp", "null_pointer_is_valid":
		return true
	}
	return false
}

func (m *Module) attributes(function *entity) string {
	if _, number, ok := strings.Cut(function.qualifiers(), "#"); ok && m.byName["#"+number] != nil {
		return m.byName["#"+number].text
	}
	return ""
}
