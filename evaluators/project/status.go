package project

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/internal/cproject/record"
	"github.com/attune/attune/internal/winners"
)

// status is the [evaluators.Definition.Status] of a project. It runs the build, and so leaves what that would.
func status(ctx context.Context, setup core.Setup, winnersFile string) (all []winners.Status, err error) {
	s, err := readSettings(setup)
	if err != nil {
		return nil, err
	}
	b := builder{setup, s}
	built, err := b.build(ctx, record.Request{}, environment(winnersFile))
	if err != nil {
		return nil, err
	}
	link := b.findLink(built)
	image, err := b.imageOf(built, link)
	if err != nil {
		return nil, fmt.Errorf("with the winners, %w", err)
	}
	for _, entry := range built.entries {
		all = append(all, entry.Statuses...)
	}
	file, err := winners.Read(winnersFile)
	if err != nil {
		return nil, err
	}
	r := &recording{Entries: built.entries, Link: built.linkOf(link), Symbols: image.symbols}
	r.noteCompilers(ctx)
	sizes, err := r.sourceSizes(s, setup.Dir)
	for _, name := range slices.Sorted(maps.Keys(sizes)) {
		all = append(all, file.Untuned(name, sizes[name])...)
	}
	return all, err
}

// sourceSizes returns those of the objects that are in the image and are to be tuned, by the names of their targets.
func (r *recording) sourceSizes(s settings, dir string) (map[string]int64, error) {
	image, err := object.Read(r.Symbols)
	if err != nil {
		return nil, err
	}
	entries, err := chooseEntries(r.entriesIn(image), s.Sources, dir)
	if r.isLinkedWhole() {
		entries = slices.DeleteFunc(entries, r.isOfGCC)
	}
	sizes := map[string]int64{}
	for _, entry := range entries {
		i := slices.IndexFunc(r.Entries, func(e record.Entry) bool { return e.Source != "" && e.Output == entry.Object })
		name, failure := filepath.Rel(dir, entry.Path)
		if i < 0 || failure != nil {
			continue
		}
		if file, err := object.Read(r.Entries[i].Copy); err == nil {
			sizes[name] = max(sizes[name], file.Size().Stored())
		}
	}
	return sizes, err
}

// listUntuned gives a file a baseline for each source without a winner, so that a later status can tell new ones.
func (e *evaluator) listUntuned(file *winners.File) error {
	sizes, err := e.recording.sourceSizes(e.settings, e.setup.Dir)
	for name, size := range sizes {
		if w := file.Find(name); w == nil {
			file.Winners = append(file.Winners, winners.Winner{Target: name, Baseline: true, Size: size})
		} else if w.Baseline && e.earlier.Find(name) == nil {
			w.Size = size
		}
	}
	return err
}
