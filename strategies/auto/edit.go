package auto

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/attune/attune/core"
)

// An edit is a small change to a sequence. Its places are fractions of the
// length, so it can be made again on a sequence that has changed a little.
type edit struct {
	at     float64
	remove int
	insert []string
	// move, if set, puts what was removed back at the place to.
	move bool
	to   float64
}

// atEnd is the place after the last phase.
var atEnd = math.Nextafter(1, 0)

func (e edit) apply(sequence []string) []string {
	remove := min(e.remove, len(sequence))
	at := min(int(e.at*float64(len(sequence)-remove+1)), len(sequence)-remove)
	edited := slices.Concat(sequence[:at], e.insert, sequence[at+remove:])
	if e.move {
		edited = slices.Insert(edited, int(e.to*float64(len(edited)+1)), sequence[at:at+remove]...)
	}
	return edited
}

// An editor draws edits, and learns from one run which phases gain.
type editor struct {
	rng       *rand.Rand
	maxLength int
	wholeOnly map[string]bool
	// anywhere lists the phases that can run on a part; general adds those that
	// cannot, and specific holds those that are about one part.
	anywhere, general, specific []string
	tries, gains                map[string]float64
	// enables lists, for a phase, those that were active right after it in a
	// sequence that gained; a pair that gained often is there often.
	enables map[string][]string
	// lessons holds the latest changes that have made some part cheaper.
	lessons []lesson
}

func newEditor(run core.Run) *editor {
	e := &editor{
		rng: run.Rand(), maxLength: run.Space().MaxLength, wholeOnly: map[string]bool{},
		tries: map[string]float64{}, gains: map[string]float64{}, enables: map[string][]string{},
	}
	for _, phase := range run.Space().Phases {
		e.wholeOnly[phase.Name] = phase.WholeOnly
		if phase.Part != "" {
			e.specific = append(e.specific, phase.Name)
			continue
		}
		e.general = append(e.general, phase.Name)
		if !phase.WholeOnly {
			e.anywhere = append(e.anywhere, phase.Name)
		}
	}
	return e
}

// A phase starts as if it had gained priorGains times in priorTries.
const (
	priorGains = 0.3
	priorTries = 20
)

// pick draws a phase in proportion to how often inserting it has gained.
func (e *editor) pick(from []string) string {
	weights := make([]float64, len(from))
	for i, phase := range from {
		weights[i] = (e.gains[phase] + priorGains) / (e.tries[phase] + priorTries)
	}
	return from[drawIndex(e.rng, weights)]
}

// drawIndex draws one in proportion to its weight.
func drawIndex(rng *rand.Rand, weights []float64) int {
	left := floats.Sum(weights) * rng.Float64()
	for i, weight := range weights {
		left -= weight
		if left < 0 {
			return i
		}
	}
	return 0
}

// These are the chances that a part's sequence takes the end of another's, or a lesson from one, and
// that an edit is followed by one more.
const (
	borrowShare = 0.1
	lessonShare = 0.25
	editAgain   = 0.4
)

// vary returns a changed copy of a part's sequence, and the phases that it has drawn for that.
func (e *editor) vary(sequence []string, donor func() []string) (varied, inserted []string) {
	switch kind := e.rng.Float64(); {
	case kind < borrowShare:
		other := donor()
		cut := e.rng.IntN(len(sequence) + 1)
		return slices.Concat(sequence[:cut], other[cut*len(other)/max(1, len(sequence)):]), nil
	case kind < borrowShare+lessonShare:
		if taught, ok := e.applyLesson(sequence); ok {
			return taught, nil
		}
	}
	for more := true; more; more = e.rng.Float64() < editAgain {
		change := e.draw(e.anywhere)
		sequence = change.apply(sequence)
		inserted = append(inserted, change.insert...)
	}
	return sequence, inserted
}

// draw returns an edit that inserts only phases of from.
func (e *editor) draw(from []string) edit {
	change := edit{at: e.rng.Float64()}
	switch kind := e.rng.Float64(); {
	case kind < 0.15 || len(from) == 0:
		change.remove = 1
	case kind < 0.20:
		change.remove = 2 + e.rng.IntN(3)
	case kind < 0.32:
		change.remove = 1 + e.rng.IntN(2)
		change.move = true
		change.to = e.rng.Float64()
	case kind < 0.47:
		change.remove = 1
		change.insert = []string{e.pick(from)}
	case kind < 0.75:
		change.insert = []string{e.pick(from)}
	default:
		change.insert = e.chain(from, 2+e.rng.IntN(2))
	}
	// An insertion at the end undoes nothing, and is the quickest to try.
	if len(change.insert) > 0 && change.remove == 0 && e.rng.Float64() < 0.25 {
		change.at = atEnd
	}
	return change
}

// chain draws phases of which each may enable the next.
func (e *editor) chain(from []string, length int) []string {
	chain := []string{e.pick(from)}
	for len(chain) < length {
		next := e.pick(from)
		if known := e.enables[chain[len(chain)-1]]; len(known) > 0 && e.rng.IntN(3) > 0 {
			next = known[e.rng.IntN(len(known))]
		}
		chain = append(chain, next)
	}
	return chain
}

// learn takes in the result of inserting phases; active is the sequence that
// came of it, without its dormant phases.
func (e *editor) learn(inserted, active []string, gained bool) {
	for _, phase := range inserted {
		e.tries[phase]++
		if gained && slices.Contains(active, phase) {
			e.gains[phase]++
		}
	}
	for i := 1; gained && i < len(active); i++ {
		a, b := active[i-1], active[i]
		if !e.wholeOnly[b] && (slices.Contains(inserted, a) || slices.Contains(inserted, b)) {
			e.enables[a] = append(e.enables[a], b)
		}
	}
}
