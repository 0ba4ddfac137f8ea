package timing

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/attune/attune/internal/need"
)

// frozenLock returns the path of a lock whose holder has not touched it for an hour.
func frozenLock(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "lock")
	holder := flock.New(path)
	if err := holder.Lock(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = holder.Unlock() })
	if err := os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestOneWaiterAtATimeRemovesAFrozenLock(t *testing.T) {
	path := frozenLock(t)
	otherWaiter := flock.New(path + ".guard")
	if err := otherWaiter.Lock(); err != nil {
		t.Fatal(err)
	}
	defer otherWaiter.Close()
	removeIfFrozen(path)
	if _, err := os.Stat(path); err != nil {
		t.Errorf("the lock was removed while another waiter was about to do so: %v", err)
	}
}

func TestOneOfManyWaitersGetsAFrozenLock(t *testing.T) {
	const waiters = 16
	path := frozenLock(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	results := make(chan *flock.Flock)
	for range waiters {
		go func() {
			file, _ := lockFile(ctx, path, true)
			results <- file
		}()
	}
	holder := <-results
	defer holder.Close()
	cancel()
	for range waiters - 1 {
		if second := <-results; second != nil {
			t.Error("two waiters hold the lock")
		}
	}
	if !isAtItsPath(holder) {
		t.Error("the holder's file was removed")
	}
}

func TestAWaitForAnotherProcessIsKnownWhileItLasts(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	holder := flock.New(path)
	if err := holder.Lock(); err != nil {
		t.Fatal(err)
	}
	taken := make(chan *flock.Flock)
	go func() {
		file, _ := lockFile(t.Context(), path, true)
		taken <- file
	}()
	need.Eventually(t, "the wait is known", IsKeptWaiting)
	_ = holder.Unlock()
	defer (<-taken).Close()
	if IsKeptWaiting() {
		t.Error("the wait is over, but still reported")
	}
}
