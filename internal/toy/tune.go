package toy

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/store"
)

// Tune runs a search, and also returns each target's trials.
func Tune(t testing.TB, config core.Config) (*core.Result, map[string][]core.Trial) {
	t.Helper()
	trials := map[string][]core.Trial{}
	config.Observe = func(event core.Event) {
		if event.Trial != nil {
			trials[event.Target] = append(trials[event.Target], *event.Trial)
		}
	}
	result, err := core.Tune(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	return result, trials
}

// Same compares trials and results in all that callers can see.
var Same = cmp.Options{cmpopts.EquateEmpty(), cmpopts.EquateComparable(core.Hash{})}

// TuneWithStore runs a search with the store at path open.
func TuneWithStore(t *testing.T, path string, config core.Config) (*core.Result, map[string][]core.Trial) {
	t.Helper()
	kept, err := store.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		if err := kept.Close(); err != nil {
			t.Error(err)
		}
	}()
	config.Store = kept
	return Tune(t, config)
}
