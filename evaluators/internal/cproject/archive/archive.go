// Package archive reads the static libraries of GNU ar and llvm-ar, whether thin or not.
package archive

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/attune/attune/internal/paths"
)

const (
	magic     = "!<arch>\n"
	thinMagic = "!<thin>\n"
	// A member's header has its name in the first 16 bytes, and its size in decimal from byte 48.
	headerSize, nameEnd, sizeStart, sizeEnd = 60, 16, 48, 58
	longNames                               = "//"
)

// A Member is one file of an archive.
type Member struct {
	// Name has no folder.
	Name    string
	Content []byte
}

// Is reports whether a file's content is an archive.
func Is(content []byte) bool {
	return bytes.HasPrefix(content, []byte(magic)) || bytes.HasPrefix(content, []byte(thinMagic))
}

var errDamaged = errors.New("the archive is damaged")

// Members takes the content of an archive. A thin one names its members from its own folder, dir.
func Members(content []byte, dir string) (members []Member, err error) {
	if !Is(content) {
		return nil, errDamaged
	}
	isThin := bytes.HasPrefix(content, []byte(thinMagic))
	var names []byte
	for rest := content[len(magic):]; len(rest) >= headerSize; {
		name := strings.TrimSpace(string(rest[:nameEnd]))
		size, err := strconv.Atoi(strings.TrimSpace(string(rest[sizeStart:sizeEnd])))
		rest = rest[headerSize:]
		isIndex := name == "/" || name == "/SYM64/"
		if isThin && !isIndex && name != longNames {
			size = 0
		}
		if err != nil || size < 0 || size > len(rest) {
			return nil, errDamaged
		}
		data := rest[:size]
		rest = rest[min(size+size%2, len(rest)):]
		if name == longNames {
			names = data
		}
		if isIndex || name == longNames {
			continue
		}
		name = fullName(name, names)
		if isThin {
			data, err = os.ReadFile(paths.Within(dir, name))
			if err != nil {
				return nil, err
			}
		}
		members = append(members, Member{filepath.Base(name), data})
	}
	return members, nil
}

// fullName looks up a name such as "/24" in the table of long names.
func fullName(name string, table []byte) string {
	offset, err := strconv.Atoi(strings.TrimSpace(strings.Trim(name, "/")))
	if err == nil && name[0] == '/' && offset >= 0 && offset < len(table) {
		name, _, _ = strings.Cut(string(table[offset:]), "\n")
	}
	return strings.TrimSuffix(name, "/")
}
