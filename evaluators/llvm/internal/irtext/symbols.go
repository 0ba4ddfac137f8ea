package irtext

import (
	"regexp"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/internal/cproject/symtab"
)

// "#pragma clang section" gives an attribute in older LLVMs, and a section in newer ones.
var sectionName = regexp.MustCompile(`(?: section |"implicit-section-name"=)"([^"]*)"`)

var framePointerInAssembly = regexp.MustCompile(`(?i) asm .*\b[er]?bpl?\b`)

// clang itself puts the initialisers of C++ here, only to keep them together.
const startupSection = ".text.startup"

var isCompilersOwn = regexp.MustCompile(
	`^@"?(\.?str\b|switch\.table\.|reltable\.|__const\.|anon\.|attune\.unnamed)`,
).MatchString

// Symbols lists them in the module's order.
func (m *Module) Symbols() []symtab.Symbol {
	symbols := make([]symtab.Symbol, len(m.globals))
	for i, e := range m.globals {
		symbols[i] = m.symbol(e)
	}
	return symbols
}

// OwnFunction returns the one function that a piece defines.
func (m *Module) OwnFunction() symtab.Symbol { return m.symbol(m.ownFunction()) }

func (m *Module) symbol(e *entity) symtab.Symbol {
	linkage, _ := e.linkage()
	s := symtab.Symbol{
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
