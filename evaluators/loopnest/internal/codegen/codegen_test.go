package codegen_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/attune/attune/evaluators/loopnest/internal/codegen"
	"github.com/attune/attune/evaluators/loopnest/internal/csource"
	"github.com/attune/attune/evaluators/loopnest/internal/expr"
	"github.com/attune/attune/evaluators/loopnest/internal/isl"
	"github.com/attune/attune/evaluators/loopnest/internal/schedule"
	"github.com/attune/attune/internal/need"
)

var seed = flag.Uint64("seed", 1, "draw other regions and points")

const signature = `#define T %s
T %s(int n, int m, T a, T *s, T A[n + 2][m + 2], T B[m + 2][n + 2], T C[n + 2][n + 2], T D[n + 2][n + 2],
     T G[n + 2][n + 2], T E[m + 2][m + 2], T *F, T *x, T *y) {
  T t = 1;
#pragma scop
%s
#pragma endscop
  return t;
}
#undef T
`

const head = `#include <math.h>
static int fell_back;
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
`

// The oracle is the region's own text. Arrays are just as long as declared, and in the last round C and D are one.
const driver = `#include <stdio.h>
#include <stdlib.h>
#define CHECKER(T, tolerance, a) \
static void check_##T(void *plain, void *tuned, const char *name) { \
  static const int sizes[][2] = {{0, 0}, {0, 5}, {5, 0}, {1, 1}, {2, 3}, {3, 2}, {4, 9}, {7, 6}, {16, 17}, {37, 20}, {11, 11}}; \
  for (int round = 0; round < 11; round++) { \
    int n = sizes[round][0], m = sizes[round][1], N = n + 2, M = m + 2; \
    int lengths[] = {1, N * M, N * M, N * N, N * N, N * N, M * M, N * M, N, M, 1}; \
    T *v[2][11]; \
    for (int side = 0; side < 2; side++) { \
      T **w = v[side]; \
      srand(round), fell_back = 0; \
      for (int k = 0; k < 11; k++) { \
        w[k] = malloc(lengths[k] * sizeof(T)); \
        for (int i = 0; i < lengths[k]; i++) w[k][i] = tolerance ? rand() % 64 / 64.0 + (i % (N + 1) ? 0 : 2) : rand(); \
      } \
      *w[10] = ((T(*)(int, int, T, T *, T *, T *, T *, T *, T *, T *, T *, T *, T *))(side ? tuned : plain))( \
          n, m, a, w[0], w[1], w[2], w[3], w[round == 10 ? 3 : 4], w[5], w[6], w[7], w[8], w[9]); \
    } \
    if (round == 9 && fell_back) printf("%s fell-back\n", name); \
    for (int k = 0, wrong = 0; k < 11; k++) { \
      double largest = 1; \
      for (int i = 0; i < lengths[k]; i++) largest = fmax(largest, isnan(v[0][k][i] + 0.0) ? INFINITY : fabs(v[0][k][i] + 0.0)); \
      for (int i = 0; i < lengths[k] && !wrong && (largest < 1e4 || !tolerance); i++) \
        if ((wrong = !(fabs(v[0][k][i] - (double)v[1][k][i]) <= tolerance * largest))) printf("%s %d,%d,%d,%d\n", name, n, m, k, i); \
      free(v[0][k]), free(v[1][k]); \
    } \
  } \
}
CHECKER(double, 1e-10, 1 / 256.0)
CHECKER(float, 1e-4, 1 / 256.0)
CHECKER(unsigned, 0, 3)
`

