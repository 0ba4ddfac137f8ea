package csource

// This file finds what the rest of the function does with a region's variables.

import (
	"regexp"
	"slices"

	"modernc.org/cc/v4"
)

func (t *translator) isLocal(d *declaration) bool { return within(d.Declarator, t.items...) }

func (t *translator) isAssignedWithin(d *declaration) bool {
	return slices.ContainsFunc(t.items, func(item *cc.BlockItem) bool { return t.unit.isAssigned(d, item) })
}

func (t *translator) isCounter(d *declaration) (found bool) {
	for _, item := range t.items {
		each(item, func(s *cc.IterationStatement) { found = found || t.unit.headerOf(s).counter == d })
	}
	return found
}

// usesOutside returns those of a variable in the function, outside the region. It passes over loops that count with it.
func (t *translator) usesOutside(d *declaration) (uses []*cc.PrimaryExpression) {
	var visit func(node cc.Node) bool
	visit = func(node cc.Node) bool {
		switch n := node.(type) {
		case *cc.BlockItem:
			return !slices.Contains(t.items, n)
		case *cc.IterationStatement:
			if h := t.unit.headerOf(n); h.counter == d && !t.isLocal(d) && !within(t.items[0], n) {
				walk(h.start, visit)
				return false
			}
		case *cc.PrimaryExpression:
			if n.Case == cc.PrimaryExpressionIdent && t.unit.declarationOf(n) == d {
				uses = append(uses, n)
			}
		}
		return true
	}
	walk(t.function.CompoundStatement, visit)
	return uses
}

// isLive reports whether the value that the region leaves in a variable may be read.
func (t *translator) isLive(d *declaration) bool {
	if t.isLocal(d) {
		return false
	}
	if !d.isAutomatic() || t.unit.isAddressTaken(d) || t.hasHiddenUse(d) {
		return true
	}
	if t.isSetNext(d) {
		return false
	}
	uses := t.usesOutside(d)
	if t.mayRepeat() {
		// The region itself may read it the next time, but never reads a counter so.
		return len(uses) > 0 || !t.isCounter(d)
	}
	start := t.items[0].Position().Offset
	return slices.ContainsFunc(uses, func(use *cc.PrimaryExpression) bool { return use.Position().Offset > start })
}

// mayRepeat reports whether one call of the function may run the region again.
func (t *translator) mayRepeat() (found bool) {
	each(t.function, func(s *cc.IterationStatement) { found = found || within(t.items[0], s) })
	return found || hasWord(t.function, "goto")
}

// isSetNext reports whether the first statement after the region that names a variable gives it a new value.
func (t *translator) isSetNext(d *declaration) bool {
	for _, item := range t.after {
		if hasWord(item, "break", "continue", "goto") {
			return false
		}
		if !hasWord(item, d.Name()) {
			continue
		}
		if item.Statement == nil || item.Statement.ExpressionStatement == nil {
			return false
		}
		operator, target, value := assignment(item.Statement.ExpressionStatement.ExpressionList)
		return operator == "=" && t.unit.declarationOf(target) == d && !hasWord(value, d.Name())
	}
	return false
}

// hasHiddenUse reports whether other flags may give a variable a use after the region, as under #ifdef or in an assert.
func (t *translator) hasHiddenUse(d *declaration) bool {
	name := regexp.MustCompile(`\b` + regexp.QuoteMeta(d.Name()) + `\b(\s*=[^=])?`)
	end := t.function.CompoundStatement.Token2.Position().Line
	seen := map[int]int{}
	for _, l := range t.unit.lines[t.function.Position().Line:end] {
		seen[l.number] += len(name.FindAllString(l.text, -1))
	}
	for number := t.lineAt(t.End) + 1; number <= t.unit.lines[end-1].number; number++ {
		if uses := name.FindAllStringSubmatch(t.code[t.offsetOf(number):t.offsetOf(number+1)], -1); len(uses) > seen[number] {
			// A counter whose first hidden use sets it is taken to count another loop.
			return uses[0][1] == "" || !t.isCounter(d)
		}
	}
	return false
}
