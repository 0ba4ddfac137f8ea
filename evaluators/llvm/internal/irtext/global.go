package irtext

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// This file reads and rewrites the first line of a function or variable.

var (
	linkages = []string{
		"private", "internal", "available_externally", "linkonce", "linkonce_odr",
		"weak", "weak_odr", "common", "appending", "extern_weak", "external",
	}
	// The word that ends the qualifiers of a variable, an alias or an ifunc.
	kindWord     = regexp.MustCompile(` (global|constant|alias|ifunc) `)
	aliasWord    = regexp.MustCompile(` (alias|ifunc) $`)
	threadLocal  = regexp.MustCompile(` thread_local(\(\w+\))?`)
	addressSpace = regexp.MustCompile(` addrspace\(\d+\)`)
	comdat       = regexp.MustCompile(`, comdat(\(\$.*?\))?(, align \d+)?((?:, ![^"]*)?(?: #\d+)?\n)$`)
	// What a declaration may keep of the words after a definition's parameters.
	afterParameters = regexp.MustCompile(`^( (local_)?unnamed_addr)?( addrspace\(\d+\))?( #\d+)?`)
	blockAddress    = regexp.MustCompile(`blockaddress\((@[-\w$.]+|@"[^"]*"),`)
)

func (e *entity) isFunction() bool { return e.kind == kindFunction || e.kind == kindDeclaration }

// body returns the text from the linkage on.
func (e *entity) body() string {
	if e.isFunction() {
		_, body, _ := strings.Cut(e.text, " ")
		return body
	}
	return strings.TrimPrefix(e.text, e.name+" = ")
}

// linkage returns "" for a definition that all can see, and the text after it.
func (e *entity) linkage() (linkage, rest string) {
	if word, rest, _ := strings.Cut(e.body(), " "); slices.Contains(linkages, word) {
		return word, rest
	}
	return "", e.body()
}

func (e *entity) isLocal() bool {
	linkage, _ := e.linkage()
	return linkage == "private" || linkage == "internal"
}

// isDiscardable reports whether e is dropped when nothing uses it.
func (e *entity) isDiscardable() bool {
	linkage, _ := e.linkage()
	return e.isLocal() || linkage == "available_externally" || strings.HasPrefix(linkage, "linkonce")
}

// isImport reports whether e has no body or contents.
func (e *entity) isImport() bool {
	linkage, _ := e.linkage()
	return e.kind == kindDeclaration || linkage == "external" || linkage == "extern_weak"
}

// qualifiers returns, for a variable or alias, its words up to its type; for a
// function, those after its parameters that a declaration may keep.
func (e *entity) qualifiers() string {
	if e.isFunction() {
		return afterParameters.FindString(e.text[e.endOfParameters():])
	}
	body := " " + e.body()
	if found := kindWord.FindStringIndex(body); found != nil {
		return body[:found[1]]
	}
	return ""
}

func (e *entity) endOfParameters() int {
	depth := 0
	for i := strings.Index(e.text, e.name) + len(e.name); i < len(e.text); i++ {
		switch e.text[i] {
		case '"':
			i = endOfString(e.text, i) - 1
		case '(':
			depth++
		case ')':
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return len(e.text)
}

// address returns a constant of type ptr that points to e.
func (e *entity) address() string {
	if space := addressSpace.FindString(e.qualifiers()); space != "" {
		return fmt.Sprintf("ptr addrspacecast (ptr%s %s to ptr)", space, e.name)
	}
	return "ptr " + e.name
}

// labelOwner returns the function whose labels a variable holds, or "". Labels
// are numbered anew by every pass, so the variable must travel with it.
func (e *entity) labelOwner() string {
	if e.kind != kindVariable || !strings.Contains(e.text, "blockaddress(") {
		return ""
	}
	for _, found := range blockAddress.FindAllStringSubmatchIndex(e.text, -1) {
		if slices.Contains(e.refs, span{int32(found[2]), int32(found[3])}) {
			return e.text[found[2]:found[3]]
		}
	}
	return ""
}

// stub declares the name of e, and nothing about it.
func (e *entity) stub() *entity {
	words := e.qualifiers()
	qualifiers := threadLocal.FindString(words) + addressSpace.FindString(words)
	return newEntity(fmt.Sprintf("%s = external%s global i8\n", e.name, qualifiers))
}

// asImport returns e as other modules see it: a function without its body, and
// a variable whose contents can be read but are not emitted.
func (e *entity) asImport() *entity {
	linkage, rest := e.linkage()
	if e.isLocal() {
		rest = "dso_local " + rest
	}
	switch {
	case e.isImport():
		return e
	case e.kind == kindFunction:
		dropped := len(e.text) - e.endOfParameters()
		return newEntity("declare " + rest[:max(0, len(rest)-dropped)] + e.qualifiers() + "\n")
	case e.kind == kindAlias, e.labelOwner() != "":
		return e.stub()
	}
	if (linkage == "weak" || linkage == "linkonce") && strings.HasSuffix(e.qualifiers(), " constant ") {
		// The linker may choose other contents.
		rest = strings.Replace(rest, "constant ", "global ", 1)
	}
	if strings.Contains(rest, ", comdat") {
		rest = comdat.ReplaceAllString(rest, "$2$3")
	}
	return newEntity(e.name + " = available_externally " + rest)
}
