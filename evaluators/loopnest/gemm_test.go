package loopnest_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/problem"
	"github.com/attune/attune/evaluators/loopnest"
	"github.com/attune/attune/internal/need"
)

// suite is the folder of libblas-test, which has the reference BLAS too.
const suite = "/usr/lib/x86_64-linux-gnu/blas"

// openKeys returns an evaluator with its description, or an error with its line.
func openKeys(t *testing.T, keys string) (core.Evaluator, *core.Description, error) {
	need.Program(t, "cc")
	p, err := problem.Parse("p.toml", []byte("objective.minimize = 'seconds'\n[evaluator]\nuse = 'loopnest'\n"+keys))
	if err != nil {
		return nil, nil, err
	}
	p.Setup.Dir, p.Setup.Scratch, p.Setup.Timeout = "../../examples/nests", t.TempDir(), time.Minute
	e, err := loopnest.Open(t.Context(), p.Setup, hclog.NewNullLogger())
	if err != nil {
		return nil, nil, p.Locate(err)
	}
	d, err := e.Describe(t.Context())
	if err != nil {
		return nil, nil, p.Locate(err)
	}
	return e, d, nil
}

// exportStarts builds the export with the last start of each target.
func exportStarts(t *testing.T, keys string) (dir string) {
	need.Program(t, "make")
	e, d, err := openKeys(t, keys)
	if err != nil {
		t.Fatal(err)
	}
	var choices []core.Choice
	for _, target := range d.Targets {
		choices = append(choices, core.Choice{Target: target.Name, Point: &target.Space.Starts[len(target.Space.Starts)-1]})
	}
	export, err := e.(core.Exporter).Export(t.Context(), choices)
	if err != nil {
		t.Fatal(err)
	}
	dir = t.TempDir()
	command, err := export.Write(dir)
	if err != nil {
		t.Fatal(err)
	}
	need.Output(t, dir, command...)
	return dir
}

func TestGemmPassesTheTestsOfTheReferenceBLAS(t *testing.T) {
	for letter, real := range map[string]string{"d": "double", "s": "float"} {
		t.Run(real, func(t *testing.T) {
			t.Parallel()
			fortran, c := need.Program(t, suite+"/xblat3"+letter), need.Program(t, suite+"/x"+letter+"cblat3")
			// The tests have leading dimensions one above the least.
			dir := exportStarts(t, "nest = 'gemm'\nname = 'mm'\ntype = '"+real+"'\n"+
				"shapes = [{m = 9, n = 5, k = 3, layout = 'column', lda = 10, ldb = 4, ldc = 10}]")
			const script = `export LD_LIBRARY_PATH=$1 LD_PRELOAD=./libmm.so
				LD_DEBUG=bindings "$2" <"$1/$4blat3.in" 2>bindings; LD_DEBUG=bindings "$3" <"$1/$4in3" 2>>bindings; cat "$4blat3.out"
				grep "$1/x.* to ./libmm.so" bindings`
			output := need.Output(t, dir, "sh", "-c", script, "sh", suite, fortran, c, letter)
			output = strings.Join(strings.Fields(output), " ")
			upper, cblas := strings.ToUpper(letter)+"GEMM", "cblas_"+letter+"gemm"
			for _, want := range []string{
				upper + " PASSED THE TESTS OF ERROR-EXITS", upper + " PASSED THE COMPUTATIONAL TESTS",
				cblas + " PASSED THE TESTS OF ERROR-EXITS", cblas + " PASSED THE COLUMN-MAJOR", cblas + " PASSED THE ROW-MAJOR",
				"`" + cblas + "'", "`" + letter + "gemm_'",
			} {
				if !strings.Contains(output, want) {
					t.Errorf("%q is not in %s", want, output)
				}
			}
		})
	}
}

