//go:build !linux

package proc

// Memory is watched through /proc, so only Linux has a use for marks.

func markDescendants(int) {}

func markedBy(int) int { return 0 }
