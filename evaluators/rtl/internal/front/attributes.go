package front

// modernc.org/cc v4.36 refuses GNU attributes in some places where gcc takes them, and
// ignores some that change a layout: packed on an enum, and aligned without a number. This
// file rewrites a preprocessed source into one that has the same meaning and that cc reads right.

import (
	"math"
	"reflect"
	"slices"
	"strings"

	"modernc.org/cc/v4"
)

var (
	// meaningful are the attributes that bear on a program here, or are refused later. The rest are dropped.
	meaningful = strings.Fields("packed aligned vector_size transparent_union weak alias constructor destructor cleanup")
	// unsupported are those that cc would ignore in some places.
	unsupported = strings.Fields("mode scalar_storage_order")

	qualifiers = strings.Fields("const volatile _Atomic __const __volatile __volatile__")
	basicTypes = strings.Fields("void char short int long float double signed unsigned _Bool __signed__")
)

const (
	attributeKeyword = "__attribute__"
	packedAttribute  = attributeKeyword + "((packed))"
)

// A rewriting is a source in which each attribute is one token.
type rewriting struct {
	tokens []token
	// packed has the underlying type of each packed enum, by the index of its opening brace.
	packed map[int]string
	// needed says that cc would misread the source, even if it accepts it.
	needed bool
}

func rewrite(tokens []token) *rewriting {
	r := &rewriting{packed: map[int]string{}}
	r.gatherAttributes(tokens)
	r.splitMembers()
	r.findPackedEnums()
	return r
}

func isAttribute(text string) bool { return strings.HasPrefix(text, attributeKeyword+"((") }

// gatherAttributes copies the tokens, with one for each attribute that has a meaning.
func (r *rewriting) gatherAttributes(tokens []token) {
	space := ""
	for i := 0; i < len(tokens); i++ {
		t := tokens[i]
		t.space = space + t.space
		space = ""
		isList := textAt(tokens, i+1) == "(" && textAt(tokens, i+2) == "("
		if t.text != attributeKeyword && t.text != "__attribute" || !isList {
			r.tokens = append(r.tokens, t)
			continue
		}
		space = t.space + " "
		end := closing(tokens, i+2)
		for j := i + 3; j < end; j++ {
			name, arguments := strings.Trim(tokens[j].text, "_"), ""
			if name != "," && textAt(tokens, j+1) == "(" {
				last := closing(tokens, j+1)
				arguments = join(tokens[j+1 : last+1])
				j = last
			}
			if slices.Contains(unsupported, name) {
				panic(&Error{t.place + ":1", "the attribute " + name + " is not supported"})
			}
			if name == "aligned" && arguments == "" {
				arguments = "(8)" // It is the largest that any type needs.
				r.needed = true
			}
			if slices.Contains(meaningful, name) {
				r.tokens = append(r.tokens, token{space, attributeKeyword + "((" + name + arguments + "))", t.place})
				space = " "
			}
		}
		i = closing(tokens, i+1)
	}
}

func join(tokens []token) string {
	var text strings.Builder
	for _, t := range tokens {
		text.WriteString(t.space + t.text)
	}
	return text.String()
}

// afterAttributes returns the index of the first token from i on that is no attribute.
func (r *rewriting) afterAttributes(i int) int {
	for isAttribute(textAt(r.tokens, i)) {
		i++
	}
	return i
}

// afterTag returns the index of what follows a struct, union or enum keyword, its attributes and its tag.
func (r *rewriting) afterTag(keyword int) int {
	i := r.afterAttributes(keyword + 1)
	if textAt(r.tokens, i) != "{" {
		i++
	}
	return i
}

// splitMembers turns "int a ATTRIBUTE, b;" in a record into "int a ATTRIBUTE; int b;".
func (r *rewriting) splitMembers() {
	for keyword, t := range r.tokens {
		if t.text != "struct" && t.text != "union" || textAt(r.tokens, r.afterTag(keyword)) != "{" {
			continue
		}
		open := r.afterTag(keyword)
		start, end := open+1, closing(r.tokens, open)
		for i := start; i < end; i = closing(r.tokens, i) + 1 {
			switch text := r.tokens[i].text; {
			case text == ";":
				start = i + 1
			case text == "," && (isAttribute(r.tokens[i-1].text) || isAttribute(r.tokens[i+1].text)):
				if specifiers := r.specifiers(start); specifiers != "" {
					r.tokens[i].text = "; " + specifiers
				}
			}
		}
	}
}

