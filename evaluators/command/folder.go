package command

import (
	"context"
	"os"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// A folder is one that this process builds in. The targets of a problem share it, and get one
// call at a time among them.
type folder struct {
	lock *flock.Flock
	// lastBuilder is the target whose program is there now.
	lastBuilder *evaluator
}

// lockedFolders is by path. A second lock on one folder would wait for the first for ever.
var (
	lockedFolders   = map[string]*folder{}
	lockedFoldersMu sync.Mutex
)

// lockFolder keeps other runs from building here until this process ends.
func (e *evaluator) lockFolder(ctx context.Context) error {
	lockedFoldersMu.Lock()
	defer lockedFoldersMu.Unlock()
	e.folder = lockedFolders[e.setup.Dir]
	if e.folder != nil {
		return nil
	}
	lock := flock.New(e.setup.Dir, flock.SetFlag(os.O_RDONLY))
	held, err := lock.TryLock()
	if !held && err == nil {
		e.log.Warn("waiting for another run that builds in " + e.setup.Dir)
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	if err != nil {
		return err
	}
	e.folder = &folder{lock: lock}
	lockedFolders[e.setup.Dir] = e.folder
	return nil
}
