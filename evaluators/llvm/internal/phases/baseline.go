package phases

import (
	"context"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/internal/cproject"
)

// noOpPasses matches the passes of clang's pipeline that do nothing to plain C, or
// that only prepare for another pass within one run.
var noOpPasses = regexp.MustCompile(`^(coro-|openmp-|annotation|memprof-|require|invalidate|recompute-|extra-)|^(` +
	`always-inline|forceattrs|declare-to-assign|ee-instrument|cg-profile|transform-warning|verify|alloc-token|` +
	`speculative-execution|inject-tli-mappings|move-auto-init|loop-distribute|loop-sink|` +
	`called-value-propagation|alignment-from-assumptions|drop-unnecessary-assumes|constmerge)$`)

// innermost matches a pass within a pipeline, and what follows it: an opening
// bracket marks a pass manager.
var innermost = regexp.MustCompile(`([\w-]+(?:<[^>]*>)?)(\(?)`)

func flatten(pipeline string) (passes []string) {
	for _, found := range innermost.FindAllStringSubmatch(pipeline, -1) {
		if found[2] == "" {
			passes = append(passes, found[1])
		}
	}
	return passes
}

// Pipeline returns, as a list of phases' names, the pipeline that a clang runs
// at a level with these flags. It is not default<Oz>, which opt tunes in other ways.
func (r *Registry) Pipeline(ctx context.Context, dir string, clang, flags []string, level string) ([]string, error) {
	flags = slices.DeleteFunc(slices.Clone(flags), func(flag string) bool { return strings.HasPrefix(flag, "-std=") })
	printPipeline := []string{level, "-w", "-mllvm", "-print-pipeline-passes", "-c", "-x", "c", os.DevNull}
	command := slices.Concat(clang, flags, printPipeline, []string{"-o", os.DevNull})
	pipeline, err := cproject.Output(ctx, dir, command...)
	if err == nil && pipeline == "" {
		// Older clangs accept the flag and print nothing; opt's is the nearest.
		pipeline, err = r.print(ctx, "default<"+level[1:]+">")
	}
	if err != nil {
		return nil, err
	}
	var passes, bare []string
	for _, pass := range flatten(pipeline) {
		base, _ := splitParams(pass)
		isNoOp := noOpPasses.MatchString(base) || base == "loop-vectorize" && level == "-Oz"
		if phase, err := r.Phase(base); err == nil && !isNoOp {
			passes = append(passes, pass)
			bare = append(bare, phase.Runs[0].Pipeline)
		}
	}

	// clang spells out every parameter. Names keep those that are not defaults.
	pipeline, err = r.print(ctx, strings.Join(bare, ","))
	if err != nil {
		return nil, err
	}
	defaults := map[string][]string{}
	for _, pass := range flatten(pipeline) {
		base, params := splitParams(pass)
		defaults[base] = params
	}
	for i, pass := range passes {
		base, params := splitParams(pass)
		isDefault := func(param string) bool { return slices.Contains(defaults[base], param) }
		passes[i] = joinParams(base, slices.DeleteFunc(params, isDefault))
	}
	return passes, nil
}

// print has opt spell out a pipeline.
func (r *Registry) print(ctx context.Context, pipeline string) (string, error) {
	return cproject.Output(ctx, "", r.Tools.Opt,
		"-print-pipeline-passes", "-disable-verify", "-disable-output", "-passes="+pipeline, os.DevNull)
}