// specifiers returns the text of those that begin a member's declaration, or nothing if
// they define a type and so cannot be repeated.
func (r *rewriting) specifiers(start int) string {
	text, hasType := "", false
	for i := start; i < len(r.tokens); i++ {
		switch word := r.tokens[i].text; {
		case word == "{":
			return ""
		case isAttribute(word), slices.Contains(qualifiers, word), word == "struct", word == "union", word == "enum":
		case slices.Contains(basicTypes, word), !hasType:
			hasType = true
		default:
			return text
		}
		text += r.tokens[i].text + " "
	}
	return ""
}

// findPackedEnums takes the attributes off enums' keywords, and packed off their closing braces.
func (r *rewriting) findPackedEnums() {
	for keyword, t := range r.tokens {
		if t.text != "enum" {
			continue
		}
		open := r.afterTag(keyword)
		isDefinition := textAt(r.tokens, open) == "{"
		isPacked := false
		for i := r.afterAttributes(keyword+1) - 1; i > keyword; i-- {
			isPacked = isPacked || r.tokens[i].text == packedAttribute
			r.tokens[i].text = ""
		}
		if !isDefinition {
			continue
		}
		after := closing(r.tokens, open) + 1
		for i := r.afterAttributes(after) - 1; i >= after; i-- {
			if r.tokens[i].text == packedAttribute {
				isPacked = true
				r.tokens[i].text = ""
			}
		}
		if isPacked {
			r.packed[open] = "long long"
			r.needed = true
		}
	}
}

// source returns the text, and the packed enums by the offsets of their opening braces in it.
func (r *rewriting) source() (string, map[int]int) {
	var text strings.Builder
	braces := map[int]int{}
	for i, t := range r.tokens {
		text.WriteString(t.space)
		if underlying, ok := r.packed[i]; ok {
			text.WriteString(" : " + underlying + " ")
			braces[text.Len()] = i
		}
		text.WriteString(t.text)
	}
	return text.String() + "\n", braces
}

// translate gives each packed enum the smallest type for its values. Those are known only
// after a translation, and may depend on the size of an earlier enum, so it repeats until
// no type changes.
func (r *rewriting) translate(translate func(text string) (*cc.AST, error)) (*cc.AST, error) {
	for {
		text, braces := r.source()
		ast, err := translate(text)
		if err != nil {
			return nil, err
		}
		changed := false
		walk(reflect.ValueOf(ast.TranslationUnit), func(n any) {
			enum, ok := n.(*cc.EnumSpecifier)
			if !ok || enum.Case != cc.EnumSpecifierDef {
				return
			}
			if brace, isPacked := braces[enum.Token3.Position().Offset]; isPacked {
				underlying := smallestType(enum)
				changed = changed || underlying != r.packed[brace]
				r.packed[brace] = underlying
			}
		})
		if !changed {
			return ast, nil
		}
	}
}

func smallestType(enum *cc.EnumSpecifier) string {
	var low, high int64
	for list := enum.EnumeratorList; list != nil; list = list.EnumeratorList {
		var value int64
		switch x := list.Enumerator.Value().(type) {
		case cc.Int64Value:
			value = int64(x)
		case cc.UInt64Value:
			value = int64(min(x, math.MaxInt64))
		}
		low, high = min(low, value), max(high, value)
	}
	for i, name := range []string{"char", "short", "int"} {
		values := int64(1) << (8 << i)
		if low == 0 && high < values {
			return "unsigned " + name
		}
		if low >= -values/2 && high < values/2 {
			return "signed " + name
		}
	}
	if low == 0 {
		return "unsigned long long"
	}
	return "long long"
}
