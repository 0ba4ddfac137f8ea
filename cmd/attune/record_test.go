package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/attune/attune/internal/need"
)

const numpyProgram = `import numpy as np
a, b = np.arange(35.0).reshape(5, 7), np.arange(63.0).reshape(9, 7)
for _ in range(5000):
    c = a @ b.T
print(c.sum(), (b @ a.T).sum(), (a.astype("f") @ b.T.astype("f")).sum())
`

func TestANumPyProgramIsRecordedTunedAndPreloaded(t *testing.T) {
	t.Parallel()
	need.Program(t, "cc")
	python := need.Python(t, "numpy")
	dir := need.Files(t, map[string]string{"p.py": numpyProgram})
	need.Program(t, "make")
	want := need.Output(t, dir, python, "p.py")
	attune(t, dir, "record --shapes 1 -- "+python+" p.py").exits(0).mustSay("5,002 calls")
	problem, err := os.ReadFile(filepath.Join(dir, "gemm.toml"))
	if err != nil || !strings.Contains(string(problem), `m = 5, n = 9, k = 7, layout = "row", trans = "NT", alpha = 1, beta = 0`) {
		t.Fatalf("%v\n%s", err, problem)
	}
	attune(t, dir, "run gemm.toml --budget 2 --out tuned").exits(0)
	if got := need.Output(t, dir, "env", "LD_PRELOAD=tuned/libattune_dgemm.so", python, "p.py"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}

	again := prepare(t, dir, "record -- "+python+" p.py")
	again.Env = append(again.Env, "LD_PRELOAD="+filepath.Join(dir, "tuned/libattune_dgemm.so"))
	again.start().exits(0)
	if text := contentOf(t, dir, "gemm.toml"); !strings.Contains(text, "blas = ") || strings.Contains(text, "libattune") {
		t.Errorf("the baseline is not the program's BLAS:\n%s", text)
	}
	if contentOf(t, dir, "gemm.toml.1") != string(problem) {
		t.Error("the earlier problem is lost")
	}
}

func TestCtrlCKeepsWhatWasRecorded(t *testing.T) {
	t.Parallel()
	need.Program(t, "cc")
	python := need.Python(t, "numpy")
	const interrupt = "import os, signal\nos.kill(os.getppid(), signal.SIGINT)\nos.kill(os.getpid(), signal.SIGINT)\n"
	dir := need.Files(t, map[string]string{"p.py": numpyProgram + interrupt})
	attune(t, dir, "record -- "+python+" p.py").exits(0).mustSay("5,002 calls")
}

func TestRecordingLosesNothing(t *testing.T) {
	t.Parallel()
	need.Program(t, "cc")
	dir := need.Files(t, map[string]string{"gemm.toml": "mine"})
	attune(t, dir, "record -- true").exits(2).mustSay("gemm.toml")
	attune(t, dir, "record --out new.toml -- true").exits(1).mustSay("multiplied no matrices")
	attune(t, dir, "record --out new.toml -- ./missing").exits(1).mustSay("cannot run ./missing")
}
