package irtext

import (
	"regexp"
	"slices"
	"strings"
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

// "#pragma clang section" gives an attribute in older LLVMs, and a section in newer ones.
var sectionName = regexp.MustCompile(`(?: section |"implicit-section-name"=)"([^"]*)"`)

var framePointerInAssembly = regexp.MustCompile(`(?i) asm .*\b[er]?bpl?\b`)

// clang itself puts the initialisers of C++ here, only to keep them together.
const startupSection = ".text.startup"

var isCompilersOwn = regexp.MustCompile(
	`^@"?(\.?str\b|switch\.table\.|reltable\.|__const\.|anon\.|attune\.unnamed)`,
).MatchString

// Symbols lists them in the module's order.
func (m *Module) Symbols() []Symbol {
	symbols := make([]Symbol, len(m.globals))
	for i, e := range m.globals {
		symbols[i] = m.symbol(e)
	}
	return symbols
}

// OwnFunction returns the one function that a piece defines.
func (m *Module) OwnFunction() Symbol { return m.symbol(m.ownFunction()) }

func (m *Module) symbol(e *entity) Symbol {
	linkage, _ := e.linkage()
	s := Symbol{
		Name:       symbolName(e.name),
		IsFunction: e.isFunction(),
		IsAlias:    e.kind == kindAlias,
		Defined:    !e.isImport() && linkage != "available_externally",
		Exported:   !e.isImport() && !e.isDiscardable(),
		Addresses:  e.addresses(),
	}
	if e.kind == kindVariable {
		if found := sectionName.FindStringSubmatch(e.text); found != nil {
			s.Section = found[1]
		}
	}
	if e.kind == kindDeclaration {
		attributes := m.attributes(e)
		s.IsLibrary = strings.Contains(attributes, " nofree ") || strings.Contains(attributes, " allockind(")
	}
	if e.kind == kindFunction {
		s.Calls = e.calls()
		s.MayClobberFramePointer = strings.Contains(m.attributes(e), `"frame-pointer"="all"`) &&
			strings.Contains(e.text, " asm ") && framePointerInAssembly.MatchString(e.text)
		heading, _, _ := strings.Cut(e.text, "\n")
		_, parameters, _ := strings.Cut(heading, e.name+"(")
		s.Parameters = countItems(parameters)
		if strings.Contains(parameters, "...)") {
			s.Parameters = -1
		}
		if found := sectionName.FindStringSubmatch(heading + m.attributes(e)); found != nil && found[1] != startupSection {
			s.Section = found[1]
		}
	}
	return s
}

func (e *entity) addresses() (names []string) {
	for _, ref := range e.refs {
		name := e.at(ref)
		isOwnName := ref.start == 0
		isCallee := strings.HasPrefix(e.text[ref.end:], "(")
		isLabel := strings.HasSuffix(e.text[:ref.start], "blockaddress(")
		if name[0] == '@' && !isOwnName && !isCallee && !isLabel && !isCompilersOwn(name) {
			names = append(names, symbolName(name))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
