package proc

import (
	"slices"
	"strings"
	"sync"
)

// A Tail is a writer that keeps the last Size bytes of what a process prints, however much that is.
type Tail struct {
	Size int

	mu  sync.Mutex
	end []byte
}

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.end = append(t.end, p...)
	t.end = slices.Delete(t.end, 0, max(0, len(t.end)-t.Size))
	return len(p), nil
}

// String returns the text without space around it.
func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(strings.ToValidUTF8(string(t.end), "\uFFFD"))
}
