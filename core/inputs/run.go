package inputs

import "maps"

// Begin starts a run that adds to an earlier record, which may be empty. The next Take
// gives all that the log knows. From now on the store, at that path, is of no interest.
func (l *Log) Begin(earlier Record, store string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.store = realPath(store)
	l.pending = Record{Unknown: l.unknown, Unsteady: l.unsteady}
	for key, in := range earlier.Paths {
		l.inherit(l.path(key), in)
	}
	for path, e := range l.entries {
		if l.isOwn(path) {
			delete(l.entries, path)
			delete(l.edited, path)
			continue
		}
		in, had := earlier.Paths[l.key(path)]
		if !had || !in.equal(e.input) {
			l.report(path, e)
		}
	}
}

// inherit keeps what an earlier run found out about a path.
func (l *Log) inherit(path string, in input) {
	e := l.entries[path]
	if e == nil {
		if in.Role == roleWritten {
			return
		}
		e = &entry{input: in, stamp: stampOf(path)}
		l.entries[path] = e
	}
	if in.Listed {
		e.Listed = true
		e.Names = in.Names
	}
	if in.Role == roleRewritten || in.Role == roleEdited {
		e.Preexisting = in.Preexisting
		e.Carried = in.Carried
	}
	switch {
	case in.Role == roleRewritten:
		e.Settled = false // This run may write it, and then be killed.
		e.Role = roleRewritten
	case in.Role == roleEdited:
		l.markEdited(path, e)
	case in.Role == roleRead && e.Role == roleRead:
		e.Opened = e.Opened || in.Opened
	}
}

// BeginTrial lets the log tell the files that a trial writes for itself from those that it takes
// over. Where trials overlap, it may take the first kind for the second.
func (l *Log) BeginTrial() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.trial++
}

// Settle notes the state of the files that each trial takes over from the last and writes again.
// No trial may be under way.
func (l *Log) Settle() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for path, e := range l.entries {
		if e.Role == roleRewritten && e.Carried {
			e.State = stateOf(path, stampOf(path))
			e.Settled = true
			l.report(path, e)
		}
	}
}

// Take returns what the log has learnt since the last call.
func (l *Log) Take() Record {
	l.mu.Lock()
	defer l.mu.Unlock()
	for path, e := range l.edited {
		l.update(path, e, stampOf(path))
	}
	taken := l.pending
	l.pending = Record{}
	return taken
}

// End notes how the run leaves its files. A file that it made once, and then read, may be
// found ready by the next run, and so becomes an input. It returns a path that something
// else changed during the run, or "".
func (l *Log) End() (unsteady string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for path, e := range l.entries {
		if e.Role == roleWritten && e.Opened {
			l.markEdited(path, e)
		}
		l.update(path, e, stampOf(path))
	}
	return l.unsteady
}

// Found returns the paths within the problem's folder that the run has looked for, other than
// those that it wrote first, and whether each was there. They may lead through links. A folder
// that was listed is also there with a slash at its end.
func (l *Log) Found() map[string]bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	found := maps.Clone(l.found)
	maps.DeleteFunc(found, func(key string, _ bool) bool { return l.wrote(key) })
	return found
}

// Wrote reports whether a path within the problem's folder is the run's own work.
func (l *Log) Wrote(name string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.wrote(name)
}

func (l *Log) wrote(key string) bool {
	e := l.entries[l.path(key)]
	return e != nil && e.Role > roleEdited
}
