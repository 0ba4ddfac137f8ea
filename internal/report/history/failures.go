package history

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/search"
)

const (
	shownOutputLines = 12
	shownMessages    = 5
)

// A failureGroup has the failures of one cause, in all targets.
type failureGroup struct {
	Cause core.Cause
	// ofResults is their number in the run's result, which also counts the finalists that were rejected.
	ofResults, ofTrials int
	messages            map[string]*failureMessage
}

// A failureMessage counts the trials that failed with one message. Its Example is from Target.
type failureMessage struct {
	Example core.Failure
	Target  string
	Trials  int
}

type failureGroups map[core.Cause]*failureGroup

// find returns the group and the message of a failure, which becomes the example if it is the first.
func (groups failureGroups) find(target string, failure core.Failure) (*failureGroup, *failureMessage) {
	group := groups[failure.Cause]
	if group == nil {
		group = &failureGroup{Cause: failure.Cause, messages: map[string]*failureMessage{}}
		groups[failure.Cause] = group
	}
	if group.messages[failure.Message] == nil {
		lines := slices.Collect(strings.Lines(failure.Output))
		failure.Output = strings.Join(lines[:min(len(lines), shownOutputLines)], "")
		group.messages[failure.Message] = &failureMessage{Example: failure, Target: target}
	}
	return group, group.messages[failure.Message]
}

// addResult comes before addTrial, since only a result keeps the command and the output of a failure.
func (groups failureGroups) addResult(target string, result search.FailureGroup) {
	for _, example := range result.Examples {
		groups.find(target, example.Failure)
	}
	group, _ := groups.find(target, result.Examples[0].Failure)
	group.ofResults += result.Count
}

func (groups failureGroups) addTrial(target string, failure core.Failure) {
	group, message := groups.find(target, failure)
	group.ofTrials++
	message.Trials++
}

// sorted has the commonest first.
func (groups failureGroups) sorted() []*failureGroup {
	return slices.SortedFunc(maps.Values(groups), func(a, b *failureGroup) int {
		return cmp.Or(b.Count()-a.Count(), cmp.Compare(a.Cause, b.Cause))
	})
}

// Count agrees with the summary, if the run has ended.
func (g *failureGroup) Count() int { return cmp.Or(g.ofResults, g.ofTrials) }

// Messages returns the first few. Those of no trial, which rejected a finalist and so explain
// the result, come first, and then the commonest.
func (g *failureGroup) Messages() []*failureMessage {
	messages := slices.SortedFunc(maps.Values(g.messages), func(a, b *failureMessage) int {
		return cmp.Or(min(a.Trials, 1)-min(b.Trials, 1), b.Trials-a.Trials,
			cmp.Compare(a.Example.Message, b.Example.Message))
	})
	return messages[:min(len(messages), shownMessages)]
}

// OtherMessages counts those that Messages leaves out.
func (g *failureGroup) OtherMessages() int { return max(0, len(g.messages)-shownMessages) }
