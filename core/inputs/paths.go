package inputs

import (
	"os"
	"path/filepath"
	"strings"
)

// winnersFile marks a folder as an export.
const winnersFile = "attune-winners.toml"

// A runPaths holds the paths of a run that are special. None leads through a link.
type runPaths struct {
	dir, scratch, store string
}

// realPath returns an absolute path without links, as far as it exists.
func realPath(path string) string {
	if path == "" {
		return ""
	}
	path, _ = filepath.Abs(path) // It fails only if the current folder is gone.
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// key returns the name of a path in a record, so that the problem's folder can be moved.
func (p runPaths) key(path string) string {
	if !within(p.dir, path) {
		return path
	}
	relative, _ := filepath.Rel(p.dir, path) // Both are absolute.
	return relative
}

// path undoes key.
func (p runPaths) path(key string) string {
	if filepath.IsAbs(key) {
		return key
	}
	return filepath.Join(p.dir, key)
}

// isKernelPath reports whether a path is a view of the kernel, which differs at every look.
func isKernelPath(path string) bool {
	if path == "/dev" || within("/dev/shm", path) {
		return false
	}
	return within("/proc", path) || within("/sys", path) || within("/dev", path)
}

// isOwn reports whether a path is among those that attune itself writes during a run. The
// store must never be opened here: to close it again would drop SQLite's locks.
func (p runPaths) isOwn(path string) bool {
	// On a worker, the problem's folder lies within the scratch folder.
	if within(p.scratch, path) && (!within(p.scratch, p.dir) || !within(p.dir, path)) {
		return true
	}
	if p.store == "" {
		return false
	}
	failures := strings.TrimSuffix(p.store, filepath.Ext(p.store)) + "-failures"
	return path == p.store || path == p.store+"-journal" || within(failures, path)
}

// isExport reports whether a path is a winners file, or a folder that has one.
func isExport(path string) bool {
	_, err := os.Lstat(filepath.Join(path, winnersFile))
	return err == nil || filepath.Base(path) == winnersFile
}
