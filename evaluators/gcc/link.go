package gcc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/archive"
	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/evaluators/internal/cproject/compdb"
	"github.com/attune/attune/evaluators/internal/cproject/record"
	"github.com/attune/attune/evaluators/internal/gnu"
)

// A link takes the objects of a unit's compiles. Its command may have sources too.
type link struct {
	Dir     string
	Command cflags.Command
	// Objects gives, for each input that a compile makes, the index of that. Archives has those of the
	// compiles that make the members of an input.
	Objects  map[string]int
	Archives map[string][]int
	// Archiver is the command that adds members to an archive.
	Archiver []string
}

// checkNames refuses sources whose frames gcc would write to one file, so that the guards would miss some.
func (l *link) checkNames() error {
	byStem := map[string]string{}
	for _, source := range l.Command.Sources() {
		if other, isTaken := byStem[stem(source)]; isTaken && !l.Command.Mentions("-flto") {
			return fmt.Errorf("one command compiles both %s and %s, which gcc's side files do not tell apart; compile each with -c, and then link", other, source)
		}
		byStem[stem(source)] = source
	}
	return nil
}

// newLink returns one that needs nothing of what the project's next build may replace.
func (t *Tuner) newLink(ctx context.Context, recorded *record.Entry, entries []compdb.Entry) (*link, error) {
	l := &link{Dir: recorded.Dir, Objects: map[string]int{}, Archives: map[string][]int{}}
	var err error
	l.Command = recorded.Command.SplitLinkerLists().Rewrite(func(a cflags.Argument) []cflags.Argument {
		path := filepath.Clean(recorded.Command.FileOf(recorded.Dir, a))
		i := slices.IndexFunc(entries, func(entry compdb.Entry) bool { return filepath.Clean(entry.Object) == path })
		switch {
		case i >= 0:
			l.Objects[path] = i
			a = cflags.Input(path)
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

// run returns the diagnostics.
func (l *link) run(ctx context.Context, objects, flags []string, output string) (string, error) {
	inputs := map[string]string{}
	for input, i := range l.Objects {
		inputs[input] = objects[i]
	}
	for input, members := range l.Archives {
		inputs[input] = filepath.Join(filepath.Dir(output), strconv.Itoa(members[0]), filepath.Base(input))
		if err := os.MkdirAll(filepath.Dir(inputs[input]), 0o777); err != nil {
			return "", err
		}
		archive := slices.Concat(l.Archiver, []string{inputs[input]})
		for _, i := range members {
			archive = append(archive, objects[i])
		}
		if err := cproject.CopyFile(input, inputs[input]); err != nil {
			return "", err
		}
		if _, err := cproject.Output(ctx, l.Dir, archive...); err != nil {
			return "", err
		}
	}
	command := l.Command.Rewrite(func(a cflags.Argument) []cflags.Argument {
		if path, isMade := inputs[a.Words[0]]; isMade && a.IsInput {
			a = cflags.Input(path)
		}
		return []cflags.Argument{a}
	})
	return gnu.LinkAside(ctx, l.Dir, command, flags, output)
}
