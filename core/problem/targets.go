package problem

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/settings"
	"github.com/attune/attune/core/usage"
)

// decodeTargets reads the [[target]] tables.
func (p *Problem) decodeTargets(tables []settings.Table) error {
	for i, table := range tables {
		place := fmt.Sprintf("target.%d", i+1)
		target, err := p.decodeTarget(place, table)
		if err != nil {
			return err
		}
		p.Setup.Targets = append(p.Setup.Targets, target)
		// Later errors name a target, not its number. A name without a letter could be another's number.
		if strings.ContainsFunc(target.Name, unicode.IsLetter) {
			name := "target." + strings.ToLower(target.Name)
			p.lines[name] = p.lines[place]
			for key := range table {
				p.lines[name+"."+strings.ToLower(key)] = p.lines[place+"."+strings.ToLower(key)]
			}
		}
	}
	isSearched := func(t eval.TargetSetup) bool { return !t.HeldOut }
	if len(tables) > 0 && !slices.ContainsFunc(p.Setup.Targets, isSearched) {
		const message = "every target is held out, so there is none to search on; set it to false for some"
		return usage.KeyErrorf("target.1.held_out", message)
	}
	return nil
}

func (p *Problem) decodeTarget(place string, table settings.Table) (eval.TargetSetup, error) {
	var target eval.TargetSetup
	own, overrides := table.Split("name", "group", "held_out")
	if err := own.Decode(place, &target); err != nil {
		return target, err
	}
	keys := eval.HostSettings{Use: p.Use, Timeout: p.Setup.Timeout.String(), Memory: fmt.Sprint(p.Setup.Memory)}
	if err := p.decodeHostSettings(place, overrides, &keys); err != nil {
		return target, err
	}
	hasItsName := func(other eval.TargetSetup) bool { return strings.EqualFold(other.Name, target.Name) }
	switch {
	case keys.Use != p.Use:
		return target, usage.KeyErrorf(place+".use", "all targets have one evaluator; give use in [evaluator] alone")
	case strings.TrimSpace(target.Name) == "" || strings.ContainsFunc(target.Name+target.Group, unicode.IsControl):
		return target, usage.KeyErrorf(place, `needs a name on one line, as in: name = "sort"`)
	case slices.ContainsFunc(p.Setup.Targets, hasItsName):
		return target, usage.KeyErrorf(place+".name", "%q is taken; give each target its own", target.Name)
	}
	var overridden []string
	for key := range overrides {
		overridden = append(overridden, strings.ToLower(key))
	}
	_, target.Settings = p.Setup.Settings.Split(overridden...)
	maps.Copy(target.Settings, overrides)
	return target, nil
}
