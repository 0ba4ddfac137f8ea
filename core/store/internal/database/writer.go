package database

import (
	"sync"
	"time"
)

// flushEvery trades a sync of the disk for each trial against what a kill loses.
const flushEvery = 400 * time.Millisecond

// A write is a record of a scope, or else an entry in the journal of a run.
type write struct {
	scope []byte
	run   int
	data  []byte
}

// A writer gathers writes and makes them in batches, in order. After one
// failure it writes no more, because later records build on earlier ones.
type writer struct {
	insert func([]write) error
	quit   chan struct{}

	writing sync.Mutex // held across a write, so that batches keep their order
	mu      sync.Mutex
	waiting []write
	err     error
}

func startWriter(insert func([]write) error) *writer {
	w := &writer{insert: insert, quit: make(chan struct{})}
	go func() {
		tick := time.Tick(flushEvery)
		for w.flush() == nil {
			select {
			case <-tick:
			case <-w.quit:
				return
			}
		}
	}()
	return w
}

func (w *writer) add(next write) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.waiting = append(w.waiting, next)
	return w.err
}

func (w *writer) flush() error {
	w.writing.Lock()
	defer w.writing.Unlock()
	w.mu.Lock()
	batch, err := w.waiting, w.err
	w.waiting = nil
	w.mu.Unlock()
	if err != nil || len(batch) == 0 {
		return err
	}
	err = w.insert(batch)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.err = err
	return err
}

func (w *writer) stop() error {
	close(w.quit)
	return w.flush()
}
