package irtext

import (
	"regexp"
	"strings"

	"github.com/attune/attune/core"
)

// Stamps tell whether code is as it was. They leave out what changes from one checkout or day to the next, or with an
// edit elsewhere: the text of strings, the lines of assertions, and the numbers that LLVM gives to tell names apart.
type Stamps struct {
	// Functions has one for each definition. It covers the declarations and the variables that this names.
	Functions map[string]core.Hash
	// Data covers the variables that no function names, and all else that belongs to no function.
	Data core.Hash
}

var (
	// textConstant matches a string of C. Paths and dates are among them.
	textConstant = regexp.MustCompile(`\[\d+ x i8\] c"(?:[^"\\]|\\0[9AD]|\\22|\\\\|\\[89A-F][0-9A-F])*\\00"(, align \d+)?`)
	// placeOfAssembly matches the metadata that says where in its source some inline assembly is.
	placeOfAssembly = regexp.MustCompile(`^ = !\{i64 \d+(, i64 \d+)*\}`)
	// assertion matches a call that reports one, with the hash of a string such as its file's name.
	assertion = regexp.MustCompile(`(?m)^.*call void @\w*(?i:assert)\w*\(.*ptr [a-z ]*[0-9a-f]{32}[,)].*$`)
	// literalName matches those that clang gives to strings, and timeOrPath the text of another array that no edit changes.
	literalName  = regexp.MustCompile(`^@"?(\.str|__func__|__FUNCTION__|__PRETTY_FUNCTION__)`)
	timeOrPath   = regexp.MustCompile(`\d\d:\d\d:\d\d|[A-Z][a-z][a-z] [ \d]\d \d{4}|c"[^"]*/[\w-]+\.[ch]`)
	lineNumber   = regexp.MustCompile(`i32 (noundef )?(signext )?\d+`)
	numberOfName = regexp.MustCompile(`\.\d+$`)
)

// WithoutNumber returns a name without the number that tells it from another.
func WithoutNumber(name string) string {
	if name == "" || !isDigit(name[len(name)-1]) {
		return name
	}
	return numberOfName.ReplaceAllString(name, "")
}

// Stamps returns the module's.
func (m *Module) Stamps() Stamps {
	s := &stamper{module: m, known: map[*entity]string{}, imports: map[*entity]string{}}
	stamps := Stamps{Functions: map[string]core.Hash{}}
	_, target, _ := strings.Cut(m.header, "target ")
	data := []string{target, m.asm}
	for _, e := range m.globals {
		if e.kind == kindFunction {
			stamps.Functions[symbolName(e.name)] = core.HashOf(s.spell(e, s.withImport))
		}
	}
	for _, e := range m.globals {
		isCovered := e.kind == kindFunction || e.kind == kindVariable && s.imports[e] != ""
		if !isCovered && !e.isImport() && !e.isPrivate() {
			data = append(data, s.spell(e, s.byName))
		}
	}
	for _, e := range m.namedNodes {
		if e.name != "!llvm.ident" {
			data = append(data, s.spell(e, s.byName))
		}
	}
	stamps.Data = core.HashOf(data...)
	return stamps
}

func (e *entity) isPrivate() bool {
	linkage, _ := e.linkage()
	return linkage == "private" && e.kind == kindVariable
}

// A stamper spells entities in a way that does not depend on the rest of their module.
type stamper struct {
	module *Module
	// known has the hashes of the entities that only their content tells apart, and imports those of the globals.
	known, imports map[*entity]string
}

// spell returns an entity's text without its own name, and with each other name in the form that a function gives it.
func (s *stamper) spell(e *entity, form func(*entity) string) string {
	var text strings.Builder
	written := int32(0)
	for _, ref := range e.refs {
		if named := s.module.byName[e.at(ref)]; named != nil {
			text.WriteString(e.text[written:ref.start])
			if named.name != e.name {
				text.WriteString(form(named))
			}
			written = ref.end
		}
	}
	text.WriteString(e.text[written:])
	return withoutPlaces(e, text.String())
}

func withoutPlaces(e *entity, text string) string {
	switch k := e.kind; {
	case k == kindVariable && (literalName.MatchString(e.name) || timeOrPath.MatchString(text)):
		return textConstant.ReplaceAllString(text, "text")
	case k == kindNode && placeOfAssembly.MatchString(text):
		return ""
	case k == kindFunction && (strings.Contains(text, "ssert") || strings.Contains(text, "SSERT")):
		return assertion.ReplaceAllStringFunc(text, func(line string) string { return lineNumber.ReplaceAllString(line, "") })
	}
	return text
}

func (s *stamper) byName(e *entity) string {
	if e.kind == kindComdat || e.name[0] == '@' && !e.isPrivate() {
		return WithoutNumber(e.name)
	}
	if _, isKnown := s.known[e]; !isKnown {
		s.known[e] = "" // It may lead back to itself.
		s.known[e] = core.HashOf(s.spell(e, s.byName)).String()
	}
	return s.known[e]
}

// withImport adds to the name of a global all that a function can see of it.
func (s *stamper) withImport(e *entity) string {
	if e.name[0] != '@' || e.isPrivate() {
		return s.byName(e)
	}
	if s.imports[e] == "" {
		visible := e
		if e.kind != kindVariable {
			visible = e.asImport()
		}
		s.imports[e] = s.byName(e) + core.HashOf(s.spell(visible, s.byName)).String()
	}
	return s.imports[e]
}
