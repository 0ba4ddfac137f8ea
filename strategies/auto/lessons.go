package auto

import "slices"

const (
	maxLessons = 500
	// longestLesson bounds the phases that one removes and inserts together.
	longestLesson = 6
)

// A lesson is a change that has made one part cheaper. It suits the parts in which the same phases are
// active at that place, which is all that a strategy can see of their likeness.
type lesson struct {
	// before is the phase in front of the change, or "" at the beginning.
	before            string
	removed, inserted []string
}

// noteLesson takes the active phases of a sequence, and those of a change to it that gained.
func (e *editor) noteLesson(old, improved []string) {
	var l lesson
	for len(old) > 0 && len(improved) > 0 && old[0] == improved[0] {
		l.before = old[0]
		old, improved = old[1:], improved[1:]
	}
	for len(old) > 0 && len(improved) > 0 && old[len(old)-1] == improved[len(improved)-1] {
		old, improved = old[:len(old)-1], improved[:len(improved)-1]
	}
	l.removed, l.inserted = old, improved
	if len(old)+len(improved) <= longestLesson {
		e.lessons = append(e.lessons[max(0, len(e.lessons)+1-maxLessons):], l)
	}
}

// applyLesson returns the sequence after a lesson that suits it, if a few draws find one.
func (e *editor) applyLesson(sequence []string) ([]string, bool) {
	const draws = 10
	for range min(draws, len(e.lessons)) {
		l := e.lessons[e.rng.IntN(len(e.lessons))]
		for at := range len(sequence) - len(l.removed) + 1 {
			followsAlike := at == 0 && l.before == "" || at > 0 && sequence[at-1] == l.before
			if followsAlike && slices.Equal(sequence[at:at+len(l.removed)], l.removed) {
				return slices.Concat(sequence[:at], l.inserted, sequence[at+len(l.removed):]), true
			}
		}
	}
	return nil, false
}
