package main

import (
	"strings"
	"testing"

	"github.com/attune/attune/internal/need"
)

func TestExportedMatmulMultiplies(t *testing.T) {
	need.Program(t, "cc")
	dir := need.Files(t, map[string]string{
		"p.toml": "evaluator = { use = 'loopnest', nest = 'matmul', sizes = { M = 5, N = 7, K = 3 } }\nobjective.minimize = 'seconds'",
		"main.c": `#include <stdio.h>
#include "out/matmul.h"
int main(void) {
  double x[36], c[36] = {0, 1};
  for (int i = 0; i < 36; i++) x[i] = i;
  matmul(x + 1, x + 1, c + 1);
  printf("%g %g", c[1], c[35]);
}`,
	})
	mentionsAll(t, attune(t, dir, "run p.toml --budget 2 --out out").exits(0).stdout.String(), "gflops", "one core's peak")
	need.Output(t, dir, "cc", "-O3", "-march=native", "-Wall", "-Werror", "main.c", "out/matmul.c")
	// 1 + 1·1 + 2·8 + 3·15, and 13·7 + 14·14 + 15·21.
	if got := need.Output(t, dir, dir+"/a.out"); got != "63 602" {
		t.Errorf("got %s", got)
	}
	mentionsAll(t, attune(t, dir, "explain p.toml").exits(0).stdout.String(), "ijk-vj-copyB", "fit the registers", "ikj: it would load and store C")
	write(t, dir, "matmul.c", "/* mine */")
	mentionsAll(t, attune(t, dir, "export p.toml --out .").exits(2).stderr.String(), "matmul.c was not written by attune")
}

const twoRegions = `#include <stdio.h>
#include "sizes.h"
static double A[N][N], B[N][N], C[N][N];
static int where[N];

static void multiply(void) {
#pragma scop
  for (int i = 0; i < N; i++)
    for (int j = 0; j <= i; j++) {
      double sum = 0;
      for (int k = 0; k < N; k++) sum += A[k][i] * B[k][j];
      C[i][j] = SCALE * sum;
    }
#pragma endscop
}

int main(void) {
  for (int i = 0; i < N * N; i++) A[i / N][i % N] = i % 7, B[i / N][i % N] = i % 5;
  multiply();
  double total = 0;
#pragma scop
  for (int i = 0; i < N; i++) total += C[i][where[i]];
#pragma endscop
  for (int i = 0; i < N * N; i++) total += C[i / N][i % N] * (i % 3);
  printf("%.1f", total);
}
`

func TestARegionIsReplacedInTheUsersFile(t *testing.T) {
	need.Program(t, "cc")
	source := strings.ReplaceAll(twoRegions, "\n", "\r\n")
	dir := need.Files(t, map[string]string{
		"p.toml":      "objective.minimize = 'seconds'\nevaluator = { use = 'loopnest', nest = 'src/a.c', sizes = { N = 256 } }",
		"src/a.c":     source,
		"src/sizes.h": "#ifndef N\n#define N 9\n#endif\n#ifndef SCALE\n#define SCALE 0.5\n#endif\n",
	})
	mentionsAll(t, attune(t, dir, "explain p.toml").exits(0).stdout.String(),
		"register tiles of i by j over k", "is expanded to", `src/a.c:22:45: "where[i]" is not affine`)
	refusedEarly(t, dir, "run p.toml --out src", "src/a.c was not written by attune")
	mentionsAll(t, attune(t, dir, "run p.toml --budget 1 --out out").exits(0).stdout.String(), "sums may be reordered")

	exported := read(t, dir, "out/a.c")
	before, _, _ := strings.Cut(source, "  for (int i = 0; i < N; i++)")
	_, after, _ := strings.Cut(source, "#pragma endscop")
	if !strings.HasPrefix(exported, before+"  /* Tuned by attune for N = 256") || !strings.HasSuffix(exported, after) {
		t.Errorf("more than the region has changed, or not even that:\n%s", exported)
	}
	for _, flags := range []string{"-DN=1", "-DN=131 -DSCALE=2.5", "-DN=77 -DSCALE=3"} {
		output := func(file string) string {
			need.Output(t, dir, strings.Fields("cc -O1 -Isrc -Wall -Wextra -Wno-unknown-pragmas -Werror "+flags+" "+file)...)
			return need.Output(t, dir, dir+"/a.out")
		}
		if got, want := output("out/a.c"), output("src/a.c"); got != want {
			t.Errorf("with %s, got %s, want %s", flags, got, want)
		}
	}
	attune(t, dir, "export p.toml --out out").exits(0)
	write(t, dir, "out/a.c", exported+"/* mine */")
	mentionsAll(t, attune(t, dir, "export p.toml --out out").exits(2).stderr.String(), "a.c has been edited")
}
