package project

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/evaluators/internal/cproject/linkopt"
	"github.com/attune/attune/evaluators/internal/cproject/record"
	"github.com/attune/attune/internal/paths"
)

// slowBuild is the time of a build above which attune does not build again just to advise.
const slowBuild = 20 * time.Second

// A suggestion is a change that the user may not want, and so attune only says what it would save.
type suggestion struct {
	compileFlags, linkFlags []string
	// caveat says what the user would give up, if anything.
	caveat string
	// isOnlyForClang says that gcc has it already, or that the search tries it.
	isOnlyForClang bool
	// applies takes the flags of a compile, and those of the link.
	applies func(compile, link cflags.Command) bool
}

var suggestions = []suggestion{{
	compileFlags:   []string{"-Oz"},
	caveat:         "the winners include that already",
	isOnlyForClang: true,
	applies:        func(compile, _ cflags.Command) bool { return !compile.Mentions("-Oz") },
}, {
	compileFlags: []string{"-ffunction-sections", "-fdata-sections"},
	linkFlags:    []string{"-Wl,--gc-sections"},
	caveat:       "a linker script must then KEEP its vector table",
	applies: func(compile, link cflags.Command) bool {
		return !link.Mentions("--gc-sections") || !compile.Mentions("-ffunction-sections") && !compile.Mentions("-flto")
	},
}, {
	compileFlags: []string{"-flto"},
	linkFlags:    []string{"-flto"},
	caveat:       "a linker script can then no longer place code by the name of its file",
	applies: func(compile, _ cflags.Command) bool {
		// With these, the link would leave files that the user's own build does not.
		return !slices.ContainsFunc([]string{"-flto", "-fstack-usage", "-gsplit-dwarf", "coverage", "-save-temps", "-fcallgraph-info"}, compile.Mentions)
	},
}, {
	compileFlags:   []string{"-fomit-frame-pointer"},
	caveat:         "a debugger or a fault handler may need frame pointers to trace the stack",
	isOnlyForClang: true,
	applies:        func(compile, _ cflags.Command) bool { return !compile.Mentions("omit-frame-pointer") },
}}

// advise returns a sentence for each change to the project's own flags that makes its image smaller.
func (e *evaluator) advise(ctx context.Context) ([]string, error) {
	sentences := []string{}
	r := e.recording
	if r.Link == nil {
		return append(sentences, "The link does not go through attune cc, so its options were not tried."), nil
	}
	for _, option := range linkopt.All {
		if saved := r.Link.Savings[option.Name]; saved > 0 && option.Caveat != "" {
			sentences = append(sentences, describeSaving([]string{"-Wl," + option.Flag}, saved, option.Caveat))
		}
	}
	for _, s := range suggestions {
		sources := r.sourcesFor(s.applies)
		if sources == nil || r.Took > slowBuild || e.clang == nil && s.isOnlyForClang {
			continue
		}
		saved, err := e.tryRequest(ctx, record.Request{Sources: sources, CompileFlags: s.compileFlags, LinkFlags: s.linkFlags})
		if err != nil {
			return nil, err
		}
		if saved > 0 {
			flags := slices.Compact(slices.Concat(s.compileFlags, s.linkFlags))
			sentences = append(sentences, describeSaving(flags, saved, s.caveat))
		}
	}
	if r.Took > slowBuild {
		return append(sentences, "The build is slow, so attune did not try -flto, --gc-sections, other flags or another compiler."), nil
	}
	onCompiler, err := e.adviseOnCompiler(ctx)
	return append(sentences, onCompiler...), err
}

func describeSaving(flags []string, saved int64, caveat string) string {
	return fmt.Sprintf("%s would save the baseline %d bytes; %s.", strings.Join(flags, " "), saved, caveat)
}

// sourcesFor returns the paths of those that a suggestion would change.
func (r *recording) sourcesFor(applies func(compile, link cflags.Command) bool) (sources []string) {
	for _, entry := range r.Entries {
		isElsewhere := entry.Source == "" && entry.Output != r.Link.Output || r.isForAnotherProgram(entry)
		if isElsewhere || !applies(entry.Command, r.Link.Command) {
			continue
		}
		for _, source := range entry.Command.Sources() {
			sources = append(sources, filepath.Clean(paths.Within(entry.Dir, source)))
		}
	}
	return sources
}

// tryRequest returns the bytes that it saves. One that breaks the build saves none.
func (e *evaluator) tryRequest(ctx context.Context, request record.Request) (saved int64, err error) {
	baseline, err := e.baseline()
	if err != nil {
		return 0, err
	}
	err = e.buildAside(ctx, e.recording, request, os.DevNull, func(built *build, _ []string) error {
		if image, failure := e.imageOf(built, e.recording.linkOutput()); failure == nil {
			saved = baseline.Size().Stored() - image.Size().Stored()
		}
		return nil
	})
	return saved, err
}