// classics are regions of the kinds that each transformation is for.
var classics = []string{
	"for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) { C[i][j] *= a; for (int k = 0; k < m; k++) C[i][j] += A[i][k] * B[k][j]; }",
	"for (int i = 0; i < n; i++) for (int k = 0; k < m; k++) for (int j = 0; j <= i; j++) C[i][j] += A[i][k] * F[j * (m + 2) + k] - a * B[k][i] * B[k][j];",
	"for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) for (int k = i + 1; k < n; k++) A[i][j] += a * C[k][i] * A[k][j];",
	"for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) for (int k = MAX(0, i - 9); k < MIN(n, i + 14); k++) B[j][i] += C[i][k] * A[k][j];",
	"for (int k = 0; k < n; k++) for (int i = k + 1; i < n; i++) { C[i][k] /= 8; for (int j = k + 1; j < n; j++) C[i][j] -= C[i][k] * C[k][j] * a; }",
	"for (int i = 0; i < n; i++) for (int j = 0; j <= i; j++) { t = C[i][j]; for (int k = 0; k < j; k++) t -= a * C[i][k] * C[j][k]; C[i][j] = t / 2; }",
	"for (int i = 0; i < n; i++) { for (int j = 0; j < m; j++) { y[j] = 0; for (int k = 0; k < m; k++) y[j] += A[i][k] * E[k][j]; } for (int j = 0; j < m; j++) A[i][j] = y[j]; }",
	"for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) for (int k = 0; k < n; k++) for (int r = -1; r < 2; r++) A[i][j] += C[i][k + r + 1] * (j + r >= 0 ? B[j + r][k] : 0);",
	"for (int b = 0; b < 3; b++) for (int i = 0; i < n / 3; i++) for (int j = 0; j < n; j++) for (int k = 0; k < m; k++) C[3 * i + b][j] += A[i + b][k] * B[k][j];",
	"for (int p = 0; p < m; p++) { for (int i = 1; i <= n; i++) for (int j = 1; j <= n; j++) D[i][j] = (C[i - 1][j] + C[i + 1][j] + C[i][j - 1] + C[i][j + 1]) / 4;" +
		"for (int i = 1; i <= n; i++) for (int j = 1; j <= n; j++) C[i][j] = D[i][j] / 2 + D[i - 1][j] / 2; }",
	"for (int p = 0; p < m; p++) for (int i = 1; i <= n; i++) for (int j = 1; j <= n; j++) C[i][j] = (C[i - 1][j + 1] + C[i][j - 1] + C[i + 1][j]) / 3;",
	"for (int k = 0; k < n; k++) for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) C[i][j] = MIN(C[i][j], C[i][k] / 2 + C[k][j]);",
	"for (int i = n - 1; i >= 0; i--) for (int j = i + 1; j < n; j++) for (int k = i; k < j; k++) C[i][j] = MAX(C[i][j], C[i][k] / 2 + C[k + 1][j] / 2);",
	"for (int j = 0; j < m; j++) { T last = 0; for (int i = n; i > 0; i--) { A[i][j] += last / 2; last = A[i][j]; } }",
	"for (int i = 0; i < n; i++) { x[i] = 0; for (int j = 0; j < m; j++) { x[i] += A[i][j] * E[0][m - j]; y[j] += A[i][j] * C[i][0]; } *s += x[i]; }",
	"for (int p = 0; p < m; p++) for (int i = 1; i <= n; i++) C[(p + 1) % 2][i] = (C[p % 2][i - 1] + C[p % 2][i + 1]) / 2;",
}

// kinds are words for the transformations that the test must meet.
var kinds = []string{"register tiles", "in the other tiles", "jammed", "split", "fused with", "parallel", "wavefronts", "vectorised"}

func TestRandomPointsMatchTheOriginal(t *testing.T) {
	for part, compiler := range [][]string{{"gcc", "-fsanitize=address,undefined", "-fno-sanitize-recover", "-fopenmp"}, {"clang-19", "-O1"}} {
		t.Run(compiler[0], func(t *testing.T) {
			t.Parallel()
			need.Program(t, compiler[0])
			rng := rand.New(rand.NewPCG(*seed, uint64(part)))
			s := &suite{T: t, rng: rng, about: map[string]string{}, met: map[string]bool{}}
			for i, region := range classics {
				s.add(region, []string{"double", "unsigned", "float"}[(i+part+int(*seed))%3], 4-2*part)
			}
			for i := range 30 - 20*part {
				element := []string{"unsigned", "double", "float", "unsigned", "double"}[i%5]
				s.add(drawRegion(rng, element), element, 2)
			}
			s.run(compiler)
			for _, want := range kinds {
				if !s.met[want] && part == 0 {
					t.Errorf("no point had %q", want)
				}
			}
		})
	}
}

// A suite is one program that compares many tuned functions with their originals.
type suite struct {
	*testing.T
	rng           *rand.Rand
	source, calls string
	about         map[string]string
	met           map[string]bool
}

