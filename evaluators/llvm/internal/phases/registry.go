package phases

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
)

// A Registry is the passes and flags that one opt has. attune cc keeps it as JSON.
type Registry struct {
	Tools  *toolchain.Toolchain
	Passes map[string]pass
	Flags  map[string]bool
}

type pass struct {
	// Unit is the heading that opt lists the pass under, such as "Function".
	Unit   string
	Params []string
}

var (
	passHeading = regexp.MustCompile(`^(Module|CGSCC|Function|LoopNest|Loop) passes`)
	flagLine    = regexp.MustCompile(`(?m)^\s+--?([\w-]+)`)
)

// Read asks opt.
func Read(ctx context.Context, tools *toolchain.Toolchain) (*Registry, error) {
	r := &Registry{Tools: tools, Passes: map[string]pass{"default": {Unit: "Module"}}, Flags: map[string]bool{}}
	list, err := cproject.Output(ctx, "", tools.Opt, "--print-passes")
	if err != nil {
		return nil, err
	}
	unit := ""
	for line := range strings.Lines(list) {
		if !strings.HasPrefix(line, " ") {
			unit = ""
			if heading := passHeading.FindStringSubmatch(line); heading != nil {
				unit = heading[1]
			}
		} else if name, params := splitParams(strings.TrimSpace(line)); unit != "" && r.Passes[name].Unit == "" {
			r.Passes[name] = pass{unit, params}
		}
	}
	help, err := cproject.Output(ctx, "", tools.Opt, "--help-list-hidden")
	for _, line := range flagLine.FindAllStringSubmatch(help, -1) {
		r.Flags[line[1]] = true
	}
	return r, err
}

// splitParams takes "gvn<pre;memdep>" apart.
func splitParams(pass string) (name string, params []string) {
	name, list, _ := strings.Cut(pass, "<")
	return name, strings.FieldsFunc(strings.TrimSuffix(list, ">"), func(r rune) bool { return r == ';' })
}

func joinParams(name string, params []string) string {
	if len(params) == 0 {
		return name
	}
	return name + "<" + strings.Join(params, ";") + ">"
}

// HasFlag reports whether opt has a flag, named without its dash.
func (r *Registry) HasFlag(name string) bool { return r.Flags[name] }

func (r *Registry) checkFlags(flags []string) error {
	for _, flag := range flags {
		if name, _, _ := strings.Cut(strings.TrimLeft(flag, "-"), "="); !r.Flags[name] || flag[0] != '-' {
			return fmt.Errorf("opt %d has no flag %q", r.Tools.Major, flag)
		}
	}
	return nil
}

// Phase nests the named pass. It does not check the pass's parameters.
func (r *Registry) Phase(name string) (*Phase, error) {
	words := strings.Fields(name)
	if len(words) == 0 {
		return nil, fmt.Errorf("%q names no pass", name)
	}
	if name == Baseline.Name {
		return Baseline, nil
	}
	if name == InlineAsBaselineName {
		return InlineAsBaseline(Inlined{}, nil), nil
	}
	if decision, ok := ParseDecision(name); ok {
		return decision.Phase(), nil
	}
	if attribute, ok := attributes[name]; ok {
		return r.attributePhase(name, attribute)
	}
	base, params := splitParams(words[0])
	if strings.Contains(name, "mergefunc") {
		// LLVM's issues 213206, 123462 and 219664.
		return nil, errors.New("mergefunc is not safe: it merges functions that differ in the use of their own " +
			"addresses, or in what they promise about aliasing and bounds")
	}
	p, ok := r.Passes[base]
	if !ok {
		suggestion := usage.Suggest(base, slices.Collect(maps.Keys(r.Passes)))
		return nil, fmt.Errorf("LLVM %d has no pass %q%s", r.Tools.Major, base, suggestion)
	}
	// On its own, instcombine aborts unless one round reaches a fixed point.
	if slices.Contains(p.Params, noFixpoint) && !slices.Contains(params, noFixpoint) {
		params = append(params, noFixpoint)
	}
	nesting := "function(%s)"
	switch {
	case p.Unit == "Module":
		nesting = "%s"
	case p.Unit == "CGSCC":
		nesting = "cgscc(%s)"
	case base == "licm", base == "lnicm":
		nesting = "function(loop-mssa(%s))"
	case p.Unit != "Function":
		nesting = "function(loop(%s))"
	}
	run := Run{Pipeline: fmt.Sprintf(nesting, joinParams(base, params)), Flags: words[1:]}
	return newPhase(name, !strings.HasPrefix(nesting, "function"), run), r.checkFlags(run.Flags)
}

const noFixpoint = "no-verify-fixpoint"
