package csource

// This file preprocesses the regions with their numeric macros left in, and finds them in the tree.

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"github.com/attune/attune/evaluators/internal/csyntax"
)

// Signature is in the comment that heads a region which attune has written.
const Signature = "Tuned by attune"

var directiveLine = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*(\w+)`)

// Source returns the region as the user has written it.
func (r *Region) Source() string { return r.Text[r.Start:r.End] }

func (r *Region) markers() (begin, end string) {
	return fmt.Sprintf("attune_begin_%d_;", r.Start), fmt.Sprintf("attune_end_%d_;", r.Start)
}

func (f *File) expandRegions() error {
	var text strings.Builder
	body := f.body()
	done := 0
	for _, r := range f.Regions {
		if r.flaw = r.findFlaw(); r.flaw == "" {
			text.WriteString(body[done:r.Start] + r.marked())
			done = r.End
		}
	}
	lines, err := f.preprocess(text.String()+body[done:], f.Defines...)
	if err != nil {
		return err
	}
	f.unit, err = parse(lines)
	if err != nil {
		return err
	}
	for _, r := range f.Regions {
		if r.flaw == "" {
			r.findItems()
			r.checkPragmas()
		}
	}
	return nil
}

var (
	anyPragma = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*pragma\b.*`)
	// A hint says how to compile a loop, and not what it does.
	hint = regexp.MustCompile(`pragma\s+(GCC (ivdep|unroll|novector)|clang loop|(no)?unroll|ivdep|omp simd\s*$)`)
)

func (r *Region) checkPragmas() {
	for _, text := range anyPragma.FindAllString(r.Expanded, -1) {
		if !hint.MatchString(text) {
			const format = "has %q, which the code in its place could not follow; remove that, and for OpenMP set threads"
			r.flaw = fmt.Sprintf(format, strings.TrimSpace(text))
		}
	}
}

func (r *Region) findFlaw() string {
	for _, match := range directiveLine.FindAllStringSubmatch(r.code[r.Start:r.End], -1) {
		if match[1] != "pragma" {
			return fmt.Sprintf("has the directive #%s, which the code in its place could not follow; move that out", match[1])
		}
	}
	return ""
}

// marked returns the region between two statements that mark it, and with its numeric macros undefined.
func (r *Region) marked() string {
	maps.DeleteFunc(r.numbers, func(_, body string) bool {
		_, _, isNumber := parseMacro(body)
		return !isNumber
	})
	var hide, restore string
	for _, name := range slices.Sorted(maps.Keys(r.numbers)) {
		hide += fmt.Sprintf("#pragma push_macro(%q)\n#undef %s\n", name, name)
		restore += fmt.Sprintf("#pragma pop_macro(%q)\n", name)
	}
	begin, end := r.markers()
	return fmt.Sprintf("\n%s%s\n#line %d\n%s\n%s\n%s#line %d\n",
		hide, begin, r.lineAt(r.Start), r.Source(), end, restore, r.lineAt(r.End))
}

func (r *Region) findItems() {
	begin, end := r.markers()
	r.flaw = "must begin and end in the same block of a function; if it is the body of a loop or an if, put braces around it"
	each(r.unit.ast.TranslationUnit, func(function *cc.FunctionDefinition) {
		each(function, func(block *cc.CompoundStatement) {
			all := items(block)
			first := slices.IndexFunc(all, isMarker(begin))
			last := slices.IndexFunc(all, isMarker(end))
			if first < 0 || last < 0 {
				return
			}
			r.flaw = ""
			r.function = function
			r.Function = function.Declarator.Name()
			r.items, r.after = all[first+1:last], all[last+1:]
			for _, l := range r.unit.lines[all[first].Position().Line : all[last].Position().Line-1] {
				r.Expanded += l.text + "\n"
			}
		})
	})
}

func isMarker(text string) func(*cc.BlockItem) bool {
	return func(item *cc.BlockItem) bool {
		return item.Statement != nil && item.Statement.ExpressionStatement != nil && csyntax.Source(item) == text
	}
}
