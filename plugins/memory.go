package plugins

import (
	"context"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/prometheus/procfs"

	"github.com/attune/attune/core"
)

const (
	pollEvery = 20 * time.Millisecond
	// Finding a group means reading all of /proc, so it is done less often.
	pollsPerGroupScan = 10
)

// watchMemory calls trip if a process, with the rest of its group, holds more
// than limit bytes before ctx ends. It watches resident memory: a limit on
// address space would break the Go runtime and sanitizers.
func watchMemory(ctx context.Context, pid int, limit int64, trip func(error)) {
	tick := time.Tick(pollEvery)
	for poll := 1; ; poll++ {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		if residentBytes(pid) > limit || poll%pollsPerGroupScan == 0 && groupResidentBytes(pid) > limit {
			trip(&core.Failure{Cause: core.CauseMemory, Message: "the evaluator passed its memory cap of " + humanize.Bytes(uint64(limit))})
			return
		}
	}
}

// residentBytes returns 0 for a process that is gone.
func residentBytes(pid int) int64 {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return 0
	}
	stat, _ := process.Stat()
	return int64(stat.ResidentMemory())
}

func groupResidentBytes(leader int) (total int64) {
	// Between fork and exec, a child shows its parent's memory as its own.
	const forkedWithoutExec = 0x40
	processes, _ := procfs.AllProcs()
	for _, process := range processes {
		// This is a hundred times quicker than reading each one's file.
		if group, _ := syscall.Getpgid(process.PID); group != leader {
			continue
		} else if stat, err := process.Stat(); err == nil && stat.Flags&forkedWithoutExec == 0 {
			total += int64(stat.ResidentMemory())
		}
	}
	return total
}
