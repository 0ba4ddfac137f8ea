package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/machine"
	"github.com/attune/attune/internal/version"
)

// The files of a problem are held in memory, by the run and by an embedded server.
const (
	maxBundleSize  = 512 << 20
	maxBundleFiles = 20_000
)

// mirrorDir is the folder, within a worker's, that stands for the root of the run's machine.
const mirrorDir = "files"

// A bundle is all that a worker needs to open a problem, but for the contents of the files.
type bundle struct {
	Use string
	// Setup has the paths of the run's machine.
	Setup core.Setup
	// Files is by path within the worker's folder.
	Files map[string]file
	// Pieces has, by the hash of a file, the hashes of the objects that make it up.
	Pieces map[string][]string
	// Folders are there too, for those that are empty.
	Folders []string
	// Named are the paths that the settings may hold in full.
	Named []string
	// Versions is what a worker must have.
	Versions      map[string]string
	Timed, Serial bool

	// unfollowed are the links that were left out. They do not travel.
	unfollowed []string
}

type file struct {
	Hash       string
	Size       int
	Executable bool
	// Modified is kept for the sake of make.
	Modified int64
}

// ownVersions are those that are known without an evaluator.
func ownVersions(timed bool) map[string]string {
	versions := map[string]string{"attune": version.Exact()}
	if timed {
		versions["the kind of machine, on which times depend"] = machine.Kind()
	}
	return versions
}

// checkVersions returns an error that lists those of a worker's versions that are not the run's.
func (b *bundle) checkVersions(own map[string]string) error {
	var differences []error
	for _, name := range slices.Sorted(maps.Keys(own)) {
		if own[name] != b.Versions[name] {
			wanted := cmp.Or(b.Versions[name], "none")
			difference := fmt.Errorf("%s: the run has %s, and the worker %s", name, wanted, own[name])
			differences = append(differences, difference)
		}
	}
	return errors.Join(differences...)
}
