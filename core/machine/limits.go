package machine

import (
	"context"
	"fmt"

	"golang.org/x/sys/unix"

	"github.com/attune/attune/internal/proc"
)

// resources leaves out the limits on processes and signals, which the kernel works out anew at
// each boot, and that on locks, by which attune marks its evaluators.
var resources = []int{
	unix.RLIMIT_AS, unix.RLIMIT_CORE, unix.RLIMIT_CPU, unix.RLIMIT_DATA,
	unix.RLIMIT_FSIZE, unix.RLIMIT_MEMLOCK, unix.RLIMIT_NOFILE, unix.RLIMIT_STACK,
}

// Limits describes the resource limits, the umask and the processor affinity that the children
// of this process inherit.
func Limits() string {
	limits := make([]unix.Rlimit, len(resources))
	for i, resource := range resources {
		_ = unix.Getrlimit(resource, &limits[i]) // A limit that cannot be read stays zero.
	}
	// Only a child can tell these. Go raises its own limit on open files and gives children the
	// original, and a process must change its umask to read it. With no shell, they are left out.
	shell := proc.Command{Args: []string{"/bin/sh", "-c", "umask; ulimit -n"}}
	inherited, _ := shell.Output(context.Background())
	return fmt.Sprint(limits, inherited, affinity())
}
