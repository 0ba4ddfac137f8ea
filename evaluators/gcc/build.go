package gcc

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/attune/attune/evaluators/internal/gnu"
)

// A workspace is the folder in which a unit is built. It keeps the last object of each compile, since with -flto the
// switches of functions change only the link.
type workspace struct {
	folder  string
	objects map[int]compiled
}

// A compiled is an object that a workspace has.
type compiled struct {
	flags       []string
	diagnostics string
}

func newWorkspace(scratch string) (*workspace, error) {
	folder, err := os.MkdirTemp(scratch, "gcc-")
	return &workspace{folder: folder, objects: map[int]compiled{}}, err
}

func (w *workspace) remove() {
	_ = os.RemoveAll(w.folder) // The run removes the rest.
}

// emptyFolder returns one within the workspace.
func (w *workspace) emptyFolder(name string) (string, error) {
	folder := filepath.Join(w.folder, name)
	if err := os.RemoveAll(folder); err != nil {
		return "", err
	}
	return folder, os.Mkdir(folder, 0o777)
}

// build makes a unit, with some more flags for all commands. It returns the path of its object or its image.
func (w *workspace) build(ctx context.Context, u *unit, tuning gnu.Tuning, more ...string) (code *gnu.Code, path string, err error) {
	objects, diagnostics, err := w.compileAll(ctx, u, tuning, more)
	if err != nil {
		return nil, "", err
	}
	if u.Link == nil {
		code, err = gnu.Read(objects[0], w.folder, diagnostics)
		return code, objects[0], err
	}
	path, said, err := w.link(ctx, u, objects, tuning, more)
	if err != nil {
		return nil, "", err
	}
	code, err = gnu.Read(path, w.folder, diagnostics+said)
	return code, path, err
}

func (w *workspace) compileAll(ctx context.Context, u *unit, tuning gnu.Tuning, more []string) (objects []string, _ string, err error) {
	var diagnostics strings.Builder
	for i, c := range u.Compiles {
		flags := forTrial(tuning, tuning.ForCompile(c.Command, c.Name), more)
		objects = append(objects, filepath.Join(w.folder, strconv.Itoa(i), c.Object))
		if !slices.Equal(w.objects[i].flags, flags) {
			delete(w.objects, i)
			if _, err := w.emptyFolder(strconv.Itoa(i)); err != nil {
				return nil, "", err
			}
			said, err := gnu.CompileAside(ctx, c.Dir, c.Command, c.Source, flags, objects[i])
			if err != nil {
				return nil, "", err
			}
			w.objects[i] = compiled{flags, said}
		}
		diagnostics.WriteString(w.objects[i].diagnostics)
	}
	return objects, diagnostics.String(), nil
}

func (w *workspace) link(ctx context.Context, u *unit, objects []string, tuning gnu.Tuning, more []string) (path, diagnostics string, err error) {
	folder, err := w.emptyFolder("link")
	if err != nil {
		return "", "", err
	}
	path = filepath.Join(folder, "image")
	diagnostics, err = u.Link.run(ctx, objects, forTrial(tuning, tuning.ForLink(), more), path)
	return path, diagnostics, err
}

// forTrial returns all the flags to add to a command. A warning that one function gets for its switches would cost all
// others their trial. So it is left to attune cc, which prints the warnings of the user's own command.
func forTrial(tuning gnu.Tuning, flags, more []string) []string {
	if len(tuning.ByFunction) > 0 && slices.Contains(flags, tuning.ByFunction[0]) {
		more = slices.Concat(more, []string{"-w"})
	}
	return slices.Concat(flags, gnu.Describing, more)
}
