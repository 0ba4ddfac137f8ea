package plugins

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/attune/attune/core"
)

func (s *multiTarget) Describe(ctx context.Context) (*core.Description, error) {
	var descriptions []*core.Description
	for _, m := range s.members {
		d, err := m.Describe(ctx)
		if err != nil {
			return nil, m.WrapError(err)
		}
		if len(d.Targets) != 1 {
			return nil, fmt.Errorf("%s: must be one target, and is %d", m.Name, len(d.Targets))
		}
		if err := m.writeMarkers(d); err != nil {
			return nil, err
		}
		d.Targets[0].Name = m.Name
		descriptions = append(descriptions, d)
	}
	return mergeDescriptions(descriptions), nil
}

// mergeDescriptions describes as one problem the targets of several descriptions, which have one each.
func mergeDescriptions(descriptions []*core.Description) *core.Description {
	// The first carries over what needs no merging.
	all := *descriptions[0]
	all.Targets = nil
	all.Timed = nil
	all.Files = nil
	all.Explanation = ""
	var tools []string
	for _, d := range descriptions {
		all.Targets = append(all.Targets, d.Targets[0])
		all.Timed = append(all.Timed, d.Timed...)
		all.Files = append(all.Files, d.Files...)
		if d.Explanation != "" {
			all.Explanation += "== " + d.Targets[0].Name + "\n" + d.Explanation
		}
		if d.Tools != "" && !slices.Contains(tools, d.Tools) {
			tools = append(tools, d.Tools)
		}

		// What one target needs is done for it.
		all.Runs = all.Runs || d.Runs
		all.Checks = all.Checks || d.Checks
		all.Serial = all.Serial || d.Serial

		// A short cut must suit every target.
		all.OnlyRuns = all.OnlyRuns && d.OnlyRuns
		all.Estimates = all.Estimates && d.Estimates
		all.Free = all.Free && d.Free
		all.MoreMetrics = all.MoreMetrics && d.MoreMetrics
	}
	slices.Sort(all.Timed)
	all.Timed = slices.Compact(all.Timed)
	all.Tools = strings.Join(tools, "; ")
	all.Metrics = commonMetrics(descriptions)
	all.Versions = mergeVersions(descriptions)
	return &all
}

// commonMetrics returns those that every target has, or may have.
func commonMetrics(descriptions []*core.Description) []string {
	var common []string
	for _, d := range descriptions {
		for _, name := range d.Metrics {
			lacks := func(other *core.Description) bool {
				return !other.MoreMetrics && !slices.Contains(other.Metrics, name)
			}
			if !slices.Contains(common, name) && !slices.ContainsFunc(descriptions, lacks) {
				common = append(common, name)
			}
		}
	}
	return common
}

// mergeVersions keeps all that a worker must match: both of two versions of one name, and
// the fingerprint of a target that names none.
func mergeVersions(descriptions []*core.Description) map[string]string {
	if !slices.ContainsFunc(descriptions, func(d *core.Description) bool { return d.Versions != nil }) {
		return nil
	}
	versions := map[string]string{}
	for _, d := range descriptions {
		target := d.Targets[0]
		if d.Versions == nil {
			versions["the fingerprint of "+target.Name] = target.Fingerprint.String()
		}
		for name, version := range d.Versions {
			if earlier, taken := versions[name]; taken && earlier != version {
				name += " of " + target.Name
			}
			versions[name] = version
		}
	}
	return versions
}
