package lto

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/archive"
	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/llvm/internal/untouched"
)

// A library is an input of a link that is bitcode, or an archive with some.
type library struct {
	path    string
	members []archive.Member
	// isArchive is false for a plain file, which is its own one member.
	isArchive bool
	// isChanged says that the members are no longer those in the file.
	isChanged bool
}

// readLibrary returns nil for a file that has no bitcode, or that is the linker's to complain of.
func readLibrary(path string) *library {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	lib := &library{path: path, members: []archive.Member{{Name: filepath.Base(path), Content: content}}}
	if archive.Is(content) {
		lib.isArchive = true
		lib.members, _ = archive.Members(content, filepath.Dir(path))
	}
	if !slices.ContainsFunc(lib.members, isBitcode) {
		return nil
	}
	return lib
}

func isBitcode(m archive.Member) bool { return object.IsBitcode(m.Content) }

// write puts a library with other members into a new folder, under its own path, which a script may match.
func (l *Link) write(ctx context.Context, lib *library, members []archive.Member) (string, error) {
	var files []string
	for _, member := range members {
		folder, err := os.MkdirTemp(l.scratch, "member-")
		if err != nil {
			return "", err
		}
		files = append(files, filepath.Join(folder, member.Name))
		if err := os.WriteFile(files[len(files)-1], member.Content, 0o666); err != nil {
			return "", err
		}
	}
	if !lib.isArchive {
		return files[0], nil
	}
	folder, err := os.MkdirTemp(l.scratch, "archive-")
	if err != nil {
		return "", err
	}
	path := filepath.Join(folder, lib.path)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return "", err
	}
	_, err = cproject.Output(ctx, "", append([]string{l.tools.Program("llvm-ar"), "qcs", path}, files...)...)
	return path, err
}

// replaceLibraries returns the link with other files in the place of each library.
func (l *Link) replaceLibraries(files func(*library) ([]string, error)) (cflags.Command, error) {
	var firstErr error
	replaced := l.command.Rewrite(func(a cflags.Argument) (arguments []cflags.Argument) {
		lib := l.libraries[l.command.FileOf(l.dir, a)]
		if lib == nil {
			return []cflags.Argument{a}
		}
		others, err := files(lib)
		firstErr = cmp.Or(firstErr, err)
		for _, path := range others {
			arguments = append(arguments, cflags.Input(path))
		}
		return arguments
	})
	return replaced, firstErr
}

// withoutSummary returns bitcode that a linker merges with the rest, or nil if it would do so anyway.
func (l *Link) withoutSummary(member archive.Member) ([]byte, error) {
	m, err := l.llvm.Parse(member.Content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", member.Name, err)
	}
	defer m.Close()
	// clang gives this flag, with the value 0, to what is not for ThinLTO.
	if m.HasFlag("ThinLTO") {
		return nil, nil
	}
	return m.Bitcode(), nil
}

// forMerging returns a library whose bitcode is all for one module.
func (l *Link) forMerging(ctx context.Context, lib *library) ([]string, error) {
	members := slices.Clone(lib.members)
	changed := lib.isChanged
	for i, member := range members {
		if !isBitcode(member) || untouched.Is(member.Content) {
			continue
		}
		plain, err := l.withoutSummary(member)
		if err != nil {
			return nil, err
		}
		if plain != nil {
			members[i].Content = plain
			changed = true
			l.IsThin = true
		}
	}
	if !changed {
		return []string{lib.path}, nil
	}
	path, err := l.write(ctx, lib, members)
	return []string{path}, err
}
