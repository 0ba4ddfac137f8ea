package project

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/compdb"
	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/internal/cproject/record"
	"github.com/attune/attune/evaluators/internal/setting"
	"github.com/attune/attune/internal/paths"
)

// project returns what the recorded build has put into its image.
func (r *recording) project(s settings, dir string) (*cproject.Project, error) {
	image, err := object.Read(r.Symbols)
	if err != nil {
		return nil, err
	}
	p := &cproject.Project{Name: s.Image, Image: image, Verify: s.Verify, HasCheck: s.Check != nil}
	if r.Link != nil && r.Link.Module != nil {
		if fault := r.Link.Module.Fault; fault != "" {
			return nil, setting.Errorf("build", "has a link with -flto that cannot be tuned: %s", fault)
		}
		p.Link = r.Link
	}
	if !paths.IsFile(r.Image) {
		return p, nil // On a worker, the tuner has its plan already.
	}
	p.Entries, err = chooseEntries(r.entriesIn(image), s.Sources, dir)
	switch {
	case err != nil:
		return nil, err
	case r.Link == nil && (slices.ContainsFunc(r.Entries, isBitcode) || slices.ContainsFunc(r.Entries, isForGCCsLTO)):
		return nil, setting.Errorf("build", "compiles with -flto, but its link does not go through attune cc. %s", howToHook)
	case p.Link == nil && p.Entries == nil && !r.isLinkedWhole():
		return nil, setting.Errorf("build", "compiled none of the code of %s through attune cc. %s", s.Image, howToHook)
	case p.Link != nil && s.Sources != nil:
		return nil, setting.Errorf("sources", "has no use with -flto, where the whole program is one target; remove it")
	}
	return p, nil
}

func isBitcode(entry record.Entry) bool {
	content, _ := os.ReadFile(entry.Copy) // One that cannot be read is none.
	return object.IsBitcode(content)
}

// entriesIn returns the sources whose machine code is in the image.
func (r *recording) entriesIn(image *object.File) (entries []compdb.Entry) {
	functions := map[string][]object.Symbol{}
	symbols, _ := image.Symbols()
	for _, symbol := range symbols {
		functions[symbol.Name] = append(functions[symbol.Name], symbol)
	}
	isInImage := func(own object.Symbol) bool {
		return own.IsFunction && slices.ContainsFunc(functions[own.Name], func(s object.Symbol) bool {
			return image.CouldBe(s, own.Size)
		})
	}
	for _, entry := range r.Entries {
		if !slices.Contains(entry.Command.Sources(), entry.Source) || r.isForAnotherProgram(entry) {
			continue
		}
		file, err := object.Read(entry.Copy)
		if err != nil {
			continue // It is bitcode, which is tuned at the link.
		}
		own, _ := file.Symbols()
		if !file.HasSectionsOfLTO() && (symbols == nil || slices.ContainsFunc(own, isInImage)) {
			compile := entry.Command.CompileOnly(entry.Source, entry.Output)
			entries = append(entries, compdb.NewEntry(entry.Dir, compile, entry.Source))
		}
	}
	return append(entries, r.entriesOfLink()...)
}

// isForAnotherProgram reports whether only other links than the image's name an object.
func (r *recording) isForAnotherProgram(compile record.Entry) bool {
	names := func(link record.Entry) bool {
		return link.Source == "" && slices.ContainsFunc(link.Command.Inputs, func(input string) bool {
			return filepath.Clean(paths.Within(link.Dir, input)) == filepath.Clean(compile.Output)
		})
	}
	if r.Link == nil || names(*r.Link) {
		return false
	}
	// It may still have come by way of an archive.
	hasArchives := r.Link.Command.LibraryFolders() != nil ||
		slices.ContainsFunc(r.Link.Command.Inputs, func(input string) bool { return filepath.Ext(input) == ".a" })
	return !hasArchives && slices.ContainsFunc(r.Entries, names)
}

// entriesOfLink returns the sources that the link compiles for itself, if attune cc could not compile them apart.
func (r *recording) entriesOfLink() (entries []compdb.Entry) {
	isApart := func(entry record.Entry) bool { return entry.Source != "" && entry.Output == r.Link.Output }
	if r.Link == nil || slices.ContainsFunc(r.Entries, isApart) {
		return nil
	}
	for _, source := range r.Link.Command.Sources() {
		entry := compdb.NewEntry(r.Link.Dir, r.Link.Command.CompileOnly(source, r.Link.Output), source)
		entry.Fault = cmp.Or(entry.Fault, r.Link.Command.CheckSplit())
		entries = append(entries, entry)
	}
	return entries
}

// chooseEntries keeps those that the key sources names, or all.
func chooseEntries(entries []compdb.Entry, patterns []string, dir string) ([]compdb.Entry, error) {
	chosen, err := compdb.Choose(entries, patterns, dir)
	if err != nil {
		return nil, setting.Errorf("sources", "%v", err)
	}
	return chosen, nil
}
