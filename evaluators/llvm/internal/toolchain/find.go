// Package toolchain finds an installed LLVM, and runs its programs.
package toolchain

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/internal/paths"
)

// The versions that work, and the one that is tried first and advised.
const (
	oldest    = 16
	newest    = 22
	preferred = 19
)

// A Toolchain is the programs and the library of one LLVM, by absolute path.
type Toolchain struct {
	Major          int
	Clang, Opt, Nm string
	Library        string
	// Version is what clang says of itself, and Identity changes whenever one
	// of the files does.
	Version, Identity string
	// Release is the version's number, such as 19.1.7.
	Release string
}

// Find returns the LLVM that want names: a major version, or a clang. With
// none, it takes clang from the PATH, then the preferred version, then the newest.
func Find(ctx context.Context, want string) (*Toolchain, error) {
	names := []string{want}
	advised := preferred
	if major, err := strconv.Atoi(want); err == nil {
		if major < oldest || major > newest {
			return nil, fmt.Errorf("LLVM %d is not one of the versions that attune works with, %d to %d", major, oldest, newest)
		}
		names = []string{"clang-" + want, "clang"}
		advised = major
	} else if want == "" {
		names = []string{"clang", fmt.Sprint("clang-", preferred)}
		for major := newest; major >= oldest; major-- {
			if major != preferred {
				names = append(names, fmt.Sprint("clang-", major))
			}
		}
	}
	var faults []string
	for _, name := range names {
		t, err := inspect(ctx, name)
		switch {
		case err == nil && len(names) == 2 && t.Major != advised:
		case err == nil:
			return t, nil
		case !errors.Is(err, exec.ErrNotFound) || name == want:
			faults = append(faults, fmt.Sprintf("\n  %s: %v", name, err))
		}
	}
	return nil, fmt.Errorf("found no usable LLVM (%d to %d). On Debian or Ubuntu, install one with:\n"+
		"  sudo apt-get install clang-%d llvm-%[3]d make\nor install clang, llvm-tools and make from conda-forge%s",
		oldest, newest, advised, strings.Join(faults, ""))
}

func inspect(ctx context.Context, name string) (*Toolchain, error) {
	clang, err := exec.LookPath(name)
	if err != nil {
		return nil, err
	}
	clang, err = filepath.Abs(clang)
	if err != nil {
		return nil, err
	}
	compiler, err := Identify(ctx, "", []string{clang})
	if err != nil {
		return nil, err
	}
	compiler.Path = clang
	return compiler.Tools(ctx)
}

// Tools returns the LLVM that a clang belongs to.
func (c Compiler) Tools(ctx context.Context) (t *Toolchain, err error) {
	t = &Toolchain{Clang: c.Path, Version: c.Version, Release: c.Release}
	major, _, _ := strings.Cut(c.Release, ".")
	t.Major, _ = strconv.Atoi(major)
	if t.Major < oldest || t.Major > newest {
		return nil, fmt.Errorf("clang %s is not one of the versions that attune works with, %d to %d",
			c.Release, oldest, newest)
	}
	t.Opt, err = t.findOpt(ctx, c.folders)
	if err != nil {
		return nil, err
	}
	t.Nm = t.Program("llvm-nm")
	t.Library, err = findLibrary(ctx, t.Opt)
	if err != nil {
		return nil, err
	}
	t.Identity, err = t.identify()
	if err != nil {
		return nil, err
	}
	return t, nil
}

// IsCurrent reports whether the files are as they were when they were found.
func (t *Toolchain) IsCurrent() bool {
	identity, err := t.identify()
	return err == nil && identity == t.Identity
}

// Program returns the path of one such as llvm-nm, which is named as opt is.
func (t *Toolchain) Program(name string) string {
	return filepath.Join(filepath.Dir(t.Opt), strings.Replace(filepath.Base(t.Opt), "opt", name, 1))
}

func (t *Toolchain) identify() (identity string, err error) {
	files := []string{t.Clang, t.Opt, t.Nm, t.Library}
	// Stores have this file in their fingerprints, where it is installed.
	if config := filepath.Join(filepath.Dir(t.Opt), "llvm-config"); paths.IsFile(config) {
		files = append(files, config)
	}
	for _, path := range files {
		info, err := os.Stat(path)
		if err != nil {
			return "", fmt.Errorf("%s is missing; %s", path, t.packages())
		}
		identity += fmt.Sprintln(info.Size(), info.ModTime().Unix())
	}
	return identity + t.Version, nil
}

func (t *Toolchain) packages() string {
	return fmt.Sprintf("install llvm-%d on Debian or Ubuntu, or llvm-tools=%s from conda-forge", t.Major, t.Release)
}

// findOpt looks in clang's own folders, then on the PATH. Only an opt of the same release will
// do: another has other passes, and may not read the IR.
func (t *Toolchain) findOpt(ctx context.Context, folders []string) (string, error) {
	var others []string
	for _, folder := range slices.Concat(folders, filepath.SplitList(os.Getenv("PATH"))) {
		for _, name := range []string{"opt", fmt.Sprint("opt-", t.Major)} {
			path := filepath.Join(folder, name)
			version, err := cproject.Output(ctx, "", path, "--version")
			if err != nil || !filepath.IsAbs(path) {
				continue
			}
			found := release.FindString(version)
			if found == t.Release {
				return path, nil
			}
			others = append(others, fmt.Sprintf(" (%s is %s)", path, found))
		}
	}
	return "", fmt.Errorf("there is no opt of release %s%s; %s",
		t.Release, strings.Join(others[:min(1, len(others))], ""), t.packages())
}

var (
	libLLVM = regexp.MustCompile(`libLLVM[-.]\S* => (/.*) \(`)
	release = regexp.MustCompile(`\d+\.\d+\.\d+`)
)

// findLibrary returns the one that opt loads. On Debian it has a name beside opt only if the
// -dev package is installed.
func findLibrary(ctx context.Context, opt string) (string, error) {
	// What Bear preloads would hide it.
	libraries, err := cproject.Output(ctx, "", "env", "-u", "LD_PRELOAD", "ldd", opt)
	if err != nil {
		return "", err
	}
	library := libLLVM.FindStringSubmatch(libraries)
	if library == nil {
		return "", fmt.Errorf("%s uses no shared libLLVM", opt)
	}
	return library[1], nil
}
