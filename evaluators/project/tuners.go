package project

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/gcc"
	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/compdb"
	"github.com/attune/attune/evaluators/internal/cproject/guard"
	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/internal/cproject/record"
	"github.com/attune/attune/evaluators/internal/gnu"
	"github.com/attune/attune/evaluators/internal/setting"
	"github.com/attune/attune/evaluators/llvm"
	"github.com/attune/attune/internal/paths"
	"github.com/attune/attune/internal/winners"
)

// This file gives each source to the tuner of its compiler.

// openTuners leaves nil the one whose compiler has no part in the image.
func (e *evaluator) openTuners(ctx context.Context, log hclog.Logger, project *cproject.Project) (err error) {
	r := e.recording
	ofGCC := *project
	ofGCC.Entries, ofGCC.Link = nil, nil
	isWorker := !paths.IsFile(r.Image)
	switch {
	case isWorker:
	case r.isLinkedWhole():
		if e.settings.Sources != nil {
			return setting.Errorf("sources", "has no use where the link compiles, as with -flto, and so is one target; remove it")
		}
		ofGCC.Entries, ofGCC.Link = r.entriesOfWhole(), r.Link
		project.Entries = slices.DeleteFunc(project.Entries, r.isOfGCC)
		e.options = nil // A link has one winner.
	default:
		ofGCC.Entries = slices.DeleteFunc(slices.Clone(project.Entries), func(entry compdb.Entry) bool { return !r.isOfGCC(entry) })
		project.Entries = slices.DeleteFunc(project.Entries, r.isOfGCC)
	}
	hasClang := len(project.Entries) > 0 || project.Link != nil
	if len(ofGCC.Entries) > 0 || ofGCC.Link != nil {
		if err := os.WriteFile(e.markOfGCC(), nil, 0o666); err != nil {
			return err
		}
		e.gcc, err = gcc.OpenProject(ctx, e.setup, log, &ofGCC, hasClang)
	} else if paths.IsFile(e.markOfGCC()) {
		return errors.New("workers cannot yet build with gcc; run without them")
	}
	if err == nil && (e.gcc == nil || hasClang) {
		e.clang, err = llvm.OpenProject(ctx, e.setup, log, project)
	}
	return err
}

// markOfGCC is the path of a file that tells a worker that gcc has targets.
func (e *evaluator) markOfGCC() string { return filepath.Join(e.setup.Scratch, "has-gcc") }

// noteCompilers asks each what it is.
func (r *recording) noteCompilers(ctx context.Context) {
	compilers := gnu.Compilers{}
	for _, entry := range r.Entries {
		if compilers.IsGCC(ctx, entry.Dir, entry.Command.Compiler) {
			r.ByGCC = append(r.ByGCC, entry.Output)
		}
	}
}

func (r *recording) isOfGCC(entry compdb.Entry) bool { return slices.Contains(r.ByGCC, entry.Object) }

// isCompileOfGCC reports whether gcc makes an entry's object for the image, from C or C++.
func (r *recording) isCompileOfGCC(entry record.Entry) bool {
	return slices.Contains(entry.Command.Sources(), entry.Source) && slices.Contains(r.ByGCC, entry.Output) && !r.isForAnotherProgram(entry)
}

// sourcesOfGCC returns the paths of those that it compiles by themselves for the image.
func (r *recording) sourcesOfGCC() (sources []string) {
	for _, entry := range r.Entries {
		if r.isCompileOfGCC(entry) {
			sources = append(sources, filepath.Clean(paths.Within(entry.Dir, entry.Source)))
		}
	}
	return sources
}

// isLinkedWhole reports whether gcc makes code at the link, from sources or for LTO.
func (r *recording) isLinkedWhole() bool {
	if r.Link == nil || !slices.Contains(r.ByGCC, r.Link.Output) {
		return false
	}
	return r.Link.Command.Sources() != nil || slices.ContainsFunc(r.Entries, func(entry record.Entry) bool {
		return isForGCCsLTO(entry) && !r.isForAnotherProgram(entry)
	})
}

func isForGCCsLTO(entry record.Entry) bool {
	file, err := object.Read(entry.Copy)
	return entry.Source != "" && err == nil && file.HasSectionsOfLTO()
}

// entriesOfWhole returns gcc's compiles for such a link.
func (r *recording) entriesOfWhole() (entries []compdb.Entry) {
	for _, entry := range r.Entries {
		if r.isCompileOfGCC(entry) && entry.Command.Compiles() && gnu.CheckTunable(entry.Command) == nil {
			entries = append(entries, compdb.NewEntry(entry.Dir, entry.Command.CompileOnly(entry.Source, entry.Output), entry.Source))
		}
	}
	return entries
}

func (e *evaluator) isOfClang(target string) bool {
	return target != optionsName && (e.gcc == nil || !e.gcc.Has(target))
}

// stack returns the deepest use of that by all sources together, with the choices, and otherwise with the winners
// of an earlier file. The error is a failure if it has grown by more than the guard allows.
func (e *evaluator) stack(ctx context.Context, choices []core.Choice, earlier *winners.File) (_ int64, err error) {
	pointOf := func(target string) *core.Point {
		if i := slices.IndexFunc(choices, func(c core.Choice) bool { return c.Target == target && c.Point != nil }); i >= 0 {
			return choices[i].Point
		}
		if w := earlier.Find(target); w != nil && !w.Baseline {
			return new(w.Whole().Core())
		}
		return nil
	}
	var ofClang, ofGCC []guard.Object
	if e.clang != nil {
		ofClang, err = e.clang.Objects(ctx, choices, pointOf)
	}
	if e.gcc != nil && err == nil {
		ofGCC, err = e.gcc.Objects(ctx, pointOf)
	}
	before, after := guard.ImageStack(slices.Concat(ofClang, ofGCC))
	if err == nil && after > guard.StackLimit(before) {
		message := fmt.Sprintf("the image's stack grows from %d to %d bytes", before, after)
		return 0, &core.Failure{Cause: core.CauseGuard, Message: message}
	}
	return after, err
}
