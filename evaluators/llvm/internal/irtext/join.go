package irtext

import (
	"strconv"
	"strings"
)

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
				taken[name] = true
				renamed[e] = name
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
