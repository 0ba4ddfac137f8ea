package csource

import (
	"maps"
	"slices"

	"modernc.org/cc/v4"

	"github.com/attune/attune/evaluators/loopnest/internal/expr"
	"github.com/attune/attune/evaluators/loopnest/internal/scop"
)

// A header has the three clauses of a for loop.
type header struct {
	counter           *declaration
	start, test, step cc.ExpressionNode
}

func (u *unit) headerOf(s *cc.IterationStatement) (h header) {
	if d := s.Declaration; d != nil {
		h.test, h.step = s.ExpressionList, s.ExpressionList2
		list := d.InitDeclaratorList
		if list != nil && list.InitDeclaratorList == nil && list.InitDeclarator.Initializer != nil {
			h.counter = u.declarations[list.InitDeclarator.Declarator]
			h.start = list.InitDeclarator.Initializer.AssignmentExpression
		}
		return h
	}
	h.test, h.step = s.ExpressionList2, s.ExpressionList3
	if operator, target, value := assignment(s.ExpressionList); operator == "=" {
		h.counter, h.start = u.declarationOf(target), value
	}
	return h
}

func (t *translator) loop(s *cc.IterationStatement) {
	h := t.unit.headerOf(s)
	if h.counter == nil || h.start == nil || h.test == nil || h.step == nil {
		t.refuse(s, "must set, test and step one counter, as in: for (int i = 0; i < n; i++)")
		return
	}
	counterType := t.checkCounter(s, h.counter)
	outer := slices.Clip(t.conditions)
	start, startType := t.index(h.start)
	t.convert(start, startType, counterType)
	t.addHazards(h.start, outer...)

	depth := len(t.loops)
	loop := &scop.Loop{Name: h.counter.Name()}
	t.loops = append(t.loops, loop)
	t.counters = append(t.counters, h.counter)
	step := t.step(h)
	loop.CountsDown = step < 0
	test := t.loopTest(h.test, start, step)
	if t.err != nil {
		return
	}
	counter := expr.Counter(depth)
	distance := expr.New("*", expr.Const(step/max(step, -step)), expr.New("-", counter, start))
	runs := []*expr.Expr{expr.New(">=", distance, expr.Const(0)), test}
	if size := expr.Const(max(step, -step)); size.Int > 1 {
		runs = append(runs, expr.New("==", distance, expr.New("*", size, expr.New(expr.FloorDiv, distance, size))))
	}
	// The test is also made after the last iteration, and if there is none.
	ranBefore := expr.All(runs...).Substitute(map[string]*expr.Expr{counter.Name: expr.New("-", counter, expr.Const(step))})
	if counterType.IsUnsigned && step < 0 {
		t.requireWithin(counterType, counter)
	}
	t.addHazards(h.test, append(outer, expr.New("||", expr.New("==", counter, start), ranBefore))...)
	t.middle[counter.Name] = t.middleOf(h.test, test, start, step)

	t.conditions = append(outer, runs...)
	t.positions = append(t.positions, 0)
	t.statement(s.Statement)
	t.conditions, t.loops, t.counters, t.positions = outer, t.loops[:depth], t.counters[:depth], t.positions[:depth+1]
	t.positions[depth]++
}

// loopTest reads that of the newest loop. It takes counter != end as a bound, which the start must not be past.
func (t *translator) loopTest(node cc.ExpressionNode, start *expr.Expr, step int64) *expr.Expr {
	test := t.condition(node)
	counter := expr.Counter(len(t.loops) - 1)
	if test.Op != "!=" || !test.Args[0].Equal(counter) || test.Args[1].Uses(counter.Name) || step*step != 1 {
		return test
	}
	distance := expr.New("*", expr.Const(step), expr.New("-", test.Args[1], start))
	t.required = append(t.required, requirement{distance, "never ends with these sizes"})
	if step < 0 {
		return expr.New(">", test.Args...)
	}
	return expr.New("<", test.Args...)
}

func (t *translator) checkCounter(s *cc.IterationStatement, d *declaration) expr.Type {
	shape, ok := t.shapeWithin(d)
	switch {
	case len(t.loops) == MaxDepth:
		t.refuse(s, "is deeper than the limit of %d loops", MaxDepth)
	case !ok || len(shape.levels) > 0 || shape.element.IsFloat || shape.element.Size < expr.Int.Size:
		t.refuse(s, "has the counter %s, which must be an int or a wider integer", d.Name())
	case slices.Contains(t.counters, d) || t.variables[d] != nil:
		t.refuse(s, "counts with %s, which the region also uses for something else", d.Name())
	case t.isLive(d):
		t.refuse(s, "leaves a value in %s that may be read after the region; give the loop a counter of its own", d.Name())
	case !t.isLocal(d):
		t.surroundings.Counters = appendNew(t.surroundings.Counters, shape.element.Name+" "+d.Name()+";")
	}
	return shape.element
}

func appendNew(list []string, text string) []string {
	if slices.Contains(list, text) {
		return list
	}
	return append(list, text)
}

// step returns what the newest loop adds to its counter, which is never 0.
func (t *translator) step(h header) int64 {
	counter := expr.Counter(len(t.loops) - 1)
	operator, target, value := assignment(h.step)
	change := expr.Const(1)
	if value != nil {
		change, _ = t.index(value)
	}
	switch operator {
	case "=":
		change = expr.New("-", change, counter)
	case "-=", "--":
		change = expr.New(expr.Negate, change)
	case "+=", "++":
	default:
		change = counter
	}
	step := change.Linear()
	if target == nil || t.unit.declarationOf(target) != h.counter || !step.IsConstant() || step.Constant == 0 {
		t.refuseUnlessPinned(h.step, "must add a constant to the counter, or take one from it", change)
		return 1
	}
	return step.Constant
}

// middleOf returns a value from the middle of the newest loop. It refuses a test that could fail and then hold again.
func (t *translator) middleOf(node cc.Node, test, start *expr.Expr, step int64) int64 {
	counter := expr.CounterName(len(t.loops) - 1)
	values := t.here()
	values[counter] = start.Eval(values)
	iterations := int64(-1)
	for _, bound := range test.Conjuncts() {
		if !bound.Uses(counter) {
			continue
		}
		if !slices.Contains([]string{"<", "<=", ">", ">="}, bound.Op) {
			iterations = -1
			break
		}
		room := expr.New("-", bound.Args[1], bound.Args[0])
		if bound.Op[0] == '>' {
			room = expr.New(expr.Negate, room)
		}
		next := room.Substitute(map[string]*expr.Expr{counter: expr.New("+", expr.Named(counter), expr.Const(step))})
		used := expr.New("-", room, next).Linear()
		if !used.IsConstant() || used.Constant <= 0 {
			iterations = -1
			break
		}
		if count := max(0, room.Eval(values)) / used.Constant; iterations < 0 || count < iterations {
			iterations = count
		}
	}
	if iterations < 0 {
		t.refuse(node, "must bound the counter by <, <=, > or >=, on the side that it moves towards")
	}
	return values[counter] + iterations/2*step
}

// here returns the sizes, with a value for each counter.
func (t *translator) here() expr.Values {
	values := maps.Clone(t.region.Sizes)
	maps.Copy(values, t.middle)
	return values
}
