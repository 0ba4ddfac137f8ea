// Package overtime lets an evaluator keep work that is no part of a trial from counting against
// the trial's timeout. It tells its host through a file in the scratch folder, whose time of
// modification is the new deadline, and whose text names the work if a trial can do without it.
package overtime

import (
	"os"
	"path/filepath"
	"strconv"
	"time"
)

// ScratchEnv is the variable in which an evaluator finds its host's scratch folder.
const ScratchEnv = "ATTUNE_SCRATCH"

func path(scratch string, pid int) string {
	return filepath.Join(scratch, "overtime-"+strconv.Itoa(pid))
}

// Ask has the host wait at least so long from now for the call that is under way.
func Ask(d time.Duration) error { return ask(d, "") }

// AskForOptional is like [Ask]. If the time runs out before the next request, the host makes the
// call again in a new process, which must then leave that work out. The host's warning names the work.
func AskForOptional(d time.Duration, work string) error { return ask(d, work) }

func ask(d time.Duration, text string) error {
	scratch := os.Getenv(ScratchEnv)
	if scratch == "" {
		return nil // There is no host.
	}
	// The host must never see the file with a deadline of now.
	final := path(scratch, os.Getpid())
	temporary := final + ".new"
	if err := os.WriteFile(temporary, []byte(text), 0o666); err != nil {
		return err
	}
	deadline := time.Now().Add(d)
	if err := os.Chtimes(temporary, deadline, deadline); err != nil {
		return err
	}
	return os.Rename(temporary, final)
}

// IsRunning reports whether a process has asked for time that is not yet up.
func IsRunning(scratch string, pid int) bool {
	info, err := os.Stat(path(scratch, pid))
	return err == nil && time.Now().Before(info.ModTime())
}

// OptionalWork returns the work that a process named, if it last asked with [AskForOptional], or else "".
func OptionalWork(scratch string, pid int) string {
	text, _ := os.ReadFile(path(scratch, pid)) // Most processes never ask.
	return string(text)
}
