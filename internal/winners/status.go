package winners

// A Status says what has become of a winner in one source, now that a build has come to that.
type Status struct {
	Target string `json:"target"`
	Path   string `json:"path"`
	// Refusal says why none of the winner is used. It is "" if it is.
	Refusal string `json:"refusal,omitempty"`
	// Applying counts the functions that are as they were tuned, with all that they depend on.
	Applying int `json:"applying"`
	// Changed names those that are not, Gone those that no longer exist, and New those that have no entry.
	Changed []string `json:"changed,omitempty"`
	Gone    []string `json:"gone,omitempty"`
	New     []string `json:"new,omitempty"`
	// Lost is how many bytes less it saves than it did.
	Lost int64 `json:"lost"`
	// Unsearched names the functions that an update has checked, but has had no time to search.
	Unsearched []string `json:"unsearched,omitempty"`
	// Untuned is the size of a source that has no winner, and is new or has grown. It is 0 for any other.
	Untuned int64 `json:"untuned,omitempty"`
	// Refreshed is nil, or the winner with the entries of the source as it is now built.
	Refreshed *Winner `json:"refreshed,omitempty"`
	// IsRechecked says that attune cc checks it again in every build, which takes longer.
	IsRechecked bool `json:"rechecked"`
}

// Applies reports whether all of the winner does.
func (s Status) Applies() bool { return s.Refusal == "" && s.Changed == nil && s.Gone == nil }

// Untuned returns the status of a target that now has some size, if that is worth a search for its first winner.
func (f *File) Untuned(target string, size int64) []Status {
	const leastGrowth = 32
	w := f.Find(target)
	if size == 0 || w != nil && (!w.Baseline || size < w.Size+w.Size/4+leastGrowth) {
		return nil
	}
	return []Status{{Target: target, Path: target, Untuned: size}}
}
