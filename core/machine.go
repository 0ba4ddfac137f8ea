package core

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/klauspost/cpuid/v2"
)

// machine keeps timings apart from each other, and from the builds of timed
// runs. The mutex queues this process's workers, and a file lock the processes.
var machine sync.RWMutex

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
	for {
		try, cancel := context.WithTimeout(ctx, time.Second)
		held, err := lock(try, 20*time.Millisecond)
		cancel()
		if !held {
			if ctx.Err() != nil || !errors.Is(err, context.DeadlineExceeded) {
				return nil, err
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

// MachineKind is what times depend on, beside the code. Only those of one kind are compared.
func MachineKind() string { return machineKind() }

var machineKind = sync.OnceValue(func() string {
	name := cpuid.CPU.BrandName
	if runtime.GOARCH != "amd64" {
		cpuinfo, _ := os.ReadFile("/proc/cpuinfo") // On macOS, the brand name says it all.
		name = strings.TrimSpace(name + " " + coreModels(string(cpuinfo)))
	}
	c := cpuid.CPU.Cache
	return fmt.Sprintf("%s %s, %d processors, caches of %d, %d and %d KiB",
		runtime.GOARCH, name, runtime.NumCPU(), c.L1D>>10, c.L2>>10, c.L3>>10)
})

// coreModels names the cores that /proc/cpuinfo lists. An ARM processor has no brand name, and
// may have cores of several models.
func coreModels(cpuinfo string) string {
	keys := []string{"CPU implementer", "CPU part", "CPU variant", "CPU revision", "model name", "uarch", "cpu"}
	var models []string
	for processor := range strings.SplitSeq(cpuinfo, "\n\n") {
		var values []string
		for line := range strings.Lines(processor) {
			key, value, _ := strings.Cut(line, ":")
			if slices.Contains(keys, strings.TrimSpace(key)) {
				values = append(values, strings.TrimSpace(value))
			}
		}
		if values != nil {
			models = append(models, strings.Join(values, "/"))
		}
	}
	slices.Sort(models)
	return strings.Join(slices.Compact(models), " and ")
}
