package core

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/attune/attune/core/usage"
)

// A TargetSetup is one [[target]] table.
type TargetSetup struct {
	Name string `json:"name"`
	// Group and HeldOut become those of the [Target].
	Group   string `json:"group"`
	HeldOut bool   `json:"held_out"`
	// Settings is the [evaluator] table with the target's own keys laid over it.
	Settings Settings
}

// For returns the setup of one target, as if it were the whole problem.
func (s Setup) For(t TargetSetup) Setup {
	s.Settings, s.Targets = t.Settings, nil
	return s
}

// Blame names the target in an error that came of its setup.
func (t TargetSetup) Blame(err error) error {
	if err == nil || t.Name == "" {
		return err
	}
	if wrong, ok := usage.AsKeyError(err); ok {
		if key, own := strings.CutPrefix(wrong.Key, "evaluator"); own {
			return usage.KeyErrorf("target."+t.Name+key, "%s", wrong.Message)
		}
	}
	return fmt.Errorf("%s: %w", t.Name, err)
}

func (p *Problem) decodeTargets(tables []Settings) error {
	for i, table := range tables {
		place := fmt.Sprintf("target.%d", i+1)
		t, err := p.decodeTarget(place, table)
		if err != nil {
			return err
		}
		p.Setup.Targets = append(p.Setup.Targets, t)
		// Later mistakes name a target, not its number.
		name := "target." + strings.ToLower(t.Name)
		lines := map[string]int{name: p.lines[place]}
		for key := range table {
			lines[name+"."+strings.ToLower(key)] = p.lines[place+"."+strings.ToLower(key)]
		}
		if strings.ContainsFunc(t.Name, unicode.IsLetter) {
			maps.Copy(p.lines, lines)
		}
	}
	if len(tables) > 0 && !slices.ContainsFunc(p.Setup.Targets, func(t TargetSetup) bool { return !t.HeldOut }) {
		return usage.KeyErrorf("target.1.held_out", "every target is held out, so there is none to search on; set it to false for some")
	}
	return nil
}

func (p *Problem) decodeTarget(place string, table Settings) (t TargetSetup, err error) {
	own, overrides := table.Split("name", "group", "held_out")
	if err := own.Decode(place, &t); err != nil {
		return t, err
	}
	keys := hostKeys{Use: p.Use, Timeout: p.Setup.Timeout.String(), Memory: fmt.Sprint(p.Setup.Memory)}
	switch err := p.decodeLimits(place, overrides, &keys); {
	case err != nil:
		return t, err
	case keys.Use != p.Use:
		return t, usage.KeyErrorf(place+".use", "all targets have one evaluator; give use in [evaluator] alone")
	case strings.TrimSpace(t.Name) == "" || strings.ContainsFunc(t.Name+t.Group, unicode.IsControl):
		return t, usage.KeyErrorf(place, `needs a name on one line, as in: name = "sort"`)
	case slices.ContainsFunc(p.Setup.Targets, func(other TargetSetup) bool { return strings.EqualFold(other.Name, t.Name) }):
		return t, usage.KeyErrorf(place+".name", "%q is taken; give each target its own", t.Name)
	}
	var names []string
	for key := range overrides {
		names = append(names, strings.ToLower(key))
	}
	_, t.Settings = p.Setup.Settings.Split(names...)
	maps.Copy(t.Settings, overrides)
	return t, nil
}
