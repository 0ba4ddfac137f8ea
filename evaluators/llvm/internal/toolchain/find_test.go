package toolchain

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/attune/attune/internal/need"
)

// The installation here has opt and llvm-nm in one folder, and no llvm-config, as conda-forge's has.
func TestOptMustBeOfClangsRelease(t *testing.T) {
	need.Program(t, "clang-"+need.LLVM)
	real, err := Find(t.Context(), need.LLVM)
	if err != nil {
		t.Fatal(err)
	}
	right, wrong, system := t.TempDir(), t.TempDir(), t.TempDir()
	for link, target := range map[string]string{
		right + "/opt": real.Opt, right + "/llvm-nm": real.Nm,
		system + "/env": need.Program(t, "env"), system + "/ldd": need.Program(t, "ldd"),
	} {
		if err := os.Symlink(target, link); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(filepath.Join(wrong, "opt"), []byte("#!/bin/sh\necho LLVM version 18.1.8\n"), 0o777); err != nil {
		t.Fatal(err)
	}
	clang := Compiler{Path: real.Clang, Release: real.Release, folders: []string{wrong}}

	t.Setenv("PATH", system)
	if _, err := clang.Tools(t.Context()); err == nil || !strings.Contains(err.Error(), "is 18.1.8") || !strings.Contains(err.Error(), "llvm-tools") {
		t.Errorf("got %v", err)
	}
	t.Setenv("PATH", system+":"+right)
	if tools, err := clang.Tools(t.Context()); err != nil || tools.Opt != right+"/opt" {
		t.Errorf("got %+v and %v", tools, err)
	}
}
