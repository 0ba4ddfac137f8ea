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

// heldFolders is by path. A second lock on one folder would wait for the first for ever.
var (
	heldFolders = map[string]*folder{}
	holding     sync.Mutex
)

// holdFolder keeps other runs from building here until this process ends.
func (e *evaluator) holdFolder(ctx context.Context) error {
	holding.Lock()
	defer holding.Unlock()
	e.folder = heldFolders[e.setup.Dir]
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
	heldFolders[e.setup.Dir] = e.folder
	return nil
}
