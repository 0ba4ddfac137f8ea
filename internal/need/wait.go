package need

import (
	"fmt"
	"testing"
	"time"

	"github.com/prometheus/procfs"
)

// Eventually waits for something that another process does. The limit is only
// there to end a test that has failed.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for limit := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(limit) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// Gone waits until a process has ended.
func Gone(t testing.TB, pid int) {
	t.Helper()
	Eventually(t, fmt.Sprintf("process %d is gone", pid), func() bool {
		process, err := procfs.NewProc(pid)
		if err != nil {
			return true
		}
		stat, err := process.Stat()
		return err != nil || stat.State == "Z"
	})
}
