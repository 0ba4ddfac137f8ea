package project

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/internal/cproject/record"
	"github.com/attune/attune/evaluators/internal/setting"
	"github.com/attune/attune/internal/paths"
	"github.com/attune/attune/internal/winners"
)

// This file says why a build cannot be tuned, and what to change.

const (
	howToHook = `Put "attune cc" before the compiler, for compiling and for linking:
  Make:     make -B CC="attune cc clang"
  CMake:    cmake -B build -DCMAKE_C_COMPILER_LAUNCHER="attune;cc" -DCMAKE_C_LINKER_LAUNCHER="attune;cc"
  Meson:    CC="attune cc clang" meson setup build
  a script: attune cc clang -Oz -c main.c
For C++, do the same with CXX.`
	buildEverything = `Have it build everything each time, as "make -B" and "cmake --build build --clean-first" do.`
)

var errOldImage = errors.New("the build has left the image as it was")

// explain returns the error for a first build that is of no use. imageErr is why it has no image.
func (b builder) explain(built *build, imageErr error) error {
	var programs []string
	for _, entry := range built.entries {
		if relative, err := filepath.Rel(b.setup.Dir, entry.Output); err == nil && entry.Source == "" {
			programs = append(programs, relative)
		}
	}
	hint := ""
	if programs != nil {
		hint = " The build links " + english.OxfordWordSeries(programs[:min(len(programs), 5)], "and") + "."
	}
	switch {
	case errors.Is(imageErr, errOldImage):
		return setting.Errorf("image", "%s is there, but the build did not make it.%s", b.settings.Image, hint)
	case imageErr != nil && built.failure != nil && cproject.Overflows(built.failure.Output) != nil:
		return setting.Errorf("build", "makes an image that does not fit. To tune it all the same, "+
			"attune must see the link. %s\n\n%s", howToHook, built.failure.Output)
	case imageErr != nil && built.failure != nil:
		return setting.Errorf("build", "fails before attune has changed anything: %v", built.failure)
	case imageErr != nil && !paths.IsFile(b.imagePath()):
		return setting.Errorf("image", "the build did not make %s.%s", b.settings.Image, hint)
	case imageErr != nil:
		return setting.Errorf("image", "%s is no ELF file; name the linker's own output.%s", b.settings.Image, hint)
	case !built.compiles():
		return setting.Errorf("build", "compiled nothing through attune cc. %s\n%s", howToHook, buildEverything)
	}
	return nil
}

// checkUntuned refuses a baseline that has objects which an earlier build made with winners.
func checkUntuned(image *linked) error {
	if file, err := object.Read(image.symbols); err == nil && file.HasComment(winners.Mark) {
		return setting.Errorf("build", "links objects that an earlier build made with winners. %s", buildEverything)
	}
	return nil
}

// explainDifference returns the error for two builds that gave different images.
func explainDifference(first, second *build) error {
	cause := "Its objects are the same, so look at the link, and at files that the build generates."
	for _, entry := range second.entries {
		i := slices.IndexFunc(first.entries, func(other record.Entry) bool {
			return other.Output == entry.Output && other.Source == entry.Source
		})
		if i >= 0 && entry.Source != "" && !haveSameCode(entry.Copy, first.entries[i].Copy) {
			cause = fmt.Sprintf("The code of %s differs.", entry.Source)
			break
		}
	}
	return setting.Errorf("build", "gives a different image each time, so no figure could be repeated. %s "+
		"If a source uses __TIME__, set SOURCE_DATE_EPOCH=0 while you tune.", cause)
}

func haveSameCode(a, b string) bool {
	hash := func(path string) core.Hash {
		if file, err := object.Read(path); err == nil {
			return file.Hash()
		}
		bitcode, _ := os.ReadFile(path) // attune cc has just written it.
		return core.HashOf(bitcode)
	}
	return hash(a) == hash(b)
}

// warnOfOldObjects looks for objects that a link has taken from an earlier build.
func warnOfOldObjects(link *record.Entry, started time.Time, log hclog.Logger) {
	if link == nil {
		return
	}
	for _, input := range link.Command.Inputs {
		info, err := os.Stat(paths.Within(link.Dir, input))
		if err == nil && filepath.Ext(input) == ".o" && info.ModTime().Before(started.Add(-time.Second)) {
			log.Warn(fmt.Sprintf("%s is from an earlier build, and is not tuned. %s", input, buildEverything))
			return
		}
	}
}
