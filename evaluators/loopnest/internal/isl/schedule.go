package isl

// A Schedule is a tree that orders the instances of statements.
type Schedule struct{ object }

// A LoopType says how a loop over several statements is written.
type LoopType uintptr

// These have the values of isl_ast_loop_type.
const (
	// Default leaves it to isl.
	Default LoopType = iota
	// Atomic writes each statement once.
	Atomic
	// Unrolled writes each iteration.
	Unrolled
	// Separated cuts the loop wherever a statement begins or ends.
	Separated
)

// Leaf returns the schedule that puts instances in no order.
func Leaf(instances Set) Schedule {
	return Schedule{instances.build("schedule", "schedule_from_domain", instances.copy())}
}

// Then runs another schedule after this one.
func (s Schedule) Then(next Schedule) Schedule { return Schedule{s.with("sequence", next.copy())} }

// InLoop puts a loop around a schedule. The map gives each instance the loop's counter,
// and each [For] that is made of it has its label.
func (s Schedule) InLoop(label string, counter Map, how LoopType) Schedule {
	member := s.build("multi_union_pw_aff", "multi_union_pw_aff_from_union_map", counter.copy())
	band := s.with("insert_partial_schedule", member.copy()).get("schedule_node", "get_root").with("child", 0)
	band = band.with("band_member_set_ast_loop_type", 0, uintptr(how))
	mark := s.own("id", s.newID(s.ctx, label, 0))
	return Schedule{band.with("insert_mark", mark.copy()).get("schedule", "get_schedule")}
}

// Plan runs isl's scheduler, and returns each instance's time. The result keeps the order of all pairs in
// validity, brings those in proximity close, and has as many loops that can be tiled together as isl can find.
func Plan(instances Set, validity, proximity Map, fuses bool) Map {
	c := instances.Context
	c.setOption("schedule_max_coefficient", 4)
	c.setOption("schedule_max_constant_term", 16)
	c.setOption("schedule_maximize_band_depth", 1)
	c.setOption("schedule_split_scaled", 0)
	c.setOption("schedule_serialize_sccs", 1)
	if fuses {
		c.setOption("schedule_serialize_sccs", 0)
	}
	constraints := c.build("schedule_constraints", "schedule_constraints_on_domain", instances.copy())
	constraints = constraints.with("set_validity", validity.copy())
	constraints = constraints.with("set_proximity", proximity.copy())
	return Map{constraints.to("schedule", "compute_schedule").get("union_map", "get_map")}
}
