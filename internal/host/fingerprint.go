package host

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/inputs"
	"github.com/attune/attune/core/usage"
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
		if !h.external && target.Fingerprint.IsZero() {
			// It does not say what its results depend on, and so is treated as a plugin is.
			target.Fingerprint = core.HashOf(encodeSettings(h.setup))
			target.Recipe = target.Fingerprint
		}
		if !target.Recipe.IsZero() {
			target.Recipe = withLimits(target.Recipe)
		}
		target.Fingerprint = withLimits(target.Fingerprint)
		if h.external && target.Recipe.IsZero() {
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

// identityOf hashes an external evaluator's program, the inputs that its problem lists, and its settings.
func identityOf(program string, listed []string, setup core.Setup) (string, error) {
	hash, err := paths.Hash(slices.Concat(listed, []string{program}))
	if err != nil {
		return "", err
	}
	return core.HashOf(hash, encodeSettings(setup)).String(), nil
}

func encodeSettings(setup core.Setup) []byte {
	text, _ := json.Marshal([]any{setup.Settings, setup.Space.Constants, setup.Targets}) // They came from JSON.
	return text
}

// listedInputs returns the files that the setting inputs lists, for the evaluator and for each target.
func listedInputs(setup core.Setup) ([]string, error) {
	var all []string
	for _, t := range append([]core.TargetSetup{{Settings: setup.Settings}}, setup.Targets...) {
		files, err := expandInputs(setup.For(t))
		if err != nil {
			return nil, t.WrapError(err)
		}
		all = append(all, files...)
	}
	return all, nil
}

func expandInputs(setup core.Setup) ([]string, error) {
	var patterns []string
	if listed, ok := setup.Settings["inputs"]; ok {
		if err := json.Unmarshal(listed, &patterns); err != nil {
			return nil, usage.KeyErrorf("evaluator.inputs", `must be a list of files, such as ["helper.py"]`)
		}
	}
	files, err := paths.Expand(setup.Dir, patterns)
	if err != nil {
		return nil, usage.KeyErrorf("evaluator.inputs", "%v", err)
	}
	return files, nil
}

// defaultVersions is what a worker must match if the evaluator names no versions.
func defaultVersions(description *core.Description) map[string]string {
	var fingerprints []string
	for _, target := range description.Targets {
		fingerprints = append(fingerprints, target.Fingerprint.String())
	}
	return map[string]string{
		"the evaluator's tools":       description.Tools,
		"the evaluator's fingerprint": core.HashOf(fingerprints...).String(),
	}
}
