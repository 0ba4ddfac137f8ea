package mlga

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/attune/attune/core"
)

// maxProbes is the most winners that are tried on each target to cluster them.
const maxProbes = 12

// formGroups takes the problem's groups, and clusters the other targets at a cost of
// at most so many trials each.
func (m *search) formGroups(ctx context.Context, trials int) error {
	var ungrouped []core.Run
	for _, target := range m.targets {
		i := slices.IndexFunc(m.groups, func(g group) bool { return g.name == target.Group() })
		switch {
		case target.Group() == "":
			ungrouped = append(ungrouped, target)
		case i < 0:
			m.groups = append(m.groups, group{name: target.Group(), members: []core.Run{target}})
		default:
			m.groups[i].members = append(m.groups[i].members, target)
		}
	}
	responses, err := m.measureResponses(ctx, ungrouped, min(trials, maxProbes))
	if err != nil {
		return err
	}
	number := 0
	for _, cluster := range clusters(responses, min(m.Clusters, max(1, len(ungrouped)/2))) {
		var g group
		for g.name == "" || slices.ContainsFunc(m.groups, func(other group) bool { return other.name == g.name }) {
			number++
			g.name = fmt.Sprint("cluster-", number)
		}
		for _, i := range cluster {
			g.members = append(g.members, ungrouped[i])
		}
		m.groups = append(m.groups, g)
	}
	for i, g := range m.groups {
		var names []string
		for _, member := range g.members {
			names = append(names, member.Targets()...)
		}
		m.groups[i].run, err = m.all.Over(names...)
		if err != nil {
			return err
		}
	}
	return nil
}

// measureResponses tries some of the targets' winners on them all. A target's response is
// their costs in standard units, where a failure is as bad as the worst of the rest.
func (m *search) measureResponses(ctx context.Context, targets []core.Run, most int) ([][]float64, error) {
	var probes []core.Point
	for _, i := range m.all.Rand().Perm(len(targets)) {
		winner, ok := m.best[targets[i]]
		if ok && len(probes) < most && len(targets) > 3 && m.all.Space().Check(winner.point()) == nil {
			probes = append(probes, winner.point())
		}
	}
	responses := make([][]float64, len(targets))
	for i := 0; i < len(targets) && len(probes) > 1; i++ {
		trials, err := targets[i].Evaluate(ctx, probes...)
		if err != nil {
			return nil, err
		}
		worst := -math.MaxFloat32
		for _, t := range trials {
			if t.Failure == nil {
				worst = max(worst, t.Cost)
			}
		}
		for _, t := range trials {
			responses[i] = append(responses[i], min(t.Cost, worst))
		}
		mean, deviation := stat.MeanStdDev(responses[i], nil)
		floats.AddConst(-mean, responses[i])
		if deviation > 0 {
			floats.Scale(1/deviation, responses[i])
		}
	}
	return responses, nil
}

// clusters joins the nearest two, by Ward's measure, until so many are left.
func clusters(points [][]float64, wanted int) (members [][]int) {
	var centres [][]float64
	for i, p := range points {
		members = append(members, []int{i})
		centres = append(centres, slices.Clone(p))
	}
	for len(members) > wanted {
		a, b := 0, 1
		least := math.Inf(1)
		for j := range members {
			for i := range j {
				n := float64(len(members[i]))
				m := float64(len(members[j]))
				distance := floats.Distance(centres[i], centres[j], 2)
				if cost := n * m / (n + m) * distance * distance; cost < least {
					a, b = i, j
					least = cost
				}
			}
		}
		share := float64(len(members[b])) / float64(len(members[a])+len(members[b]))
		floats.Scale(1-share, centres[a])
		floats.AddScaled(centres[a], share, centres[b])
		members[a] = slices.Sorted(slices.Values(append(members[a], members[b]...)))
		members = slices.Delete(members, b, b+1)
		centres = slices.Delete(centres, b, b+1)
	}
	return members
}
