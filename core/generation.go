package core

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/attune/attune/core/inputs"
)

const (
	// maxGenerations is how many of a problem's latest generations are looked at.
	maxGenerations = 8
	// A generation is saved before each trial, and also this often, so that a run which is
	// killed within a trial has told which files are its own work.
	saveEvery = 100 * time.Millisecond

	otherSurroundings = "the environment, a resource limit, the problem's folder or the machine " +
		"is not that of the last run"
	provedStale = "a stored winner gave another result when it ran again"
)

// A generation is the trials of a problem that were measured with the same files, tools and
// environment. Only targets with a [Target.Recipe] have one. A run joins the latest generation
// whose inputs are unchanged, or else begins one.
//
// The store has two kinds of scope for them, beside those of the trials: one for each problem,
// with a generationEntry for each generation, and one for each generation, with its updates.
type generation struct {
	id    string
	store *Store
	log   *inputs.Log
	// joined says that an earlier run began it.
	joined bool
	// notify tells the user something.
	notify func(string)
	// saving keeps a trial from passing the update that it relies on.
	saving sync.Mutex
	// stopSaving ends the saves in the background.
	stopSaving func()
}

type generationEntry struct {
	ID string `cbor:"1,keyasint"`
	// Surroundings covers the environment, the limits, the problem's folder and the kind of machine.
	Surroundings Hash `cbor:"2,keyasint"`
}

type generationUpdate struct {
	Inputs inputs.Record `cbor:"1,keyasint"`
	// Finished is set in the last update of a run that was neither interrupted nor killed.
	Finished bool `cbor:"2,keyasint,omitempty"`
	// Dropped says that one of the generation's trials has proved stale, so that none is used again.
	Dropped bool `cbor:"3,keyasint,omitempty"`
}

func generationScope(id string) []byte {
	hash := HashOf("the inputs of the generation", id)
	return hash[:]
}

// openGeneration returns nil if the run needs none.
func openGeneration(config Config) (*generation, error) {
	g := &generation{store: config.Store, notify: config.Notify}
	if g.notify == nil {
		g.notify = func(string) {}
	}
	problem := []string{"the generations of"}
	for _, target := range config.Description.Targets {
		if !target.Recipe.IsZero() {
			problem = append(problem, target.Name, target.identity().String())
			g.log = cmp.Or(g.log, target.Inputs)
		}
	}
	if g.store == nil || len(problem) == 1 {
		return nil, nil
	}
	if g.log == nil {
		g.log = inputs.NewLog("", "")
		g.log.Unknown("nothing watches the evaluator")
	}
	if config.Pool != nil {
		g.log.Unknown("it ran on workers")
	}
	whyNew, err := g.join(HashOf(problem...), config.newGeneration)
	if err != nil {
		return nil, err
	}
	if whyNew != "" && !config.NoCache {
		g.notify("Measuring again: " + whyNew + ".")
	}
	err = g.add(generationUpdate{Inputs: g.log.Take()}) // The generation's last run is now an unfinished one.
	g.saveInBackground()
	return g, err
}

// join picks the generation. If there were earlier ones and none will do, it says why not the latest.
func (g *generation) join(problem Hash, mustBeNew bool) (whyNew string, err error) {
	var entries []generationEntry
	err = g.store.db.Records(problem[:], func(data []byte) error {
		var entry generationEntry
		err := lenient.Unmarshal(data, &entry)
		entries = append(entries, entry)
		return err
	})
	if err != nil {
		return "", err
	}
	if mustBeNew {
		entries = nil
	}
	environment := inputs.Environment()
	surroundings := HashOf(string(environment[:]), inputs.Limits(), g.log.Dir(), MachineKind())
	checker := inputs.NewChecker(g.log.Dir(), g.store.path)
	checked := 0
	for _, entry := range slices.Backward(entries) {
		if entry.Surroundings != surroundings {
			whyNew = cmp.Or(whyNew, otherSurroundings)
			continue
		}
		earlier, err := g.store.readGeneration(entry.ID)
		if err != nil {
			return "", err
		}
		objection := earlier.objection(checker)
		if objection == "" {
			g.id = entry.ID
			g.joined = true
			g.log.Begin(earlier.Inputs, g.store.path)
			return "", nil
		}
		whyNew = cmp.Or(whyNew, objection)
		checked++
		if checked == maxGenerations {
			break
		}
	}
	g.id = rand.Text()
	g.log.Begin(inputs.Record{}, g.store.path)
	data, err := cbor.Marshal(generationEntry{g.id, surroundings})
	if err != nil {
		return "", err
	}
	return whyNew, g.store.db.AddTrial(problem[:], data)
}

// readGeneration returns the sum of a generation's updates.
func (s *Store) readGeneration(id string) (all generationUpdate, err error) {
	err = s.db.Records(generationScope(id), func(data []byte) error {
		var update generationUpdate
		err := lenient.Unmarshal(data, &update)
		all.Inputs.Add(update.Inputs)
		all.Finished = update.Finished
		all.Dropped = all.Dropped || update.Dropped
		return err
	})
	return all, err
}

// objection says why a generation's trials cannot be used again, or returns "".
func (u generationUpdate) objection(checker *inputs.Checker) string {
	if u.Dropped {
		return provedStale
	}
	if u.Inputs.Unsteady != "" {
		return u.Inputs.Unsteady + " changed during the last run"
	}
	if u.Inputs.Unknown != "" && u.Finished {
		return fmt.Sprintf("not all that the last run depended on is known, because %s", u.Inputs.Unknown)
	}
	if path := checker.Changed(u.Inputs); path != "" {
		return path + " has changed since the last run"
	}
	return ""
}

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
	}
}

// save stores what has been learnt of the inputs. It does nothing for a nil generation.
func (g *generation) save() error {
	if g == nil {
		return nil
	}
	g.saving.Lock()
	defer g.saving.Unlock()
	news := g.log.Take()
	if news.IsEmpty() {
		return nil
	}
	return g.add(generationUpdate{Inputs: news})
}

func (g *generation) add(update generationUpdate) error {
	data, err := cbor.Marshal(update)
	if err != nil {
		return err
	}
	return g.store.db.AddTrial(generationScope(g.id), data)
}

// beginTrial does nothing for a nil generation.
func (g *generation) beginTrial() {
	if g != nil {
		g.log.BeginTrial()
	}
}

// settle is for a run whose trials have all ended. It does nothing for a nil generation.
func (g *generation) settle() {
	if g != nil {
		g.log.Settle()
	}
}

// drop closes the generation for good.
func (g *generation) drop() error {
	g.stopSaving()
	g.stopSaving = nil
	if err := g.add(generationUpdate{Dropped: true}); err != nil {
		return err
	}
	return g.store.db.Flush()
}

// close stores how the run leaves its inputs. Only the first call counts.
func (g *generation) close(finished bool) error {
	if g == nil || g.stopSaving == nil {
		return nil
	}
	g.stopSaving()
	g.stopSaving = nil
	if unsteady := g.log.End(); unsteady != "" {
		g.notify(unsteady + " changed during the run, so its trials may not be comparable. The next run measures again.")
	}
	if err := g.add(generationUpdate{Inputs: g.log.Take(), Finished: finished}); err != nil {
		return err
	}
	return g.store.db.Flush()
}

// of returns the generation's ID if the target has one, and otherwise "".
func (g *generation) of(target *Target) string {
	if g == nil || target.Recipe.IsZero() {
		return ""
	}
	return g.id
}
