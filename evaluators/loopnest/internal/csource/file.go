// Package csource finds the regions of a C file, and reads each into a [scop.Region].
//
// The user's own compiler preprocesses the file. Within a region, macros that are plain numbers are left
// unexpanded, so that the code which replaces it follows them if they change.
package csource

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"modernc.org/cc/v4"
)

// A File is the user's, with its regions.
type File struct {
	Name, Text string
	// Defines are the flags that give macros the values of sizes.
	Defines []string
	// Headers are the files that it includes, apart from the system's.
	Headers []string
	Regions []*Region

	preprocessor Preprocessor
	sizes        map[string]int64
	unit         *unit
	lineStarts   []int
	// code is the text with spaces for its comments and strings.
	code string
}

// A Region is what stands between two pragmas, or else the body of a function.
type Region struct {
	*File
	Function string
	// Line is that on which it begins. It takes up the file's text from Start to End.
	Line, Start, End int
	// Expanded is its text after preprocessing.
	Expanded string

	// numbers has the macros that are left in that, with their bodies.
	numbers  map[string]string
	function *cc.FunctionDefinition
	// items are its own, and after those that follow it in its block.
	items, after []*cc.BlockItem
	// flaw, if set, is why it cannot be read.
	flaw string
}

// A SizeError is about an entry of sizes.
type SizeError struct{ error }

var pragma = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*pragma[ \t]+(scop|endscop)\b`)

// HasPragma reports whether a text seems to mark a region.
func HasPragma(text string) bool { return pragma.MatchString(text) }

// Read finds the regions of a text. Each of the sizes is a variable of that name, or else a macro.
func Read(name, text string, sizes map[string]int64, preprocessor Preprocessor) (*File, error) {
	f := &File{Name: name, Text: text, sizes: sizes, preprocessor: preprocessor, code: withoutComments(text)}
	offset := 0
	for line := range strings.Lines(text) {
		f.lineStarts = append(f.lineStarts, offset)
		offset += len(line)
	}
	if at := strings.Index(text, "/* "+Signature); at >= 0 {
		return nil, fmt.Errorf("%s:%d: attune has written this; tune the file that it was made from", name, f.lineAt(at))
	}
	if err := f.findDefines(); err != nil {
		return nil, err
	}
	lines, err := f.preprocess(f.body(), f.Defines...)
	if err != nil {
		return nil, err
	}
	f.Headers = f.headers(lines)
	if err := f.checkDefines(macros(lines)); err != nil {
		return nil, err
	}
	if err := f.findPragmas(lines); err != nil {
		return nil, err
	}
	if f.Regions == nil {
		if err := f.findFunctions(lines); err != nil {
			return nil, err
		}
	}
	return f, f.expandRegions()
}

const byteOrderMark = "\ufeff"

// body returns the text for the preprocessor, which is as long as the file's.
func (f *File) body() string {
	if rest, hasMark := strings.CutPrefix(f.Text, byteOrderMark); hasMark {
		return strings.Repeat(" ", len(byteOrderMark)) + rest
	}
	return f.Text
}

func (f *File) findDefines() error {
	lines, err := f.preprocess(f.body())
	if err != nil {
		return err
	}
	u, err := parse(lines)
	if err != nil {
		return err
	}
	variables := map[string]bool{}
	for d := range u.declarations {
		variables[d.Name()] = !u.lineOf(d).isSystem
	}
	var text strings.Builder
	for _, l := range lines {
		if !l.isSystem {
			text.WriteString(l.text + "\n")
		}
	}
	used := identifiers(text.String() + f.Text)
	for _, name := range slices.Sorted(maps.Keys(f.sizes)) {
		if !used[name] {
			return SizeError{fmt.Errorf("%s has no macro or variable %s", f.Name, name)}
		}
		if slices.ContainsFunc(u.ast.Scope.Nodes[name], isEnumerator) {
			return SizeError{fmt.Errorf("%s is an enumerator, whose value %s gives; remove it here", name, f.Name)}
		}
		if !variables[name] {
			f.Defines = append(f.Defines, fmt.Sprintf("-D%s=%d", name, f.sizes[name]))
		}
	}
	return nil
}

func isEnumerator(node cc.Node) bool {
	_, ok := node.(*cc.Enumerator)
	return ok
}

func (f *File) checkDefines(defined map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(f.sizes)) {
		body, isMacro := defined[name]
		if value, _, _ := parseMacro(body); isMacro && value != f.sizes[name] {
			const format = "%s defines %s as%s, whatever the flags say; put #ifndef %[2]s around that, or remove it here"
			return SizeError{fmt.Errorf(format, f.Name, name, body)}
		}
	}
	return nil
}

var word = regexp.MustCompile(`[A-Za-z_]\w*`)

func identifiers(text string) map[string]bool {
	found := map[string]bool{}
	for _, name := range word.FindAllString(text, -1) {
		found[name] = true
	}
	return found
}

// offsetOf returns that of the start of a line, counted from 1.
func (f *File) offsetOf(number int) int {
	if number > len(f.lineStarts) {
		return len(f.Text)
	}
	return f.lineStarts[max(1, number)-1]
}

func (f *File) lineAt(offset int) int { return 1 + strings.Count(f.Text[:offset], "\n") }

func (f *File) lineText(number int) string { return f.body()[f.offsetOf(number):f.offsetOf(number+1)] }

func (f *File) findPragmas(lines []line) error {
	var open *Region
	for i, l := range lines {
		match := pragma.FindStringSubmatch(l.text)
		switch {
		case match == nil:
		case l.file != f.Name || !pragma.MatchString(f.lineText(l.number)):
			return fmt.Errorf("%s:%d: #pragma %s must be a line of %s itself", l.file, l.number, match[1], f.Name)
		case match[1] == "scop" && open == nil:
			open = &Region{File: f, Line: l.number, Start: f.offsetOf(l.number + 1), numbers: macros(lines[:i])}
		case match[1] == "endscop" && open != nil:
			open.End = f.offsetOf(l.number)
			f.Regions = append(f.Regions, open)
			open = nil
		default:
			return fmt.Errorf("%s:%d: this #pragma %s has no partner; scop and endscop take turns", l.file, l.number, match[1])
		}
	}
	if open != nil {
		return fmt.Errorf("%s:%d: this #pragma scop has no #pragma endscop after it", f.Name, open.Line)
	}
	return nil
}

var commentOrString = regexp.MustCompile(`(?s)/\*.*?\*/|//[^\n]*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`)

