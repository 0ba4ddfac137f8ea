// Package version says which attune this is.
package version

import (
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"
)

const development = "development"

// String returns the module's version: a tag, or one that Go has made of the commit. It is
// "development" for a build that has no repository behind it, and under go run.
func String() string {
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	}
	return development
}

// Exact adds a hash of the program to a version that other programs may have too.
var Exact = sync.OnceValue(func() string {
	v := String()
	if v != development && !strings.HasSuffix(v, "+dirty") {
		return v
	}
	self, _ := os.Executable() // A program that cannot be read has the hash of nothing.
	hash := xxh3.New()
	if file, err := os.Open(self); err == nil {
		defer file.Close()
		// Go puts the ID of a build, which covers all of it, within its first 32 KiB.
		_, _ = io.CopyN(hash, file, 32<<10)
	}
	return fmt.Sprintf("%s (%08x)", v, uint32(hash.Sum64()))
})
