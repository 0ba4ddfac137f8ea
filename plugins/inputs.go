package plugins

import (
	"fmt"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/inputs"
	"github.com/attune/attune/internal/paths"
)

// identify adds to each target what the host knows of it. The limits become part of its
// hashes, since they decide which points fail.
func (h *Host) identify(description *core.Description) {
	withLimits := func(hash core.Hash) core.Hash {
		return core.HashOf(fmt.Sprint(hash, h.setup.Timeout, h.setup.Memory) + h.identity)
	}
	watched := false
	for i := range description.Targets {
		target := &description.Targets[i]
		if !target.Recipe.IsZero() {
			target.Recipe = withLimits(target.Recipe)
		}
		target.Fingerprint = withLimits(target.Fingerprint)
		if h.outside && target.Recipe.IsZero() {
			target.Recipe = target.Fingerprint
		}
		if !target.Recipe.IsZero() {
			target.Inputs = h.inputs
			watched = true
		}
	}
	if !watched {
		return
	}
	// A file that is named counts even if no program is seen to read it.
	for _, name := range description.Files {
		h.inputs.Note(inputs.Stat, paths.Within(h.inputs.Dir(), name))
	}
}
