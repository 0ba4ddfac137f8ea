package plugins

import (
	"slices"
	"strings"
	"sync"
)

const tailSize = 2000

// A tail keeps the end of what a process prints, to explain its death.
type tail struct {
	mu  sync.Mutex
	end []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.end = append(t.end, p...)
	t.end = slices.Delete(t.end, 0, max(0, len(t.end)-tailSize))
	return len(p), nil
}

func (t *tail) reset() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.end = t.end[:0]
}

// String leaves out the log's records, which are JSON objects.
func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	lines := slices.DeleteFunc(strings.Split(string(t.end), "\n"), func(line string) bool { return strings.HasPrefix(line, `{"@level"`) })
	return text(strings.TrimSpace(strings.Join(lines, "\n")))
}
