package problem

import (
	"path/filepath"
	"slices"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/settings"
	"github.com/attune/attune/core/space"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/internal/paths"
)

const (
	maxInstances = 10_000
	// Unless the problem says which, every heldOutEvery-th instance is held out.
	heldOutEvery = 4
)

// decodeInstances reads [instances], and gives the evaluator's space the parameter that tells them apart.
func (p *Problem) decodeInstances(table settings.Table) error {
	if table == nil {
		return nil
	}
	keys := struct {
		Names   []space.Value `json:"names"`
		Files   []string      `json:"files"`
		HeldOut []space.Value `json:"held_out"`
		Race    bool          `json:"race"`
	}{Race: true}
	if err := table.Decode("instances", &keys); err != nil {
		return err
	}
	files, err := p.matchFiles("instances.files", keys.Files)
	if err != nil {
		return err
	}
	listed := slices.Concat(keys.Names, files)
	if len(listed)+len(keys.HeldOut) > maxInstances {
		return usage.KeyErrorf("instances", "there are more than the limit of %d; choose a sample of them", maxInstances)
	}
	instances := &eval.Instances{RunAll: !keys.Race}
	for _, name := range keys.HeldOut {
		held, err := p.heldOutBy(name, keys.Files != nil)
		if err != nil {
			return err
		}
		instances.HeldOut = append(instances.HeldOut, held...)
	}
	for i, instance := range listed {
		switch {
		case keys.HeldOut == nil && i%heldOutEvery == heldOutEvery-1:
			instances.HeldOut = append(instances.HeldOut, instance)
		case !slices.ContainsFunc(instances.HeldOut, func(v space.Value) bool { return v.String() == instance.String() }):
			instances.Training = append(instances.Training, instance)
		}
	}
	return p.addInstances(instances)
}

// heldOutBy returns the instances that an item of held_out stands for. Among files, it is a pattern.
func (p *Problem) heldOutBy(name space.Value, isPattern bool) ([]space.Value, error) {
	if isPattern {
		return p.matchFiles("instances.held_out", []string{name.String()})
	}
	return []space.Value{name}, nil
}

// matchFiles returns paths that are relative to the problem's folder, unless their patterns are absolute.
func (p *Problem) matchFiles(key string, patterns []string) (files []space.Value, err error) {
	for _, pattern := range patterns {
		matches := paths.Glob(p.Setup.Dir, pattern)
		if matches == nil {
			return nil, usage.KeyErrorf(key, "no file matches %q; paths are relative to the problem file", pattern)
		}
		for _, match := range matches {
			if !filepath.IsAbs(pattern) {
				match, _ = filepath.Rel(p.Setup.Dir, match) // Both are absolute.
			}
			files = append(files, space.Value{Name: match})
		}
	}
	return files, nil
}

func (p *Problem) addInstances(instances *eval.Instances) error {
	def := &p.Setup.Space
	param := space.Param{Name: eval.InstanceParam, Values: slices.Concat(instances.Training, instances.HeldOut)}
	if slices.ContainsFunc(def.Params, func(own space.Param) bool { return own.Name == param.Name }) {
		return usage.KeyErrorf("param."+param.Name, "is the name under which [instances] are passed; choose another")
	}
	if instances.Training == nil {
		return usage.KeyErrorf("instances", `has none to search on; list some, as in names = ["a", "b"] or files = ["in/*"]`)
	}
	if fault, ok := usage.AsKeyError(param.Check()); ok {
		return usage.KeyErrorf("instances", "%s", fault.Message)
	}
	def.Params = append(def.Params, param)
	p.Instances = instances
	p.lines["param."+param.Name] = p.lines["instances"]
	return nil
}
