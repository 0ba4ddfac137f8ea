package store

import (
	"cmp"
	"crypto/rand"
	"slices"
	"sync"
	"time"

	"github.com/attune/attune/core/inputs"
	"github.com/attune/attune/core/internal/codec"
	"github.com/attune/attune/core/machine"
	"github.com/attune/attune/core/search"
	"github.com/attune/attune/core/space"
)

const (
	// maxGenerations is how many of a problem's latest generations are looked at.
	maxGenerations = 8
	// A generation is saved before each trial, and also this often, so that a run which is
	// killed within a trial has told which files are its own work.
	saveEvery = 100 * time.Millisecond

	otherEnvironment = "the environment, a resource limit, the problem's folder or the machine " +
		"is not that of the last run"
	provedStale = "a stored winner gave another result when it ran again"
)

// A generation is the trials of a problem that were measured with the same files, tools and
// environment. Only targets with an [eval.Target.Recipe] have one. A run joins the latest generation
// whose inputs are unchanged, or else begins one.
//
// The store has two kinds of scope for them, beside those of the trials: one for each problem,
// with a generationEntry for each generation, and one for each generation, with its updates.
type generation struct {
	store           *Store
	problemScope    []byte
	environmentHash space.Hash
	log             *inputs.Log

	id string
	// isJoined says that an earlier run began it.
	isJoined bool
	// saving keeps a trial from passing the update that it relies on.
	saving sync.Mutex
	// stopSaving ends the saves in the background. It is nil unless the generation is open.
	stopSaving func()
}

type generationEntry struct {
	ID string `cbor:"1,keyasint"`
	// EnvironmentHash covers the environment, the limits, the problem's folder and the kind of machine.
	EnvironmentHash space.Hash `cbor:"2,keyasint"`
}

type generationUpdate struct {
	Inputs inputs.Record `cbor:"1,keyasint"`
	// Finished is set in the last update of a run that was neither interrupted nor killed.
	Finished bool `cbor:"2,keyasint,omitempty"`
	// Dropped says that one of the generation's trials has proved stale, so that none is used again.
	Dropped bool `cbor:"3,keyasint,omitempty"`
}

// newGeneration returns one that is still to be joined or begun.
func newGeneration(s *Store, config search.Config) *generation {
	g := &generation{store: s}
	words := []string{"the generations of"}
	for _, target := range config.Description.Targets {
		if !target.Recipe.IsZero() {
			words = append(words, target.Name, identityOf(&target).String())
			g.log = cmp.Or(g.log, target.Inputs)
		}
	}
	g.problemScope = scopeOf(words...)
	if g.log == nil {
		g.log = inputs.NewLog("", "")
		g.log.Unknown("nothing watches the evaluator")
	}
	if config.Pool != nil {
		g.log.Unknown("it ran on workers")
	}
	environment := inputs.Environment()
	g.environmentHash = space.HashOf(string(environment[:]), machine.Limits(), g.log.Dir(), machine.Kind())
	return g
}

// joinOrBegin opens the generation. If there were earlier ones and none will do, it says why not the latest.
func (g *generation) joinOrBegin() (whyNew string, err error) {
	entries, err := g.readEntries()
	if err != nil {
		return "", err
	}
	checker := inputs.NewChecker(g.log.Dir(), g.store.path)
	checked := 0
	for _, entry := range slices.Backward(entries) {
		if entry.EnvironmentHash != g.environmentHash {
			whyNew = cmp.Or(whyNew, otherEnvironment)
			continue
		}
		earlier, err := g.store.readGeneration(entry.ID)
		if err != nil {
			return "", err
		}
		why := earlier.whyUnusable(checker)
		if why == "" {
			g.isJoined = true
			return "", g.open(entry.ID, earlier.Inputs)
		}
		whyNew = cmp.Or(whyNew, why)
		checked++
		if checked == maxGenerations {
			break
		}
	}
	return whyNew, g.begin()
}

func (g *generation) readEntries() ([]generationEntry, error) {
	var entries []generationEntry
	err := g.store.db.Records(g.problemScope, func(data []byte) error {
		var entry generationEntry
		err := codec.Unmarshal(data, &entry)
		entries = append(entries, entry)
		return err
	})
	return entries, err
}

// begin opens the generation as a new one.
func (g *generation) begin() error {
	id := rand.Text()
	data, err := codec.Marshal(generationEntry{id, g.environmentHash})
	if err != nil {
		return err
	}
	if err := g.store.db.AddRecord(g.problemScope, data); err != nil {
		return err
	}
	return g.open(id, inputs.Record{})
}

func (g *generation) open(id string, known inputs.Record) error {
	g.id = id
	g.log.Begin(known, g.store.path)
	// With this update, the generation's last run is an unfinished one.
	if err := g.add(generationUpdate{Inputs: g.log.Take()}); err != nil {
		return err
	}
	g.saveInBackground()
	return nil
}

func (g *generation) isOpen() bool { return g.stopSaving != nil }

func (g *generation) saveInBackground() {
	stop := make(chan struct{})
	var saver sync.WaitGroup
	saver.Go(func() {
		tick := time.Tick(saveEvery)
		for {
			select {
			case <-tick:
				_ = g.save() // The store reports a failed write again at the next one.
			case <-stop:
				return
			}
		}
	})
	g.stopSaving = func() {
		close(stop)
		saver.Wait()
		g.stopSaving = nil
	}
}

// save stores what has been learnt of the inputs.
func (g *generation) save() error {
	g.saving.Lock()
	defer g.saving.Unlock()
	news := g.log.Take()
	if news.IsEmpty() {
		return nil
	}
	return g.add(generationUpdate{Inputs: news})
}

func (g *generation) add(update generationUpdate) error {
	data, err := codec.Marshal(update)
	if err != nil {
		return err
	}
	return g.store.db.AddRecord(generationScope(g.id), data)
}

// drop closes the generation for good.
func (g *generation) drop() error {
	g.stopSaving()
	if err := g.add(generationUpdate{Dropped: true}); err != nil {
		return err
	}
	return g.store.db.Flush()
}

// close stores how the run leaves its inputs. It returns the path of one that changed during the run, or "".
func (g *generation) close(finished bool) (changed string, err error) {
	g.stopSaving()
	changed = g.log.End()
	if err := g.add(generationUpdate{Inputs: g.log.Take(), Finished: finished}); err != nil {
		return changed, err
	}
	return changed, g.store.db.Flush()
}
