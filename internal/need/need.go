// Package need gives tests the programs that they run.
package need

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Program returns the path of a program. If it is missing, the test is skipped
// or, in CI, fails.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		missing(t, name)
	}
	return path
}

func missing(t testing.TB, name string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is missing; 'scripts/setup tests' installs it", name)
	}
	t.Skipf("%s is missing; 'scripts/setup tests' installs it", name)
}

// Python returns an interpreter that has a module: the first on the PATH, or
// else Debian's.
func Python(t testing.TB, module string) string {
	t.Helper()
	for _, python := range []string{"python3", "/usr/bin/python3"} {
		if exec.Command(python, "-c", "import "+module).Run() == nil {
			return python
		}
	}
	missing(t, "Python's "+module)
	return ""
}

// LLVM is the version that most tests use.
const LLVM = "19"

// EachLLVM runs a test on each version of LLVM that ATTUNE_TEST_LLVM lists, or
// on the usual one.
func EachLLVM(t *testing.T, test func(t *testing.T, version string)) {
	versions := strings.Fields(os.Getenv("ATTUNE_TEST_LLVM"))
	if len(versions) == 0 {
		versions = []string{LLVM}
	}
	for _, version := range versions {
		t.Run("llvm"+version, func(t *testing.T) {
			t.Parallel()
			Program(t, "clang-"+version)
			test(t, version)
		})
	}
}

// Output runs a program that must succeed, and returns its standard output.
func Output(t testing.TB, dir string, command ...string) string {
	t.Helper()
	cmd := exec.Command(Program(t, command[0]), command[1:]...)
	cmd.Dir = dir
	out, err := cmd.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		t.Fatalf("%q: %v\n%s", command, err, failed.Stderr)
	} else if err != nil {
		t.Fatal(err)
	}
	return string(out)
}

// Size returns text plus data, as the size program counts them.
func Size(t testing.TB, object string) float64 {
	t.Helper()
	var text, data float64
	_, row, _ := strings.Cut(Output(t, "", "size", object), "\n")
	if _, err := fmt.Sscan(row, &text, &data); err != nil {
		t.Fatal(err)
	}
	return text + data
}
