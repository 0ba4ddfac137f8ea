package nest

import (
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"github.com/attune/attune/evaluators/internal/csyntax"
)

const (
	// MaxLoops bounds a nest's depth: its variants grow as the factorial.
	MaxLoops = 4
	// MaxText bounds the file, and so its nesting.
	MaxText = 16 << 10
	// maxNumber keeps subscripts, and their products with sizes, far from overflow.
	maxNumber = 1 << 30
)

// Parse reads the one function of a C file. Each size is a macro, and the type
// real stands for the given one. An error names the line and the construct.
func Parse(path, text, real string, sizes map[string]int64) (*Nest, error) {
	if len(text) > MaxText {
		return nil, fmt.Errorf("%s is larger than the limit of 16 KiB for a nest", path)
	}
	abi, err := cc.NewABI(runtime.GOOS, runtime.GOARCH)
	if err != nil {
		return nil, err
	}
	predefined := "int __predefined_declarator;\n" +
		"typedef unsigned long __predefined_size_t, size_t;\n" +
		"typedef long __predefined_ptrdiff_t, ptrdiff_t;\n" +
		"typedef int __predefined_wchar_t, wchar_t;\n" +
		"typedef " + real + " real;\n"
	for _, name := range slices.Sorted(maps.Keys(sizes)) {
		predefined += fmt.Sprintf("#define %s %d\n", name, sizes[name])
	}
	sources := []cc.Source{{Name: "<sizes>", Value: predefined}, {Name: path, Value: text + "\n"}}
	ast, err := cc.Translate(&cc.Config{ABI: abi}, sources)
	if err != nil {
		return nil, fmt.Errorf("%s; a nest is one function with no #include, and each of its sizes is a key of sizes",
			csyntax.FirstMessage(err))
	}
	var functions []*cc.FunctionDefinition
	for unit := ast.TranslationUnit; unit != nil; unit = unit.TranslationUnit {
		if f := unit.ExternalDeclaration.FunctionDefinition; f != nil && f.Position().Filename == path {
			functions = append(functions, f)
		}
	}
	if len(functions) != 1 {
		return nil, fmt.Errorf("%s must define one function, and has %d", path, len(functions))
	}
	declarator := functions[0].Declarator
	p := &parser{Nest: &Nest{Name: declarator.Name()}, path: path, line: declarator.Position().Line}
	p.params(declarator.Type().(*cc.FunctionType))
	p.block(functions[0].CompoundStatement)
	if p.err == nil && p.Iterations() == 0 {
		p.errorf("this assignment never runs with these sizes")
	}
	return p.Nest, p.err
}

// A parser keeps its first error, and stops going deeper.
type parser struct {
	*Nest
	path string
	line int
	// starts holds each loop's lower bound.
	starts []int
	err    error
}

func (p *parser) errorf(format string, args ...any) {
	if p.err == nil {
		p.err = errors.New(fmt.Sprintf("%s:%d: ", p.path, p.line) + fmt.Sprintf(format, args...))
	}
}

func source(node cc.Node) string {
	return fmt.Sprintf("%.60q", csyntax.Source(node))
}

func (p *parser) params(function *cc.FunctionType) {
	if function.Result().Kind() != cc.Void {
		p.errorf("%s must return void, and write its result to an array", p.Name)
	}
	for _, param := range function.Parameters() {
		array := &Array{Name: param.Name()}
		t := param.Type().Undecay()
		elements := 1.0
		for dims, ok := t.(*cc.ArrayType); ok; dims, ok = t.(*cc.ArrayType) {
			array.Dims = append(array.Dims, int(dims.Len()))
			t = dims.Elem()
			elements *= float64(dims.Len())
		}
		real := map[cc.Kind]string{cc.Double: "double", cc.Float: "float"}[t.Kind()]
		switch {
		case real == "" || slices.Min(append([]int{1}, array.Dims...)) < 1:
			p.errorf("the parameter %q must be a double or a float, "+
				"or an array of them with all its sizes, as in double A[M][N]", array.Name)
		case strings.HasSuffix(array.Name, "_"):
			p.errorf("names that end in _ are kept for the generated code; give %s another", array.Name)
		case p.Real != "" && real != p.Real:
			p.errorf("%s is of %s, and other parameters are of %s; use one type", array.Name, real, p.Real)
		case elements >= 1<<31:
			p.errorf("%s has %.3g elements, which is past the limit of 2^31; make the sizes smaller", array.Name, elements)
		}
		p.Real = real
		p.Params = append(p.Params, array)
	}
}

// block passes over declarations of counters.
func (p *parser) block(block *cc.CompoundStatement) {
	statements := 0
	for list := block.BlockItemList; list != nil && p.err == nil; list = list.BlockItemList {
		item := list.BlockItem
		if d := item.Declaration; d != nil && p.canSkip(d) {
			for list := d.InitDeclaratorList; list != nil; list = list.InitDeclaratorList {
				if name := list.InitDeclarator.Declarator.Name(); p.isTaken(name) {
					p.line = d.Position().Line
					p.errorf("this hides the parameter or counter %s; remove it", name)
				}
			}
			continue
		}
		p.line = item.Position().Line
		statements++
		if item.Statement == nil || statements > 1 {
			p.errorf("%s is beside the nest; each loop must hold only the next, and the last only one assignment",
				source(item))
			return
		}
		p.statement(item.Statement)
	}
	if statements == 0 {
		p.errorf("there is no assignment")
	}
}

// canSkip reports whether a declaration initialises nothing, or is one that the C parser added.
func (p *parser) canSkip(d *cc.Declaration) bool {
	if d.Position().Filename != p.path {
		return true
	}
	text := cc.NodeSource(d)
	return !strings.Contains(text, "=") || strings.Contains(text, "__func__")
}

func (p *parser) statement(s *cc.Statement) {
	p.line = s.Position().Line
	switch {
	case s.CompoundStatement != nil:
		p.block(s.CompoundStatement)
	case s.IterationStatement != nil && s.IterationStatement.Token.SrcStr() == "for":
		p.loop(s.IterationStatement)
		if p.err == nil {
			p.statement(s.IterationStatement.Statement)
		}
	case s.ExpressionStatement != nil && s.ExpressionStatement.ExpressionList != nil && len(p.Loops) > 0:
		p.assignment(s.ExpressionStatement.ExpressionList)
	default:
		p.errorf("%s is neither a for loop nor an assignment within one", source(s))
	}
}

func (p *parser) isTaken(name string) bool {
	return p.counter(name) >= 0 || slices.ContainsFunc(p.Params, func(a *Array) bool { return a.Name == name })
}

func (p *parser) counter(name string) int {
	return slices.IndexFunc(p.Loops, func(l Loop) bool { return l.Name == name })
}