func withoutComments(text string) string {
	return commentOrString.ReplaceAllStringFunc(text, func(text string) string {
		blank := []byte(text)
		for i := range blank {
			if blank[i] != '\n' {
				blank[i] = ' '
			}
		}
		return string(blank)
	})
}

// findFunctions takes the body of each function that has a for loop, and returns nothing.
func (f *File) findFunctions(lines []line) error {
	u, err := parse(lines)
	if err != nil {
		return err
	}
	searched := 0
	each(u.ast.TranslationUnit, func(function *cc.FunctionDefinition) {
		body := function.CompoundStatement
		first := u.lineOf(body)
		if first.file != f.Name {
			return
		}
		start, end := findBlock(f.code, max(searched, f.offsetOf(first.number)))
		searched = end
		if hasWord(function.DeclarationSpecifiers, "void") && hasWord(body, "for") && f.lineAt(start) == first.number {
			numbers := macros(lines[:body.Position().Line])
			f.Regions = append(f.Regions, &Region{File: f, Line: first.number, Start: start, End: end, numbers: numbers})
		}
	})
	if f.Regions == nil {
		return fmt.Errorf("%s has nothing to tune; put the lines #pragma scop and #pragma endscop around its loops", f.Name)
	}
	return nil
}

// findBlock returns what lies between the next brace and its partner.
func findBlock(code string, from int) (start, end int) {
	start = from + strings.IndexByte(code[from:], '{') + 1
	depth := 1
	for end = start; end < len(code); end++ {
		depth += map[byte]int{'{': 1, '}': -1}[code[end]]
		if depth == 0 {
			break
		}
	}
	return start, end
}
