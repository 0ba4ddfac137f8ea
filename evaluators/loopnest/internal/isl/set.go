package isl

import "github.com/attune/attune/evaluators/loopnest/internal/expr"

// A Set holds tuples of integers, such as the instances of statements. A condition on the
// parameters alone is a set of the empty tuple: [n] -> { [] : n > 0 }.
type Set struct{ object }

// A Map relates tuples to tuples.
type Map struct{ object }

// Set reads one.
func (c *Context) Set(text string) Set { return Set{c.own("union_set", c.readSet(c.ctx, text))} }

// Map reads one. That takes longer than most uses of it, so each is kept until the context is closed.
func (c *Context) Map(text string) Map {
	if c.maps[text] == 0 {
		c.maps[text] = c.readMap(c.ctx, text)
	}
	return Map{c.build("union_map", "union_map_copy", c.maps[text])}
}

// IsEmpty is false after an error.
func (o object) IsEmpty() bool { return o.ask("is_empty") == 1 }

// Union returns what is in either.
func (s Set) Union(t Set) Set { return Set{s.with("union", t.copy())} }

// Intersect returns what is in both.
func (s Set) Intersect(t Set) Set { return Set{s.with("intersect", t.copy())} }

// Subtract returns what is not in the other.
func (s Set) Subtract(t Set) Set { return Set{s.with("subtract", t.copy())} }

// Coalesce returns the same set in fewer pieces.
func (s Set) Coalesce() Set { return Set{s.with("coalesce")} }

// WithoutQuotients returns a set that has at least the same tuples, and is described without divisions.
func (s Set) WithoutQuotients() Set { return Set{s.with("remove_divs")} }

// Apply returns the image under a map.
func (s Set) Apply(m Map) Set { return Set{s.with("apply", m.copy())} }

func (s Set) params() object { return s.to("set", "params") }

// Params returns the condition under which a set is not empty.
func (s Set) Params() Set {
	tuples := s.build("set", "set_from_params", s.params().copy())
	return Set{s.build("union_set", "union_set_from_set", tuples.copy())}
}

// When restricts a set to a condition on the parameters.
func (s Set) When(condition Set) Set {
	return Set{s.with("intersect_params", condition.params().copy())}
}

// Condition returns an expression that holds just where the set is not empty. It may rely on what is given.
func (s Set) Condition(given Set) *expr.Expr {
	holds := s.params().with("coalesce")
	known := given.params().with("align_params", holds.get("space", "get_space").copy())
	build := s.build("ast_build", "ast_build_from_context", known.copy())
	holds = holds.with("gist", known.copy())
	condition := readExpr(build.get("ast_expr", "expr_from_set", holds.copy()))
	if condition.Op == expr.Number {
		return expr.New("!=", condition, expr.Const(0))
	}
	return condition
}

// A Range runs from Low to High, both included.
type Range struct{ Low, High *expr.Expr }

// tuples is for a set that has only one kind of them.
func (s Set) tuples() object { return s.build("set", "set_from_union_set", s.copy()) }

// Dimensions returns the length of a set's tuples, which must be of one kind.
func (s Set) Dimensions() int { return s.tuples().ask("n_dim") }

// Range returns that of a dimension of such a set. It is valid wherever the set is not empty.
func (s Set) Range(dimension int) Range {
	tuples := s.tuples()
	build := s.build("ast_build", "ast_build_from_context", s.params().with("coalesce").copy())
	extreme := func(function string) *expr.Expr {
		value := tuples.to("pw_aff", function, uintptr(dimension)).with("coalesce")
		return readExpr(build.get("ast_expr", "expr_from_pw_aff", value.copy()))
	}
	return Range{extreme("dim_min"), extreme("dim_max")}
}

// Union returns what is in either.
func (m Map) Union(n Map) Map { return Map{m.with("union", n.copy())} }

// Intersect returns what is in both.
func (m Map) Intersect(n Map) Map { return Map{m.with("intersect", n.copy())} }

// Coalesce returns the same map in fewer pieces.
func (m Map) Coalesce() Map { return Map{m.with("coalesce")} }

// Reverse returns the inverse.
func (m Map) Reverse() Map { return Map{m.with("reverse")} }

// Then applies another map to the results.
func (m Map) Then(n Map) Map { return Map{m.with("apply_range", n.copy())} }

// From restricts the domain.
func (m Map) From(s Set) Map { return Map{m.with("intersect_domain", s.copy())} }

// Domain returns the tuples that are related to any.
func (m Map) Domain() Set { return Set{m.to("union_set", "domain")} }

// Image returns the tuples that any is related to.
func (m Map) Image() Set { return Set{m.to("union_set", "range")} }

// Before relates each tuple of this schedule to those that another gives a later time.
func (m Map) Before(n Map) Map { return Map{m.with("lex_lt_union_map", n.copy())} }

// Flow relates each write to the reads that get its value. It also returns the reads that get none.
func Flow(writes, reads, schedule Map) (flow, unwritten Map) {
	info := reads.build("union_access_info", "union_access_info_from_sink", reads.copy())
	info = info.with("set_must_source", writes.copy())
	info = info.with("set_schedule_map", schedule.copy())
	result := info.to("union_flow", "compute_flow")
	return Map{result.get("union_map", "get_may_dependence")}, Map{result.get("union_map", "get_may_no_source")}
}
