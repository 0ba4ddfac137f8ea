package inputs

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/sys/unix"
)

// maxHashed is the size of the largest file that is known by its contents. A larger one is
// known by its stamp, which every write changes.
const maxHashed = 64 << 20

// The states that need no more words.
const (
	absent = ""
	folder = "folder"
)

// A stamp is a quick sign that a path is as it was. The zero stamp is that of an absent path.
type stamp struct {
	mode              uint32
	inode             uint64
	size              int64
	modified, changed int64
}

// stampOf does not follow a link.
func stampOf(path string) stamp {
	var stat unix.Stat_t
	if unix.Lstat(path, &stat) != nil {
		return stamp{}
	}
	return stamp{uint32(stat.Mode), stat.Ino, stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano()} //nolint:unconvert // macOS
}

func (s stamp) is(kind uint32) bool { return s.mode&unix.S_IFMT == kind }

func (s stamp) exists() bool { return s != stamp{} }

// stateOf describes all that a program can learn from a path, other than its times and the
// entries of a folder.
func stateOf(path string, s stamp) string {
	switch {
	case !s.exists():
		return absent
	case s.is(unix.S_IFDIR):
		return folder
	case s.is(unix.S_IFLNK):
		target, _ := os.Readlink(path)
		return "link to " + target
	case !s.is(unix.S_IFREG):
		return "special"
	}
	if s.size <= maxHashed {
		if hash, err := hashFile(path); err == nil {
			return fmt.Sprintf("%x %t", hash, s.mode&0o100 != 0)
		}
	}
	return fmt.Sprint(s)
}

func hashFile(path string) (uint64, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	hash := xxhash.New()
	_, err = io.Copy(hash, file)
	return hash.Sum64(), err
}

// namesIn returns the entries of a folder in order, or none if it cannot be read.
func namesIn(path string) []string {
	entries, _ := os.ReadDir(path)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// within reports whether a clean path is dir, or lies below it.
func within(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(dir, "/"))
	return ok && dir != "" && (rest == "" || rest[0] == '/')
}
