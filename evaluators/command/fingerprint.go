package command

import (
	"encoding/json"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/paths"
)

// fingerprint covers the settings, the programs and every file that is named.
func (e *evaluator) fingerprint(files []string) (core.Hash, error) {
	settings, err := json.Marshal([]any{e.settings, e.setup.Space.Constants, e.setup.Needs})
	if err != nil {
		return core.Hash{}, err
	}
	contents, err := paths.Hash(files)
	return core.HashOf(settings, contents), err
}

// recipe is the fingerprint without the contents of the files that workers get, which the host
// watches. A file that a command names may turn out to be one that it writes, such as a log.
func (e *evaluator) recipe(versions map[string]string) (core.Hash, error) {
	listed, _ := paths.Expand(e.setup.Dir, e.Inputs) // An error in them has been reported.
	for i, path := range listed {
		listed[i] = strings.TrimPrefix(path, e.setup.Dir)
	}
	var simulation core.Hash
	if e.simulator != nil {
		simulation = e.simulator.Fingerprint()
	}
	all, err := json.Marshal([]any{e.settings, e.setup.Space.Constants, e.setup.Needs, versions, listed, simulation})
	return core.HashOf(all), err
}