func TestGemmRefusesBadKeys(t *testing.T) {
	for keys, want := range map[string]string{
		"shapes = [[1, 2]]":                                 "p.toml:5: evaluator.shapes: shape 1 is [1,2]; write [M, N, K]",
		"shapes = [64, 64, 64]":                             "shape 1 is 64; write [M, N, K]",
		"shapes = [[1, 1, 1], [8, 0, 8]]":                   "in shape 2, n: must be from 1",
		"shapes = [[8, 8, 8], {M = 8, N = 8, K = 8}]":       "shape 2 is the same as shape 1",
		"shapes = [{m = 8, n = 8, k = 9, lda = 8}]":         "lda: must be at least 9",
		"shapes = [{m = 8, n = 8, k = 8, tran = 'NT'}]":     `"trans"`,
		"shapes = [{m = 8, n = 8, k = 8, trans = 'T'}]":     "a letter for A and one for B",
		"shapes = [[100000, 100000, 100000]]":               "raise memory",
		"sizes = {M = 1}":                                   "takes shapes",
		"instructions = ['avx']":                            "avx2",
		"others = 'blas'":                                   "needs a library",
		"blas = 'libm.so.6'":                                "p.toml:5: evaluator.blas: it has neither cblas_dgemm nor dgemm_",
		"name = 'cblas_dgemm'":                              "already has the names of BLAS",
		"name = 'my-gemm'":                                  "must be a name of C",
		"name = 'int'":                                      "p.toml:5: evaluator.name: int is taken",
		"shapes = [" + strings.Repeat("[1,1,1],", 65) + "]": "the limit is 64",
	} {
		if _, _, err := openKeys(t, "nest = 'gemm'\n"+keys); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, and not %q", keys, err, want)
		}
	}
}

func TestTheCheckOfGemmFindsAWrongKernel(t *testing.T) {
	// This compiler makes each tile take the first row of A for the second.
	script := filepath.Join(t.TempDir(), "cc")
	if err := os.WriteFile(script, []byte("#!/bin/sh\n[ $1 = --version ] && exec cc $1\n"+
		`sed 's/a\[1 \* a_row\]/a[0 * a_row]/' | cc "$@"`), 0o700); err != nil {
		t.Fatal(err)
	}
	e, d, err := openKeys(t, "nest = 'gemm'\nshapes = [[3, 40, 7]]\ncc = '"+script+"'")
	if err != nil {
		t.Fatal(err)
	}
	_, err = e.Measure(t.Context(), core.Request{Target: "3x40x7", Point: d.Targets[0].Space.Starts[0]})
	if failure, ok := errors.AsType[*core.Failure](err); !ok || failure.Cause != core.CauseOutput {
		t.Errorf("got %v", err)
	}
}

func TestEveryNestTakesAName(t *testing.T) {
	for _, keys := range []string{"nest = 'matmul'\nsizes = {M = 8, N = 8, K = 8}", "nest = 'matmul'\nsizes = {M = 8, N = 8, K = 8}\nthreads = 2"} {
		dir := exportStarts(t, keys+"\nname = 'mine'")
		need.Output(t, dir, "cc", "-c", "mine.c")
		if symbols := need.Output(t, dir, "nm", "-g", "--defined-only", "mine.o"); !strings.HasSuffix(strings.TrimSpace(symbols), "T mine") {
			t.Errorf("%s defines %s", keys, symbols)
		}
	}
}

func TestTheLibraryLivesAmongOthers(t *testing.T) {
	t.Parallel()
	need.Program(t, suite+"/xblat3d")
	dir := exportStarts(t, "nest = 'gemm'\nname = 'mm'\nthreads = 2\nblas = 'libblas.so.3'\nothers = 'blas'\nshapes = [[150, 150, 150]]")
	// Each module has a BLAS of its own, which is to get the calls that the library passes on.
	const module = `void cblas_dgemm(int, int, int, int, int, int, double, double *, int, double *, int, double, double *, int);
#ifdef RESULT
void cblas_dgemm(int l, int s, int t, int m, int n, int k, double x, double *a, int u, double *b, int v, double y, double *c, int w) { *c = RESULT; }
#else
int multiply(int n) {
  static double a[22500] = {3}, c[22500];
  cblas_dgemm(101, 111, 111, n, n, n, 1, a, n, a, n, 0, c, n);
  return c[0];
}
#endif`
	const program = `#include <dlfcn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>
int main(void) {
  int (*one)(int) = dlsym(dlopen("./1.so", RTLD_NOW), "multiply"), (*two)(int) = dlsym(dlopen("./2.so", RTLD_NOW), "multiply"), status;
  printf("%d %d %d ", one(2), two(2), one(150));
  if (fork() == 0) alarm(60), _exit(one(150));
  wait(&status);
  printf("%d", WEXITSTATUS(status));
}`
	const script = `printf %s "$1" >module.c; printf %s "$2" >main.c; cc main.c -ldl
		for n in 1 2; do cc -shared -fPIC -DRESULT=$n module.c -o blas$n.so; cc -shared -fPIC module.c ./blas$n.so -o $n.so; done
		LD_PRELOAD=./libmm.so ./a.out`
	if got := need.Output(t, dir, "sh", "-ec", script, "sh", module, program); got != "1 2 9 9" {
		t.Errorf("got %s", got)
	}
}
