package inputs

import (
	"maps"
	"path/filepath"
	"slices"
)

// A Checker compares records with the files. It reads each file once, however many records have it.
type Checker struct {
	runPaths
	states map[string]string
}

// NewChecker takes the problem's folder, and the path of the store.
func NewChecker(dir, store string) *Checker {
	return &Checker{runPaths{dir: realPath(dir), store: realPath(store)}, map[string]string{}}
}

// Changed returns a path that is not as the record has it, or "" if there is none.
func (c *Checker) Changed(r Record) string {
	return c.find(r, true)
}

// SurelyChanged is like Changed, but passes over changes that come of using a winner: those to
// files that a trial wrote only for itself, and new files in the problem's own folder.
func (c *Checker) SurelyChanged(r Record) string {
	return c.find(r, false)
}

func (c *Checker) find(r Record, strict bool) string {
	for _, key := range slices.Sorted(maps.Keys(r.Paths)) {
		in := r.Paths[key]
		path := c.path(key)
		if c.isOwn(path) {
			continue
		}
		if in.isCompared(strict) && c.differs(path, in) {
			return key
		}
		if in.Listed && (strict || key != ".") {
			if entry := c.changedEntry(r, path, in.Names); entry != "" {
				return entry
			}
		}
	}
	return ""
}

// isCompared reports whether the path must still have its State.
func (in input) isCompared(strict bool) bool {
	switch in.Role {
	case roleRead:
		return true
	case roleEdited:
		return strict || in.Preexisting || in.Carried
	default:
		return in.Settled
	}
}

func (c *Checker) differs(path string, in input) bool {
	state := c.state(path)
	isMadeByRun := in.Role != roleRead && !in.Preexisting
	if isMadeByRun && state == absent {
		return false // What the user has cleaned away is made again.
	}
	return state != in.State
}

func (c *Checker) state(path string) string {
	state, known := c.states[path]
	if !known {
		state = stateOf(path, stampOf(path))
		c.states[path] = state
	}
	return state
}

// changedEntry returns one that has come into a folder or left it, unless the run is the cause.
func (c *Checker) changedEntry(r Record, dir string, before []string) string {
	now := namesIn(dir)
	for _, name := range slices.Concat(before, now) {
		_, wasThere := slices.BinarySearch(before, name)
		_, isThere := slices.BinarySearch(now, name)
		if wasThere && isThere {
			continue
		}
		path := filepath.Join(dir, name)
		if r.Paths[c.key(path)].Role == roleRead && !c.isOwn(path) && !isExport(path) {
			return c.key(path)
		}
	}
	return ""
}
