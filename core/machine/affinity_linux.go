package machine

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// affinity describes the processors that this process may run on.
func affinity() string {
	var set unix.CPUSet
	_ = unix.SchedGetaffinity(0, &set) // A set that cannot be read stays empty.
	return fmt.Sprint(set)
}
