package winners

import "slices"

// Find returns the winner of a target, or nil.
func (f *File) Find(target string) *Winner {
	if i := slices.IndexFunc(f.Winners, func(w Winner) bool { return w.Target == target }); i >= 0 {
		return &f.Winners[i]
	}
	return nil
}

// Fill takes from an earlier file the winner of each target for which this one has none, or only the baseline.
func (f *File) Fill(earlier *File) {
	for _, w := range earlier.Winners {
		switch own := f.Find(w.Target); {
		case own == nil:
			f.Winners = append(f.Winners, w)
		case own.Baseline && !w.Baseline:
			*own = w
		}
	}
}

// KeepEntries takes from an earlier file each entry that is for the same code and phases. Its other keys may have
// moved with an edit elsewhere, and to write them anew would keep two branches from merging.
func (f *File) KeepEntries(earlier *File) {
	for _, winner := range f.Winners {
		old := earlier.Find(winner.Target)
		if old == nil || f.LLVM != earlier.LLVM || len(old.Sources) != len(winner.Sources) {
			continue
		}
		for i, s := range winner.Sources {
			for name, entry := range s.Functions {
				was := old.Sources[i].Functions[name]
				if was.Code == entry.Code && (was.Context == "") == (entry.Context == "") && was.Code != "" {
					was.Unsearched = entry.Unsearched
					s.Functions[name] = was
				}
			}
		}
	}
}

// MarkUnsearched does so for the entries of some functions.
func (w *Winner) MarkUnsearched(functions []string) {
	for _, s := range w.Sources {
		for name, entry := range s.Functions {
			if slices.Contains(functions, name) {
				entry.Unsearched = true
				s.Functions[name] = entry
			}
		}
	}
}
