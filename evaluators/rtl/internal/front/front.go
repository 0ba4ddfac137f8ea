// Package front turns C into naive RTLs. It has modernc.org/cc parse the source and
// lay out the types; the types of expressions and the values of constants are its own.
package front

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"github.com/attune/attune/evaluators/rtl/internal/ir"
)

// Options are what a compiler's flags say.
type Options struct {
	// Dir is the folder that names are relative to.
	Dir      string
	Includes []string
	// Defines are NAME or NAME=VALUE.
	Defines []string
	// Library has the standard headers in its folder "include".
	Library fs.FS
	// Read, if set, is told the path of each of the user's files.
	Read func(path string)
}

// LibraryRoot begins the names of the files of Options.Library.
const LibraryRoot = "<library>/"

// An Error is a fault in the source.
type Error struct{ Place, Message string }

func (e *Error) Error() string { return e.Place + ": " + e.Message }

func fail(at cc.Node, format string, args ...any) {
	panic(&Error{at.Position().String(), fmt.Sprintf(format, args...)})
}

func quote(n cc.Node) string {
	return fmt.Sprintf("%.60q", strings.Join(strings.Fields(cc.NodeSource(n)), " "))
}

// Compile translates the files of a program.
func Compile(files []string, o Options) (_ *ir.Program, err error) {
	p := newProgram()
	var file string
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *Error:
			err = cause
		default:
			// The parser accepts some C that is not valid, and gives up on other.
			err = &Error{p.place(file), fmt.Sprintf("this is not valid C, or not supported (%.200v)", cause)}
		}
	}()
	cache := &cc.SourceCache{}
	for _, file = range files {
		p.at = nil
		ast, err := parse(file, o, cache)
		if err != nil {
			return nil, err
		}
		p.translate(ast)
	}
	return p.finish(), nil
}

const predefined = `int __predefined_declarator;
typedef unsigned __predefined_size_t, __predefined_wchar_t;
typedef int __predefined_ptrdiff_t;
#define __STDC__ 1
#define __STDC_HOSTED__ 1
#define __STDC_VERSION__ 199901L
#define __attune__ 1
#define __arm__ 1
#define __ARMEL__ 1
#define __ILP32__ 1
#define __CHAR_UNSIGNED__ 1
#define __CHAR_BIT__ 8
#define __SIZE_TYPE__ unsigned
#define __PTRDIFF_TYPE__ int
#define __ORDER_LITTLE_ENDIAN__ 1234
#define __ORDER_BIG_ENDIAN__ 4321
#define __BYTE_ORDER__ 1234
#define __extension__
#define __builtin_expect(value, expected) (value)
#define __builtin_offsetof(type, member) ((unsigned)&((type *)0)->member)
char *__attune_varargs(void);
double __attune_sqrt(double), __attune_fabs(double);
`

var macroName = regexp.MustCompile(`^[A-Za-z_]\w*(\([\w, .]*\))?$`)

// CheckDefine returns an error unless a text is NAME or NAME=VALUE.
func CheckDefine(define string) error {
	if name, _, _ := strings.Cut(define, "="); !macroName.MatchString(name) || strings.ContainsAny(define, "\r\n") {
		return fmt.Errorf("%q defines no macro; write NAME or NAME=VALUE, on one line", define)
	}
	return nil
}

// theEnd names a declaration that follows every file. Without it, cc's typeQualifierList
// never returns from a file that ends after a pointer's star.
const theEnd = "<the end>"

func parse(file string, o Options, cache *cc.SourceCache) (*cc.AST, error) {
	abi, err := cc.NewABI("linux", "arm")
	if err != nil {
		return nil, err
	}
	files, search := &fileSystem{Options: o}, append(o.Includes[:len(o.Includes):len(o.Includes)], LibraryRoot+"include")
	config := &cc.Config{
		ABI: abi, FS: files, FSOnly: true, ABILayout: true, UnsignedEnums: true, IgnoreNegativeShiftAmounts: true, ExpansionLimit: maxExpansion,
		IncludePaths: append([]string{""}, search...), SysIncludePaths: search, SourceCache: cache, HasBuiltin: func(string) bool { return false },
	}
	var flags string
	for _, define := range o.Defines {
		name, value, given := strings.Cut(define, "=")
		if !given {
			value = "1"
		}
		flags += fmt.Sprintf("#define %s %s\n", name, value)
	}
	text, err := files.read(file)
	if err != nil {
		return nil, err
	}
	sources := []cc.Source{{Name: "<predefined>", Value: predefined}, {Name: "<flags>", Value: flags + "\n"}, {Name: file, Value: text}, {Name: theEnd, Value: "_Static_assert(1, \"\");\n"}}
	translate := func(sources ...cc.Source) (*cc.AST, error) {
		config.PragmaHandler = pragmas()
		ast, err := cc.Translate(config, sources)
		config.PragmaHandler = pragmas()
		if files.fault != nil {
			return nil, files.fault
		} else if err != nil {
			return nil, explain(file, err, config, sources)
		}
		return ast, nil
	}
	if strings.HasPrefix(file, LibraryRoot) {
		return translate(sources...)
	}
	hasAttributes, err := survey(*config, o, slices.Clone(sources[:3]), text)
	if err != nil {
		return nil, err
	}
	ast, err := translate(sources...)
	if !hasAttributes {
		return ast, err
	}
	tokens, failure := expand(*config, o, slices.Clone(sources[:3]), text)
	if failure != nil {
		return nil, cmp.Or(err, failure)
	}
	rewritten := rewrite(tokens)
	if err == nil && !rewritten.needed {
		return ast, nil
	}
	ast, failure = rewritten.translate(func(text string) (*cc.AST, error) {
		return translate(cc.Source{Name: file, Value: text}, sources[3])
	})
	if sameMessage(err, failure) {
		return nil, err // It has the more exact place.
	}
	return ast, failure
}

func sameMessage(a, b error) bool {
	first, _ := errors.AsType[*Error](a)
	second, _ := errors.AsType[*Error](b)
	return first != nil && second != nil && first.Message == second.Message
}

// survey checks the limits on a file, which is the last of the sources, once its macros are
// expanded. They can nest deeper than their source does.
func survey(config cc.Config, o Options, sources []cc.Source, text []byte) (hasAttributes bool, err error) {
	config.FS = &fileSystem{Options: o, edit: markEntry}
	config.SourceCache = nil
	config.PragmaHandler = pragmas()
	last := &sources[len(sources)-1]
	last.Value = markEntry(last.Name, text)
	var (
		limits   nesting
		expanded strings.Builder
	)
	// The next pass reports its other errors, with their right lines.
	_ = cc.Preprocess(&config, sources, io.MultiWriter(&limits, &expanded))
	if limits.fault != "" {
		return false, &Error{last.Name, "once its macros are expanded, " + limits.fault}
	}
	return strings.Contains(expanded.String(), "__attribute"), nil
}
