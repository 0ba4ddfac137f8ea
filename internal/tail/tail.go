// Package tail keeps the end of what a process prints, however much that is.
package tail

import (
	"slices"
	"strings"
	"sync"
)

// A Buffer is a writer that keeps the last Size bytes.
type Buffer struct {
	Size int

	mu  sync.Mutex
	end []byte
}

func (b *Buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.end = append(b.end, p...)
	b.end = slices.Delete(b.end, 0, max(0, len(b.end)-b.Size))
	return len(p), nil
}

// String returns the text without space around it.
func (b *Buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return strings.TrimSpace(strings.ToValidUTF8(string(b.end), "\uFFFD"))
}
