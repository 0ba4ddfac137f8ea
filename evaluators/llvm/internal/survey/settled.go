package survey

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/attune/attune/evaluators/internal/cproject/guard"
	"github.com/attune/attune/evaluators/llvm/internal/capi"
	"github.com/attune/attune/evaluators/llvm/internal/inprocess"
	"github.com/attune/attune/evaluators/llvm/internal/recipe"
)

// IsSettled reports whether the passes of a compile with -flto settle anything, in the sense of
// [guard.Baseline]. It takes the IR before and after them.
func IsSettled(
	ctx context.Context, library *capi.Library, o recipe.Object, before, after []byte, scratch string,
) (bool, error) {
	source, err := inprocess.Symbols(library, before)
	if err != nil {
		return false, err
	}
	optimised, err := inprocess.Symbols(library, after)
	if err != nil {
		return false, err
	}
	var functions []*guard.Function
	for _, symbol := range optimised {
		functions = append(functions, &guard.Function{Name: symbol.Name, Calls: symbol.Calls})
	}
	guards := guard.NewBaseline(source, nil, functions, 0)
	err = findLoops(ctx, o, guards, filepath.Join(scratch, "loops.yaml"))
	return guards.Settled != "", err
}

var loopRemark = regexp.MustCompile(`(?ms)^Name: +tailcall-recursion$.*?^Function: +['"]?(.*?)['"]?$`)

// findLoops has clang record where it makes a loop of a recursive call, and tells the guards. That
// takes a compile of its own, because the flag adds to the object.
func findLoops(ctx context.Context, o recipe.Object, guards *guard.Baseline, path string) error {
	// In the module of a link, a source with such a loop has been through its passes already.
	if o.Optimised != "" || !slices.ContainsFunc(guards.Functions, (*guard.Function).CallsItself) {
		return nil
	}
	flags := append(o.Flags.ForBaselineIR(), "-foptimization-record-file="+path,
		"-foptimization-record-passes=tailcallelim")
	if err := compile(ctx, o, flags, os.DevNull); err != nil {
		return err
	}
	record, err := os.ReadFile(path)
	for _, found := range loopRemark.FindAllSubmatch(record, -1) {
		guards.NoteLoop(string(found[1]))
	}
	return err
}
