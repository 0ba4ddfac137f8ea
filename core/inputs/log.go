package inputs

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

const (
	// maxRead is the most paths that are worth checking at the start of a run.
	maxRead = 200_000
	// maxLinks is the most links that the kernel follows in one path.
	maxLinks = 40
)

// An Access is one way to touch a path.
type Access int

// The accesses. A link at the end of the path is followed for all but Replace.
const (
	Stat    Access = iota // learns whether it exists, and its attributes
	Read                  // opens it for reading, or runs it
	List                  // reads the entries of a folder
	Write                 // opens it for writing, and empties it
	Append                // opens it for writing, and keeps what it holds
	Replace               // removes the path, or puts something new there
)

// A Log gathers the accesses of one run. It is safe for concurrent use.
type Log struct {
	mu sync.Mutex
	runPaths
	entries map[string]*entry
	// read counts the entries that began with a look, and edited has those of that role.
	read   int
	edited map[string]*entry
	// found has the paths within the folder, as they were asked for, and whether each was there.
	found map[string]bool
	// pending is what Take has not yet given, and unknown and unsteady are those of the whole run.
	pending           Record
	unknown, unsteady string
	// trial numbers the one that began last, from 1.
	trial int
}

// An entry is an input, and what the log needs to keep it up to date.
type entry struct {
	input
	// stamp goes with State.
	stamp stamp
	// appended says that the run has added to contents that were there before it.
	appended bool
	// mayChange says that the run has opened a file that it read for writing too.
	mayChange bool
	// replacedIn is the last trial that wrote the file anew, or 0.
	replacedIn int
}

// NewLog takes the problem's folder, and a scratch folder whose files are of no interest.
func NewLog(dir, scratch string) *Log {
	return &Log{
		runPaths: runPaths{dir: realPath(cmp.Or(dir, ".")), scratch: realPath(scratch)},
		entries:  map[string]*entry{},
		edited:   map[string]*entry{},
		found:    map[string]bool{},
		trial:    1,
	}
}

// Dir returns the problem's folder.
func (l *Log) Dir() string { return l.dir }

// Unknown notes why the measurements may depend on more than the log is told of.
func (l *Log) Unknown(why string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.noteUnknown(why)
}

func (l *Log) noteUnknown(why string) {
	if l.unknown == "" {
		l.unknown = why
		l.pending.Unknown = why
	}
}

// Note must be called before the access takes place. The path is absolute.
func (l *Log) Note(access Access, path string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	resolved, now, whole := l.resolve(path, access != Replace)
	if isKernelPath(resolved) || l.isOwn(resolved) {
		return
	}
	if access >= Write && whole {
		l.write(access, resolved, now)
		return
	}
	e := l.look(resolved, now)
	if access == Read && now.exists() && !now.is(unix.S_IFDIR) {
		l.open(resolved, e, now)
	}
	if access == List && !e.Listed {
		e.Listed = true
		e.Names = namesIn(resolved)
		l.report(resolved, e)
	}
	if asked := filepath.Clean(path); within(l.dir, asked) && e.Role <= roleEdited {
		key := l.key(asked)
		if access == List {
			key += "/"
		}
		l.found[key] = now.exists()
	}
}

// resolve follows a path as the kernel does, and notes each link on the way. It stops at the
// first name that is absent, or is the kernel's, and says whether that was the last.
func (l *Log) resolve(path string, followLast bool) (resolved string, now stamp, whole bool) {
	resolved = "/"
	rest := strings.Trim(path, "/")
	for links := 0; rest != ""; {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		next := filepath.Join(resolved, name)
		now = stampOf(next)
		if !now.exists() || isKernelPath(next) {
			return next, now, rest == ""
		}
		if !now.is(unix.S_IFLNK) || links == maxLinks || rest == "" && !followLast {
			resolved = next
			continue
		}
		links++
		if !l.isOwn(next) {
			l.look(next, now)
		}
		target, _ := os.Readlink(next)
		if filepath.IsAbs(target) {
			resolved = "/"
		}
		rest = strings.Trim(target+"/"+rest, "/")
	}
	return resolved, stampOf(resolved), true
}

func (l *Log) look(path string, now stamp) *entry {
	e := l.entries[path]
	if e != nil {
		l.update(path, e, now)
		return e
	}
	if l.read == maxRead {
		l.noteUnknown(fmt.Sprintf("it looked at more than %d files", maxRead))
		return &entry{}
	}
	l.read++
	e = &entry{input: input{State: stateOf(path, now)}, stamp: now}
	l.entries[path] = e
	l.report(path, e)
	return e
}

// update notes that a path which the run relies on has changed, if it has.
func (l *Log) update(path string, e *entry, now stamp) {
	if now == e.stamp || e.Role > roleEdited {
		return
	}
	state := stateOf(path, now)
	e.stamp = now
	if e.mayChange {
		e.Role = roleEdited
	} else if state == e.State {
		return
	}
	if e.Role == roleRead && l.unsteady == "" {
		l.unsteady = l.key(path)
		l.pending.Unsteady = l.unsteady
	}
	e.State = state
	l.report(path, e)
}

func (l *Log) open(path string, e *entry, now stamp) {
	if e.Role != roleRead && e.replacedIn != l.trial && !e.Carried {
		e.Carried = true
		l.report(path, e)
	}
	if e.Opened {
		return
	}
	e.Opened = true
	if e.Role == roleRead && !now.is(unix.S_IFREG) {
		l.noteUnknown("it read " + l.key(path) + ", which is no plain file")
	}
	if e.Role == roleWritten && e.appended {
		l.markEdited(path, e)
	}
	l.report(path, e)
}

func (l *Log) write(access Access, path string, now stamp) {
	e := l.entries[path]
	if e == nil {
		e = &entry{}
		l.entries[path] = e
	}
	if access != Append {
		e.replacedIn = l.trial
	}
	switch {
	case e.Role == roleRead && e.Opened:
		e.mayChange = true
		e.Preexisting = true
		l.edited[path] = e
	case e.Role == roleRead:
		e.Role = roleWritten
		e.State = absent
		e.appended = access == Append && now.size > 0
		e.Preexisting = access == Append && now.exists()
		l.report(path, e)
	case e.Role == roleWritten && e.Opened:
		e.Role = roleRewritten
		l.report(path, e)
	}
}

func (l *Log) markEdited(path string, e *entry) {
	e.Role = roleEdited
	e.stamp = stampOf(path)
	e.State = stateOf(path, e.stamp)
	l.edited[path] = e
	l.report(path, e)
}

func (l *Log) report(path string, e *entry) {
	if l.pending.Paths == nil {
		l.pending.Paths = map[string]input{}
	}
	l.pending.Paths[l.key(path)] = e.input
}
