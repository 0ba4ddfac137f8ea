package gcc

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/compdb"
	"github.com/attune/attune/evaluators/internal/cproject/guard"
)

// OpenProject returns the tuner for a project whose build has been recorded. With a Link, all of its Entries are one target.
// hasOthers says that clang has a part in the image too.
func OpenProject(ctx context.Context, setup core.Setup, log hclog.Logger, project *cproject.Project, hasOthers bool) (*Tuner, error) {
	t := &Tuner{setup: setup, image: project.Image, imageSymbols: project.Image.SymbolNames(), hasOthers: hasOthers, verifies: project.Verify}
	return t, t.loadUnits(func() error {
		units, err := t.unitsOf(ctx, project)
		if err != nil {
			return err
		}
		return t.prepareAll(ctx, units, log, func(u *unit, _ string) error {
			if got, want := u.Guards.Own.Size.Stored(), t.image.Size().Stored(); u.Link != nil && got != want {
				return fmt.Errorf("its commands give %d bytes when attune runs them in another folder, and not %d. "+
					"A linker script may name objects by their paths; have it name them as *file.o", got, want)
			}
			u.Guards.FitToImage(t.image)
			return nil
		})
	})
}

func (t *Tuner) unitsOf(ctx context.Context, project *cproject.Project) ([]*unit, error) {
	if project.Link == nil {
		return t.unitsOfEntries(project.Entries)
	}
	u := &unit{Name: project.Name}
	for _, entry := range project.Entries {
		u.Compiles = append(u.Compiles, compileOf(entry))
	}
	var err error
	u.Link, err = t.newLink(ctx, project.Link, project.Entries)
	return []*unit{u}, err
}

func (t *Tuner) unitsOfEntries(entries []compdb.Entry) (units []*unit, err error) {
	for _, entry := range entries {
		name, err := filepath.Rel(t.setup.Dir, entry.Path)
		if err != nil {
			return nil, err
		}
		units = append(units, &unit{Name: name, Compiles: []compile{compileOf(entry)}})
	}
	return units, nil
}

func compileOf(entry compdb.Entry) compile {
	source := cproject.AsArgument(entry.Argument)
	if entry.Argument == "" {
		source = entry.Path
	}
	return compile{Dir: entry.Dir, Command: entry.Command, Source: source, Path: entry.Path, Object: filepath.Base(entry.Object)}
}

// Objects returns the part that each unit has in the image's stack, with the points that a function gives, or nil.
func (t *Tuner) Objects(ctx context.Context, pointOf func(target string) *core.Point) (objects []guard.Object, err error) {
	for _, u := range t.units {
		code := u.Guards.Own
		if p := pointOf(u.Name); p != nil {
			if v, isKept := t.keptVerdict(u, *p); isKept && v.Point != nil {
				p = v.Point
			}
			code, err = t.build(ctx, u, *p, false)
		}
		if err != nil {
			return nil, err
		}
		objects = append(objects, guard.Object{Baseline: u.Guards.Baseline, Tuned: code.Functions})
	}
	return objects, nil
}
