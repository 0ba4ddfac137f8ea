package nest

import (
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"github.com/attune/attune/evaluators/internal/csyntax"
)

func (p *parser) loop(s *cc.IterationStatement) {
	var name string
	var start cc.ExpressionNode
	test := s.ExpressionList2
	step := s.ExpressionList3
	if d := s.Declaration; d != nil {
		test = s.ExpressionList
		step = s.ExpressionList2
		list := d.InitDeclaratorList
		if list != nil && list.InitDeclaratorList == nil && list.InitDeclarator.Initializer != nil {
			name = list.InitDeclarator.Declarator.Name()
			start = list.InitDeclarator.Initializer.AssignmentExpression
		}
	} else if set, ok := csyntax.Unparen(s.ExpressionList).(*cc.AssignmentExpression); ok && set.Token.SrcStr() == "=" {
		name = identifier(set.UnaryExpression)
		start = set.AssignmentExpression
	}
	bound, compares := csyntax.Unparen(test).(*cc.RelationalExpression)
	hasUpperBound := compares && identifier(bound.RelationalExpression) == name && bound.Token.SrcStr()[0] == '<'
	if name == "" || start == nil || step == nil || !hasUpperBound || !isIncrement(step, name) {
		p.errorf("this loop must count up by one, as in: for (int i = 0; i < N; i++)")
		return
	}
	low := p.affine(start)
	high := p.affine(bound.ShiftExpression)
	leastEnd, _ := p.reach(high)
	high.Constant -= len("<=") - len(bound.Token.SrcStr())
	first, _ := p.reach(low)
	_, last := p.reach(high)
	count := last - first + 1
	counter := bound.RelationalExpression.Type()
	switch {
	case count > maxNumber || max(first, -first) > maxNumber:
		p.errorf("a bound of %s is past the limit of 2^30", name)
	case count < 1:
		p.errorf("the loop over %s never runs with these sizes", name)
	case len(p.Loops) == MaxLoops:
		p.errorf("this nest is deeper than the limit of %d loops", MaxLoops)
	case !cc.IsIntegerType(counter) || counter.Size() < 4:
		p.errorf("the counter %s must be an int, or a wider integer", name)
	case min(first, leastEnd) < 0 &&
		(isUnsigned(bound.RelationalExpression) || isUnsigned(bound.ShiftExpression) || isUnsigned(start)):
		p.errorf("a bound of %s is unsigned and can fall below 0; use int", name)
	case p.isTaken(name) || strings.HasSuffix(name, "_"):
		p.errorf("the name %s is taken; give this counter another", name)
	}
	p.Loops = append(p.Loops, Loop{name, count})
	p.starts = append(p.starts, first)
	for i := range p.Guards {
		p.Guards[i].Coefficients = append(p.Guards[i].Coefficients, 0)
	}
	p.guard(low, 1)
	p.guard(high, -1)
}

// isIncrement reports whether an expression adds one to a counter.
func isIncrement(step cc.ExpressionNode, name string) bool {
	text := strings.Join(strings.Fields(cc.NodeSource(step)), "")
	return slices.Contains([]string{name + "++", "++" + name, name + "+=1", name + "=" + name + "+1"}, text)
}

// guard keeps a bound of the newest loop, if it depends on another.
func (p *parser) guard(bound Affine, sign int) {
	if loop := len(p.Loops) - 1; !bound.isConstant() {
		counter := Affine{make([]int, loop+1), sign * p.starts[loop]}
		counter.Coefficients[loop] = sign
		p.Guards = append(p.Guards, Guard{counter.plus(-sign, bound), loop})
	}
}
