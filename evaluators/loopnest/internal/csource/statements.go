package csource

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"github.com/attune/attune/evaluators/internal/csyntax"
	"github.com/attune/attune/evaluators/loopnest/internal/expr"
	"github.com/attune/attune/evaluators/loopnest/internal/scop"
)

// The limits of a region.
const (
	MaxDepth      = 10
	MaxStatements = 200
)

// A translator reads one region. It keeps its first error, and then goes no deeper.
type translator struct {
	*Region
	region       *scop.Region
	surroundings *Surroundings
	pinned       []string
	err          error

	// These say where it is: counters has the variable of each loop.
	loops      []*scop.Loop
	counters   []*declaration
	positions  []int
	conditions []*expr.Expr
	scope      *cc.Scope
	// middle has a value for each counter, from the middle of its loop.
	middle expr.Values

	variables map[*declaration]*scop.Variable
	// aliases has the integers and pointers that the region declares only to name an index or an address.
	aliases map[*declaration]reference
	// samples has an instance of each statement.
	samples []expr.Values
	// required has what the indices take for granted, since the last hazards were added.
	required []requirement
	// notIndices says why some integers that the region declares are no aliases.
	notIndices map[*declaration]error
}

func translate(r *Region, pinned []string) *translator {
	names := identifiers(r.Text + r.Expanded)
	for name := range r.numbers {
		names[name] = true
	}
	t := &translator{
		Region: r, pinned: pinned, positions: []int{0}, middle: expr.Values{},
		region:       &scop.Region{Sizes: expr.Values{}, Names: names},
		surroundings: &Surroundings{IsRestrict: map[string]bool{}},
		variables:    map[*declaration]*scop.Variable{}, aliases: map[*declaration]reference{},
		notIndices: map[*declaration]error{},
	}
	each(r.function, func(block *cc.CompoundStatement) {
		if len(r.items) > 0 && slices.Contains(items(block), r.items[0]) {
			t.scope = block.LexicalScope()
		}
	})
	t.block(r.items)
	if t.err == nil && t.region.Statements == nil {
		t.err = &scop.Error{Place: scop.Place{Line: r.Line, Text: "the region"}, Reason: "has no assignment"}
	}
	if t.err == nil {
		t.err = t.region.Delinearize(t.samples)
	}
	if t.err == nil {
		t.region.SubstituteScalars()
	}
	return t
}

func (t *translator) placeOf(node cc.Node) scop.Place {
	return scop.Place{Line: t.unit.lineOf(node).number, Text: csyntax.Source(node)}
}

// refuse returns a zero, so that its caller can go on.
func (t *translator) refuse(node cc.Node, format string, args ...any) *expr.Expr {
	if t.err == nil {
		t.err = &scop.Error{Place: t.placeOf(node), Reason: fmt.Sprintf(format, args...)}
	}
	return expr.Const(0)
}

func (t *translator) block(items []*cc.BlockItem) {
	for _, item := range items {
		switch {
		case t.err != nil:
		case item.Statement != nil:
			t.statement(item.Statement)
		case item.Declaration != nil:
			for list := item.Declaration.InitDeclaratorList; list != nil; list = list.InitDeclaratorList {
				t.declare(t.unit.declarations[list.InitDeclarator.Declarator], item)
			}
		default:
			t.refuse(item, "is neither a statement nor a declaration")
		}
	}
}

func (t *translator) statement(s *cc.Statement) {
	switch {
	case t.err != nil:
	case s.CompoundStatement != nil:
		outer := t.scope
		t.scope = s.CompoundStatement.LexicalScope()
		t.block(items(s.CompoundStatement))
		t.scope = outer
	case s.IterationStatement != nil && s.IterationStatement.Token.SrcStr() == "for":
		t.loop(s.IterationStatement)
	case s.SelectionStatement != nil && s.SelectionStatement.Token.SrcStr() == "if":
		t.branch(s.SelectionStatement)
	case s.ExpressionStatement == nil:
		t.refuse(s, "is not a for loop, an if or an assignment, which are all that a region may hold")
	case s.ExpressionStatement.ExpressionList != nil:
		t.effects(s.ExpressionStatement.ExpressionList)
	}
}

