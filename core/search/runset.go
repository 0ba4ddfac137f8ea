package search

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/attune/attune/core/space"
	"github.com/attune/attune/core/usage"
)

// A ShareFunc takes what a strategy offers with [Run.Share].
type ShareFunc func(group string, targets []string, p space.Point) error

// A runSet is the runs that one call of Search may reach: one for each target, and
// one for each set of targets that it has asked for.
type runSet struct {
	members []Run
	// joint holds the runs over several targets, by their names.
	joint map[string]*jointRun
	share ShareFunc
	done  <-chan struct{}
}

// newRunSet ties the runs of single targets together, for as long as ctx lasts.
func newRunSet(ctx context.Context, members []Run, share ShareFunc) *runSet {
	set := &runSet{members: members, joint: map[string]*jointRun{}, share: share, done: ctx.Done()}
	for _, member := range members {
		set.adopt(member)
	}
	return set
}

func (set *runSet) adopt(run Run) {
	run.base().runs = set
	run.base().tried.done = set.done
}

func (set *runSet) close() {
	for _, run := range set.members {
		run.base().tried.close()
	}
	for _, run := range set.joint {
		run.tried.close()
	}
}

func (set *runSet) overAll() (Run, error) { return set.over(targetsOf(set.members)) }

// over implements [Run.Over].
func (set *runSet) over(targets []string) (Run, error) {
	all := targetsOf(set.members)
	for _, name := range targets {
		if !slices.Contains(all, name) {
			const format = "this search has no target %q, and only a joint strategy sees them all%s"
			return nil, fmt.Errorf(format, name, usage.Suggest(name, all))
		}
	}
	var members []Run
	for i, name := range all {
		if slices.Contains(targets, name) {
			members = append(members, set.members[i])
		}
	}
	switch len(members) {
	case 0:
		return nil, errors.New("a run needs at least one target")
	case 1:
		return members[0], nil
	}
	key := strings.Join(targetsOf(members), "\x00")
	if set.joint[key] == nil {
		run, err := newJointRun(members)
		if err != nil {
			return nil, err
		}
		set.adopt(run)
		set.joint[key] = run
	}
	return set.joint[key], nil
}

// targetsOf takes the runs of single targets.
func targetsOf(members []Run) []string {
	var names []string
	for _, member := range members {
		names = append(names, member.Targets()[0])
	}
	return names
}
