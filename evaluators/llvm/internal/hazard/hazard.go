// Package hazard keeps the evaluators of a run from repeating a step that hangs, crashes or fills
// the memory. Such a step ends its process, so each process notes in a file which step it is on.
package hazard

import (
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/attune/attune/core"
)

// deathsToBan is how many processes must die on a step. One may have been killed for another
// reason, and the host tries a trial that kills its process once more.
const deathsToBan = 2

// A Log is one process's view of the steps. On a nil one, [Log.Do] takes them all.
type Log struct {
	folder string
	// file stays locked while this process lives. It holds the step under way, and a byte
	// for the deaths that it is to count as.
	file *os.File
	// deaths counts them by step, from the files in counted, as it was at readAt.
	deaths  map[core.Hash]int
	counted map[string]bool
	readAt  time.Time

	mu sync.Mutex
	// current is the step under way, with its description. steps counts those that have begun or ended.
	current core.Hash
	what    string
	steps   int
}

// Open joins the processes that share a folder.
func Open(folder string) (*Log, error) {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(folder, "")
	if err != nil {
		return nil, err
	}
	l := &Log{folder: folder, file: file, deaths: map[core.Hash]int{}, counted: map[string]bool{}}
	return l, unix.Flock(int(file.Fd()), unix.LOCK_EX)
}

// Do takes a step, unless that is known to end its process. what says which it is, for people.
func (l *Log) Do(step core.Hash, what string, take func() error) error {
	if l == nil {
		return take()
	}
	l.countDeaths()
	if l.deaths[step] >= deathsToBan {
		return &core.Failure{Cause: core.CauseCrash, Message: what + " has ended an evaluator before, and is not tried again"}
	}
	l.note(step, what, 1)
	defer l.note(core.Hash{}, "", 0)
	return take()
}

func (l *Log) note(step core.Hash, what string, deaths byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.current = step
	l.what = what
	l.steps++
	l.write(deaths)
}

func (l *Log) write(deaths byte) {
	_, _ = l.file.WriteAt(append(l.current[:], deaths), 0) // At worst, a step is tried again.
}

// countDeaths reads the files of the processes that have ended, at most once a second.
func (l *Log) countDeaths() {
	if time.Since(l.readAt) < time.Second {
		return
	}
	l.readAt = time.Now()
	entries, _ := os.ReadDir(l.folder) // At worst, a step is tried again.
	for _, entry := range entries {
		if l.counted[entry.Name()] {
			continue
		}
		if step, deaths := readIfUnlocked(filepath.Join(l.folder, entry.Name())); deaths > 0 {
			l.deaths[step] += deaths
			l.counted[entry.Name()] = true
		}
	}
}

func readIfUnlocked(path string) (step core.Hash, deaths int) {
	file, err := os.Open(path)
	if err != nil {
		return step, 0
	}
	defer file.Close()
	content := make([]byte, len(step)+1)
	if unix.Flock(int(file.Fd()), unix.LOCK_SH|unix.LOCK_NB) != nil {
		return step, 0
	}
	if _, err := file.ReadAt(content, 0); err != nil {
		return step, 0
	}
	return core.Hash(content), int(content[len(step)])
}
