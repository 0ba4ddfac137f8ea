package timing

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
)

// machine keeps timings apart from each other, and from the builds of timed
// runs. The mutex queues this process's goroutines, and a file lock the processes.
var machine sync.RWMutex

// keptWaiting counts the goroutines that have waited a second or more for the file's lock.
var keptWaiting atomic.Int32

// IsKeptWaiting reports whether another process keeps this one from the machine.
func IsKeptWaiting() bool { return keptWaiting.Load() > 0 }

// A holder touches the lock's file, and one that has not for frozenAfter is taken to be stopped.
const frozenAfter = 10 * time.Second

// LockMachine waits for the machine: to have it alone for a timing, or to share it for a build.
func LockMachine(ctx context.Context, alone bool) (unlock func(), err error) {
	mutex := machine.RLocker()
	if alone {
		mutex = &machine
	}
	mutex.Lock()
	path := filepath.Join(os.TempDir(), fmt.Sprintf("attune-timing-%d.lock", os.Getuid()))
	file, err := lockFile(ctx, path, alone)
	if err != nil {
		mutex.Unlock()
		return nil, err
	}
	released := make(chan struct{})
	go keepTouching(path, released)
	return func() {
		close(released)
		_ = file.Unlock() // Closing the file frees the lock, whatever it reports.
		mutex.Unlock()
	}, nil
}

// lockFile waits for the lock, and takes it from a holder that is frozen.
func lockFile(ctx context.Context, path string, alone bool) (*flock.Flock, error) {
	file := flock.New(path)
	lock := file.TryRLockContext
	if alone {
		lock = file.TryLockContext
	}
	isCounted := false
	defer func() {
		if isCounted {
			keptWaiting.Add(-1)
		}
	}()
	for {
		try, cancel := context.WithTimeout(ctx, time.Second)
		held, err := lock(try, 20*time.Millisecond)
		cancel()
		if !held {
			if ctx.Err() != nil || !errors.Is(err, context.DeadlineExceeded) {
				return nil, err
			}
			if !isCounted {
				isCounted = true
				keptWaiting.Add(1)
			}
			removeIfFrozen(path)
			continue
		}
		touch(path)
		if isAtItsPath(file) {
			return file, nil
		}
		_ = file.Unlock() // A lock on a file that has been removed keeps nobody out.
	}
}

func isAtItsPath(file *flock.Flock) bool {
	locked, err := file.Stat()
	if err != nil {
		return false
	}
	named, err := os.Stat(file.Path())
	return err == nil && os.SameFile(locked, named)
}

// removeIfFrozen looks and removes under a second lock. Otherwise two waiters could both
// find the file old, and the slower would remove the new one that the faster holds.
func removeIfFrozen(path string) {
	if !isFrozen(path) {
		return
	}
	guard := flock.New(path + ".guard")
	held, _ := guard.TryLock()
	if !held {
		return
	}
	defer guard.Close()
	if isFrozen(path) {
		_ = os.Remove(path) // The next try makes another.
	}
}

func isFrozen(path string) bool {
	info, err := os.Stat(path)
	return err == nil && time.Since(info.ModTime()) > frozenAfter
}

func keepTouching(path string, released <-chan struct{}) {
	tick := time.Tick(frozenAfter / 5)
	for {
		select {
		case <-tick:
			touch(path)
		case <-released:
			return
		}
	}
}

func touch(path string) {
	_ = os.Chtimes(path, time.Time{}, time.Now()) // At worst, timings overlap.
}
