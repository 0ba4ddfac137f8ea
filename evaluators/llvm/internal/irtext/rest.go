package irtext

import (
	"slices"
	"strconv"
	"strings"
)

// A Rest is a module without the bodies of its functions.
type Rest struct {
	// Text identifies the rest.
	Text      string
	Functions []Function

	module  *Module
	symbols map[string]symbol
	roots   []string
	defined int
	// labelOwners names the function whose piece holds a variable.
	labelOwners map[string]string
}

// A symbol is a global that the module defines.
type symbol struct {
	// function is the index in Functions, or -1.
	function int
	uses     []string
}

// note takes in the module's globals, in order.
func (r *Rest) note(e *entity) {
	if e.isImport() {
		return
	}
	name := plain(e.name)
	s := symbol{function: -1}
	if e.kind == kindFunction {
		s.function = r.defined
		r.defined++
	} else {
		for _, ref := range e.refs[1:] {
			if e.text[ref.start] == '@' {
				s.uses = append(s.uses, plain(e.at(ref)))
			}
		}
	}
	r.symbols[name] = s
	if !e.isDiscardable() {
		r.roots = append(r.roots, name)
	}
}

// Weight is roughly the bytes that r holds.
func (r *Rest) Weight() int { return r.module.Weight() + 200*len(r.symbols) }

// Live returns the globals that the object must hold, each with the number of
// globals that use it; one that other objects can see counts them as two. It
// calls uses once for each live function, with its index.
func (r *Rest) Live(uses func(function int) ([]string, error)) (map[string]int, error) {
	users := map[string]int{}
	for _, name := range r.roots {
		users[name] = 2
	}
	for queue := slices.Clone(r.roots); len(queue) > 0; queue = queue[1:] {
		s := r.symbols[queue[0]]
		if s.function >= 0 {
			var err error
			if s.uses, err = uses(s.function); err != nil {
				return nil, err
			}
		}
		for _, name := range s.uses {
			if _, defined := r.symbols[name]; defined {
				if users[name]++; users[name] == 1 {
					queue = append(queue, name)
				}
			}
		}
	}
	return users, nil
}

// Data returns a module of the live variables alone.
func (r *Rest) Data(live map[string]int) string {
	m, w := r.module, newWriter()
	var kept []*entity
	seen := map[string]bool{}
	for _, e := range m.globals {
		if e.kind == kindVariable && !e.isImport() && live[plain(e.name)] > 0 {
			kept, seen[e.name] = append(kept, e), true
			w.need(m, e)
		}
	}
	w.global = func(_ *Module, name string) string {
		if !seen[name] {
			seen[name] = true
			w.need(m, m.byName[name].stub())
		}
		return name
	}
	// Unlike llvm.compiler.used, a plain list lets equal constants be merged.
	w.keep("@attune.live", "", slices.DeleteFunc(kept, func(e *entity) bool { return !e.isDiscardable() }))
	return w.finish(m, true)
}

// Join returns the module that r makes with a piece for each of its functions.
// Passes may have changed the pieces, and added declarations and constants.
func (r *Rest) Join(pieces []*Module) string {
	var (
		replaced = map[string]source{}
		added    []source
		renamed  = map[*entity]string{}
		taken    = map[string]bool{}
	)
	isTaken := func(name string) bool { return taken[name] || r.module.byName[name] != nil }
	for _, piece := range pieces {
		for _, e := range piece.globals {
			linkage, _ := e.linkage()
			switch {
			case e.kind == kindFunction, r.labelOwners[e.name] != "" && !e.isImport():
				replaced[e.name] = source{piece, e}
			case e.name == usedList, linkage == "available_externally", e.isImport() && isTaken(e.name):
			default:
				// The pass that made this constant saw only the piece's names.
				name := e.name
				for n := 1; isTaken(name); n++ {
					name = withSuffix(e.name, "."+strconv.Itoa(n))
				}
				taken[name], renamed[e] = true, name
				added = append(added, source{piece, e})
			}
		}
	}
	w := newWriter()
	w.global = func(from *Module, name string) string {
		if to := renamed[from.byName[name]]; to != "" {
			return to
		}
		return name
	}
	for _, e := range r.module.globals {
		if s, ok := replaced[e.name]; ok {
			w.add(s.module, s.entity)
		} else {
			w.add(r.module, e)
		}
	}
	for _, s := range added {
		w.add(s.module, s.entity)
	}
	return w.finish(r.module, true)
}

func withSuffix(name, suffix string) string {
	if open, quoted := strings.CutSuffix(name, `"`); quoted {
		return open + suffix + `"`
	}
	return name + suffix
}
