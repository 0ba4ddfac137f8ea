package gcc

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/archive"
	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/evaluators/internal/cproject/compdb"
	"github.com/attune/attune/evaluators/internal/cproject/record"
	"github.com/attune/attune/internal/paths"
)

// newLink returns one that needs nothing of what the project's next build may replace.
func (t *Tuner) newLink(ctx context.Context, recorded *record.Entry, entries []compdb.Entry) (*link, error) {
	l := &link{Dir: recorded.Dir, Objects: map[string]int{}, Archives: map[string][]int{}}
	var err error
	l.Command = recorded.Command.Rewrite(func(a cflags.Argument) []cflags.Argument {
		path := fileOf(a, recorded)
		i := slices.IndexFunc(entries, func(entry compdb.Entry) bool { return filepath.Clean(entry.Object) == path })
		switch {
		case i >= 0:
			l.Objects[a.Words[0]] = i
		case slices.Contains([]string{".a", ".o", ".obj"}, filepath.Ext(path)):
			copied, failure := t.keepInput(l, path, entries)
			err = errors.Join(err, failure)
			a = cflags.Input(copied)
		}
		return []cflags.Argument{a}
	})
	if err != nil || len(l.Archives) == 0 {
		return l, err
	}
	ask := func(question string) string {
		answer, failure := cproject.Output(ctx, l.Dir, append(slices.Clone(l.Command.Compiler), question)...)
		err = errors.Join(err, failure)
		return strings.TrimSpace(answer)
	}
	l.Archiver = []string{ask("-print-prog-name=ar"), "--plugin", ask("-print-file-name=liblto_plugin.so"), "rs"}
	return l, err
}

// fileOf returns the path that an argument of a link stands for, or "". A library counts only if it is in a folder of -L.
func fileOf(a cflags.Argument, link *record.Entry) string {
	if a.IsInput {
		return filepath.Clean(paths.Within(link.Dir, a.Words[0]))
	}
	name, isLibrary := strings.CutPrefix(strings.Join(a.Words, ""), "-l")
	for _, folder := range link.Command.LibraryFolders() {
		for _, extension := range []string{".so", ".a"} {
			if path := filepath.Join(paths.Within(link.Dir, folder), "lib"+name+extension); isLibrary && paths.IsFile(path) {
				return path
			}
		}
	}
	return ""
}

// keepInput copies one, and notes which members of an archive the entries make.
func (t *Tuner) keepInput(l *link, path string, entries []compdb.Entry) (copied string, err error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	folder, err := os.MkdirTemp(t.setup.Scratch, "gcc-input-")
	if err != nil {
		return "", err
	}
	copied = filepath.Join(folder, filepath.Base(path))
	members, err := membersMadeBy(entries, content, path)
	if members != nil {
		l.Archives[copied] = members
	}
	return copied, errors.Join(err, os.WriteFile(copied, content, 0o666))
}

// membersMadeBy returns the indexes of the entries whose objects are in the archive at a path.
func membersMadeBy(entries []compdb.Entry, content []byte, path string) (indexes []int, err error) {
	if !archive.Is(content) {
		return nil, nil
	}
	members, err := archive.Members(content, filepath.Dir(path))
	for i, entry := range entries {
		own, missing := os.ReadFile(entry.Object)
		isIt := func(m archive.Member) bool {
			return m.Name == filepath.Base(entry.Object) && (missing != nil || bytes.Equal(m.Content, own))
		}
		if slices.ContainsFunc(members, isIt) {
			indexes = append(indexes, i)
		}
	}
	return indexes, err
}
