//go:build !linux

package machine

// affinity is empty, because only Linux ties a process to processors.
func affinity() string { return "" }
