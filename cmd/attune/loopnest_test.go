package main

import (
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