func preprocess(text string, flags ...string) (string, error) {
	command := exec.Command("gcc", append(flags, "-E", "-dD", "-x", "c", "-")...)
	command.Stdin = strings.NewReader(text)
	output, err := command.Output()
	return string(output), err
}

func (s *suite) add(region, element string, points int) {
	plain := fmt.Sprint("plain", len(s.about))
	text := fmt.Sprintf(signature, element, plain, region)
	declarations := "double sqrt(double), fabs(double);\n" + strings.TrimPrefix(head, "#include <math.h>\n")
	file, err := csource.Read("r.c", declarations+text, map[string]int64{"n": 40, "m": 32}, preprocess)
	if err != nil {
		s.Fatalf("%v\n%s", err, region)
	}
	c, err := isl.NewContext()
	if err != nil {
		s.Fatal(err)
	}
	defer c.Close()
	model, _, err := file.Regions[0].Model(c, s.rng.IntN(6) > 0)
	if err != nil && (strings.Contains(err.Error(), "never runs") || strings.Contains(err.Error(), "has no assignment")) {
		return
	} else if err != nil {
		s.Fatalf("%v\n%s", err, region)
	}
	threads := 1 + s.rng.IntN(3)
	variants, dropped := schedule.Derive(model, schedule.Options{Threads: threads, VectorBytes: 32, KeepsAll: true})
	for _, reason := range dropped {
		if !strings.Contains(reason, isl.ErrTooHard.Error()) && !strings.Contains(reason, "not linear") {
			s.Errorf("%s\n%s", reason, region)
		}
	}
	s.source += text
	// The variant that the model likes best, and some others.
	s.rng.Shuffle(len(variants)-1, func(i, j int) { variants[i+1], variants[j+1] = variants[j+1], variants[i+1] })
	for _, v := range variants[:min(points, len(variants))] {
		plan := s.drawPlan(v, threads)
		code, err := codegen.Generate(plan, "fell_back = 1;\n"+region)
		if errors.Is(err, isl.ErrTooHard) {
			continue
		} else if err != nil {
			s.Fatalf("%s: %v\n%s", v.Name, err, region)
		}
		name := fmt.Sprint("tuned", len(s.about))
		s.source += fmt.Sprintf(signature, element, name, code)
		s.calls += fmt.Sprintf("check_%s(%s, %s, %[3]q);\n", element, plain, name)
		s.about[name] = fmt.Sprintf("%s, on %s\n%s", v.Name, element, code)
		s.noteKinds(v)
	}
	s.about[plain] = region
}

func (s *suite) noteKinds(v *schedule.Variant) {
	for _, statement := range v.Statements {
		for _, kind := range kinds {
			s.met[kind] = s.met[kind] || strings.Contains(v.Describe(statement), kind)
		}
	}
}

func (s *suite) drawPlan(v *schedule.Variant, threads int) codegen.Plan {
	upTo := func(most int64) int64 { return 1 + s.rng.Int64N(most) }
	tiles := expr.Values{schedule.TileOuter: upTo(6), schedule.TileMiddle: 1 + upTo(8), schedule.TileInner: 3 + upTo(16), schedule.TileBlock: 3 + upTo(9)}
	return codegen.Plan{
		Variant: v, Tiles: tiles, Jam: upTo(4), Unroll: upTo(2), Aligns: upTo(3) == 1, VectorBytes: 8 << upTo(2),
		Rows: upTo(4), Vectors: upTo(2), PanelRows: upTo(16), PanelColumns: upTo(32), PanelSteps: upTo(20),
		Threads: threads, Deeper: s.rng.IntN(3) == 0, Schedule: []string{"static", "dynamic"}[s.rng.IntN(2)],
	}
}

func (s *suite) run(compiler []string) {
	dir := need.Files(s, map[string]string{"all.c": head + s.source + driver + "int main(void) {\n" + s.calls + "}\n"})
	need.Output(s, dir, append(compiler, "-w", "all.c", "-lm", "-o", "all")...)
	for line := range strings.Lines(need.Output(s, dir, filepath.Join(dir, "all"))) {
		name, where, _ := strings.Cut(line, " ")
		s.Fatalf("%s is wrong at n, m, variable, element = %s%s", name, where, s.about[name])
	}
}
