package loopnest_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/problem"
	"github.com/attune/attune/evaluators/loopnest"
	"github.com/attune/attune/internal/need"
)

func describeRegion(t *testing.T, text, keys string) (core.Evaluator, *core.Description) {
	t.Helper()
	need.Program(t, "cc")
	dir := need.Files(t, map[string]string{"r.c": text})
	p, err := problem.Parse(filepath.Join(dir, "p.toml"), []byte("objective.minimize = 'seconds'\n[evaluator]\nuse = 'loopnest'\nnest = 'r.c'\n"+keys))
	if err != nil {
		t.Fatal(err)
	}
	p.Setup.Scratch = t.TempDir()
	e, err := loopnest.Open(t.Context(), p.Setup, hclog.NewNullLogger())
	if err != nil {
		t.Fatal(err)
	}
	description, err := e.Describe(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return e, description
}

const dotProducts = `void f(int n, int m, double A[n][m], const double *x, double *y) {
  for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) y[i] += A[i][j] * x[j];
}`

const orthogonalise = `#include <math.h>
void f(int n, int m, double V[n][m]) {
  for (int a = 0; a < n; a++) {
    for (int b = 0; b < a; b++) {
      double along = 0;
      for (int k = 0; k < m; k++) along += V[a][k] * V[b][k];
      for (int k = 0; k < m; k++) V[a][k] -= along * V[b][k];
    }
    double square = 0;
    for (int k = 0; k < m; k++) square += V[a][k] * V[a][k];
    for (int k = 0; k < m; k++) V[a][k] /= sqrt(square);
  }
}`

func TestWhenSumsAreReordered(t *testing.T) {
	for _, c := range []struct{ text, keys, summary string }{
		{dotProducts, "sizes = { n = 99, m = 99 }", "may be reordered"},
		{dotProducts, "sizes = { n = 99, m = 99 }\nreorder = false", ""},
		{orthogonalise, "sizes = { n = 50, m = 99 }", "may be reordered"},
		{orthogonalise, "sizes = { n = 99, m = 50 }", "keep their order"},
	} {
		_, d := describeRegion(t, c.text, c.keys)
		reorders := c.summary == "may be reordered"
		if !strings.Contains(d.Tools, c.summary) || strings.Contains(d.Tools, "reordered") != reorders || strings.Contains(d.Explanation, "It reorders") != reorders {
			t.Errorf("with %s, the summary has %q, and the explanation\n%s", c.keys, d.Tools, d.Explanation)
		}
	}
}

func TestExplainNamesTheDependenceInTheWay(t *testing.T) {
	_, d := describeRegion(t, `void f(int n, int steps, float A[n][n]) {
  for (int t = 0; t < steps; t++) for (int i = 1; i < n; i++) for (int j = 1; j < n - 1; j++) A[i][j] = (A[i - 1][j + 1] + A[i][j - 1]) / 2;
}`, "sizes = { n = 1000, steps = 5000 }\nthreads = 2")
	for _, want := range []string{
		"the loop j is not interchanged or tiled with t, since S1",
		"is not vectorised, since S1 writes A[i][j] before S1 reads A[i][j - 1]",
		"threads do not share the loop t", "is timed at steps = 100",
	} {
		if !strings.Contains(d.Tools+d.Explanation, want) {
			t.Errorf("%q is not in\n%s\n%s", want, d.Tools, d.Explanation)
		}
	}
}

// With a loop over time as well, isl needs so long for these loops that a busy machine may drop the variant.
func TestARecurrenceGetsWavefronts(t *testing.T) {
	_, d := describeRegion(t, `void f(int n, float A[n][n]) {
  for (int i = 1; i < n; i++) for (int j = 1; j < n - 1; j++) A[i][j] = (A[i - 1][j + 1] + A[i][j - 1]) / 2;
}`, "sizes = { n = 1000 }\nthreads = 2")
	if !strings.Contains(d.Explanation, "wavefronts of tiles") {
		t.Errorf("there are no wavefronts in\n%s", d.Explanation)
	}
}

// The rows are longer than the loops, and so a cut of m would hardly shorten the span of memory.
func TestOnlyRepeatsAreCutForTiming(t *testing.T) {
	e, d := describeRegion(t, `void f(int n, int m, double A[900][900], double C[900][900]) {
  for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < m; k++) C[i][j] += A[i][k] * A[j][k];
}`, "sizes = { n = 800, m = 200 }")
	if _, err := e.Measure(t.Context(), core.Request{Point: d.Targets[0].Space.Starts[0]}); err != nil || strings.Contains(d.Tools, "is timed at") {
		t.Errorf("got %v, and %s", err, d.Tools)
	}
}

// Without a dominant diagonal, the rounding errors of this grow past any fixed tolerance.
func TestASolverPassesTheCheck(t *testing.T) {
	e, d := describeRegion(t, `void f(int n, double A[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      A[i][k] /= A[k][k];
      for (int j = k + 1; j < n; j++) A[i][j] -= A[i][k] * A[k][j];
    }
}`, "sizes = { n = 900 }")
	if _, err := e.Measure(t.Context(), core.Request{Point: d.Targets[0].Space.Starts[0]}); err != nil || !strings.Contains(d.Explanation, "register tiles") {
		t.Errorf("got %v, with\n%s", err, d.Explanation)
	}
}

// The compiler loses the last terms of each sum, in the tuned code alone.
func TestTheCheckOfARegionFindsALostTerm(t *testing.T) {
	for _, element := range []string{"double", "float", "int"} {
		compiler := filepath.Join(t.TempDir(), "cc")
		script := "#!/bin/sh\nsed 's/const long m_ = m;/const long m_ = m - 1;/' | cc \"$@\"\n"
		if err := os.WriteFile(compiler, []byte(script), 0o777); err != nil {
			t.Fatal(err)
		}
		e, d := describeRegion(t, strings.ReplaceAll(dotProducts, "double", element), "sizes = { n = 99, m = 999 }\ncc = '"+compiler+"'")
		_, err := e.Measure(t.Context(), core.Request{Point: d.Targets[0].Space.Starts[0]})
		if failure, ok := errors.AsType[*core.Failure](err); !ok || failure.Cause != core.CauseOutput {
			t.Errorf("on %s, got %v", element, err)
		}
	}
}