func (t *translator) branch(s *cc.SelectionStatement) {
	outer := slices.Clip(t.conditions)
	condition := t.condition(s.ExpressionList)
	if refusal, ok := errors.AsType[*scop.Error](t.err); ok && strings.Contains(refusal.Reason, readsData) {
		refusal.Reason += "; for a choice that depends on data, write x = c ? a : b"
	}
	t.addHazards(s.ExpressionList, outer...)
	t.conditions = append(outer, condition)
	t.statement(s.Statement)
	if s.Statement2 != nil {
		t.conditions = append(outer, expr.New("!", condition))
		t.statement(s.Statement2)
	}
	t.conditions = outer
}

// effects reads an expression that is a statement.
func (t *translator) effects(node cc.ExpressionNode) {
	list, isList := csyntax.Unparen(node).(*cc.ExpressionList)
	if !isList {
		t.assign(node)
	}
	for ; list != nil; list = list.ExpressionList {
		t.assign(list.AssignmentExpression)
	}
}

// assign adds the statement for an assignment, and returns its target.
func (t *translator) assign(node cc.ExpressionNode) *expr.Expr {
	operator, left, right := assignment(node)
	if operator == "" {
		return t.refuse(node, "is no assignment")
	}
	if slices.Contains(t.counters, t.unit.declarationOf(left)) {
		return t.refuse(node, "changes the counter of a loop")
	}
	var value *expr.Expr
	if right == nil {
		value = &expr.Expr{Op: expr.Literal, Name: "1", Type: expr.Int}
	} else if inner, _, _ := assignment(right); strings.HasSuffix(inner, "=") {
		value = t.assign(right)
	} else {
		value = t.value(right)
	}
	target := t.load(left)
	if operator != "=" {
		value = operation(operator[:len(operator)-1], target, value)
	}
	t.addStatement(node, target, value)
	return target
}

func (t *translator) addStatement(node cc.Node, target, value *expr.Expr) {
	if len(t.region.Statements) == MaxStatements {
		t.refuse(node, "is past the limit of %d statements; split the region", MaxStatements)
	}
	t.addHazards(node, t.conditions...)
	t.region.Statements = append(t.region.Statements, &scop.Statement{
		Name: fmt.Sprint("S", len(t.region.Statements)+1), Place: t.placeOf(node),
		Loops: slices.Clone(t.loops), Positions: slices.Clone(t.positions), Conditions: slices.Clone(t.conditions),
		Target: target, Value: value,
	})
	t.samples = append(t.samples, t.here())
	t.positions[len(t.loops)]++
}

// declare reads a declaration within the region.
func (t *translator) declare(d *declaration, item *cc.BlockItem) {
	s, ok := t.shapeWithin(d)
	var initial cc.ExpressionNode
	if d.initializer != nil {
		initial = d.initializer.AssignmentExpression
	}
	switch {
	case !ok || !d.isAutomatic() || hasWord(d.specifiers, "typedef") || d.initializer != nil && initial == nil:
		t.refuse(item, "declares what is not a plain number or pointer; move it above the region")
	case len(t.usesOutside(d)) > 0:
		t.refuse(item, "declares %s, which is used after the region; declare it above", d.Name())
	case len(s.levels) > 0 && (!s.levels[0].isPointer || initial == nil || t.unit.mayChange(d)):
		t.refuse(item, "declares an array, or a pointer that changes; move it above the region")
	case len(s.levels) > 0:
		t.dimsOf(s)
		t.aliases[d] = t.reference(initial)
	case initial == nil:
	case s.element.IsFloat || s.element.Size < expr.Int.Size || t.unit.mayChange(d) || !t.nameIndex(d, initial, s.element):
		v := t.variable(d, item)
		t.addStatement(item, &expr.Expr{Op: expr.Load, Name: v.Name, Type: v.Type}, t.value(initial))
	}
}

// nameIndex makes an integer an alias, if it is given an index.
func (t *translator) nameIndex(d *declaration, initial cc.ExpressionNode, to expr.Type) bool {
	return t.attempt(func() {
		index, from := t.polynomial(initial)
		t.convert(index, from, to)
		t.addHazards(initial, t.conditions...)
		if t.err == nil {
			t.aliases[d] = reference{offset: index}
		}
		t.notIndices[d] = t.err
	})
}

// attempt runs a function, and undoes all that it has done if it is refused.
func (t *translator) attempt(try func()) (succeeded bool) {
	if t.err != nil {
		return false
	}
	region, surroundings, required := *t.region, *t.surroundings, t.required
	try()
	if t.err == nil {
		return true
	}
	*t.region, *t.surroundings, t.required, t.err = region, surroundings, required, nil
	return false
}
