package csource_test

import (
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/attune/attune/evaluators/loopnest/internal/csource"
	"github.com/attune/attune/evaluators/loopnest/internal/isl"
	"github.com/attune/attune/evaluators/loopnest/internal/scop"
	"github.com/attune/attune/internal/need"
)

func with(compiler string) csource.Preprocessor {
	return func(text string, flags ...string) (string, error) {
		command := exec.Command(compiler, append(flags, "-w", "-E", "-dD", "-x", "c", "-")...)
		command.Stdin = strings.NewReader(text)
		output, err := command.Output()
		return string(output), err
	}
}

func read(t testing.TB, preprocessor csource.Preprocessor, text string, sizes map[string]int64) (*scop.Model, error) {
	file, err := csource.Read("r.c", text, sizes, preprocessor)
	if err != nil {
		return nil, err
	}
	c, err := isl.NewContext()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	model, _, err := file.Regions[0].Model(c, true)
	return model, err
}

// summary has the statements' accesses, and then the guards.
func summary(m *scop.Model) string {
	var words []string
	for _, a := range m.Accesses {
		words = append(words, m.Source(a.Statement, a.Load))
	}
	for _, guard := range m.Guards {
		words = append(words, "| "+guard.C().Text)
	}
	return strings.Join(words, " ")
}

const sound = `double helper(double);
void f(int n, double A[n][n], double *x, int *index) {
  int i, j;
#pragma scop
  for (i = 0; i < n; i++)
    for (j = 0; j < n; j++)
      x[i] += A[i][j];
#pragma endscop
}
`

func TestRefusalsNameThePlaceAndTheReason(t *testing.T) {
	need.Program(t, "gcc")
	for _, c := range [][3]string{
		{"[i][j]", "[i][i * j]", `r.c:7:15: "A[i][i * j]" is not affine: it multiplies a counter`},
		{"x[i] +=", "x[index[i]] +=", `r.c:7:9: "index[i]" is not affine: it depends on data`},
		{"j < n", "j < i * i", `r.c:6:21: "i * i" is not affine`},
		{"j < n", "2 * j != n", `r.c:6:17: "2 * j != n" must bound the counter`},
		{"j < n", "j != i - 1", "never ends with these sizes"},
		{"  for (i", "#pragma omp for\n  for (i", `r.c:4: this region has "#pragma omp for"`},
		{"  for (i", "/* Tuned by attune */\n  for (i", "r.c:5: attune has written this"},
		{"\n}", "\n#ifdef DEBUG\n  x[0] = j;\n#endif\n}", "leaves a value in j"},
		{"x[i] += A[i][j];", "{ unsigned h = i * 26544357u % 9; x[h]++; }", "wraps around past 32 bits"},
		{"x[i] += A[i][j];", "{ int h = i * 9000000u; x[h % 9]++; }", "wraps around past 32 bits"},
		{"x[i] += A[i][j];", "{ int h = i & 1; x[h]++; }", `"i & 1" is not affine`},
		{"j++", "j--", "on the side that it moves towards"},
		{"j++", "j *= 2", `r.c:6:24: "j *= 2" must add a constant`},
		{"x[i] +=", "if (A[i][j] > 0) x[i] +=", "write x = c ? a : b"},
		{"x[i] += A[i][j];", "while (1) x[i]++;", `r.c:7:7: "while (1) x[i]++;" is not a for loop`},
		{"x[i] += A[i][j];", "{ x[i]++; break; }", `r.c:7:17: "break;" is not`},
		{"A[i][j];", "helper(A[i][j]);", `r.c:7:15: "helper(A[i][j])" calls what is not a pure function`},
		{"x[i] +=", "j +=", "changes the counter"},
		{"x[i] += A[i][j];", "n--;", `"n" is not affine: the region assigns to it`},
		{"[i][j]", "[i][j + 1]", "a subscript of A[i][j + 1] is not within 0 to 299"},
		{"double A[n][n]", "double **A", "holds pointers to rows"},
		{"double *x", "volatile double *x", "is volatile"},
		{"\n}", "\n  x[0] = j;\n}", "r.c:6:5: \"for (j = 0; j < n; j++) x[i] += A[i][j];\" leaves a value in j"},
		{"j < n", "j < n + *index", "r.c:6:25"},
		{"int n, double A[n][n]", "int m, int n, double A[n][m]", `"m" needs a value to tune for`},
		{"for (j = 0; j < n; j++)", "for (unsigned k = 0; k < i - 1u; k++) for (j = 0; j < n; j++)", "wraps around below 0"},
		{"for (j = 0; j < n; j++)", "for (unsigned k = n; k >= 0; k--) for (j = 0; j < n; j++)", "wraps around below 0"},
		{"      x[i]", "#ifdef FAST\n#endif\n x[i]", "r.c:4: this region has the directive #ifdef"},
		{"#pragma endscop", "", "r.c:4: this #pragma scop has no #pragma endscop"},
		{"#pragma scop", "", "r.c:8: this #pragma endscop has no partner"},
		{"#pragma scop", "{\n#pragma scop\n}", "must begin and end in the same block"},
		{"x[i] += A[i][j];", "f) sor (int i) { const double *", "r.c:7: this C cannot be read: a ) has no partner"},
		{"j < n", "j < 0", "never runs with these sizes"},
		{"x[i] += A[i][j];", "x[i] += ;", "r.c:7: this C cannot be read"},
	} {
		_, err := read(t, with("gcc"), strings.Replace(sound, c[0], c[1], 1), map[string]int64{"n": 300})
		if err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s: got %v\nwant %s", c[1], err, c[2])
		}
	}
}

func TestWaysToWriteARegion(t *testing.T) {
	need.Program(t, "gcc")
	for body, want := range map[string]string{
		"for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) a[i * m + m - 1 - j] = b[j * n + i];":                  "a[i][m - j - 1] b[j][i]",
		"for (int i = 1; i < n; i++) { double *row = &a[i * m]; for (int j = 0; j < m; j++) row[j] = *(row - m + j); }": "a[i][j] a[i - 1][j]",
		"for (int i = 0; i < n; i++) for (int j = 0; j < 9; j++) { int at = i * m + j; a[at] = 1; }":                    "a[i][j] | n_ >= 1 | 0 >= 0 | m_ >= 9",
		"for (int i = 0; i != n; i++) a[i] = b[i - 1 < 0 ? 0 : i - 1 > m ? m : i - 1] + b[i >> 1];":                     "a[i] b[ATTUNE_MAX(0, ATTUNE_MIN(m, i - 1))] b[ATTUNE_FLOOR_DIV(i, 2)] | n_ >= 1 | m_ >= 0",
		"for (int i = 0; i < THIRD; i++) a[i] = __builtin_isnan(b[i]) ? -__builtin_inff() : (double)1e-9L;":             "a[i] b[i] | THIRD_ >= 1",
		"for (int i = 0; i < n * m; i++) a[i] = i > 0 ? b[i - 1] : 0;":                                                  "a[i] b[i - 1] | product_ >= 2",
		"for (int i = 0; i < n; i += STEP) a[i] = b[N];":                                                                "a[i] b[N] | STEP_ == 4",
		"for (int i = 0; i < n; i++) { double t = b[i] * 2; a[i] = t * t; }":                                            "a[i] b[i] |",
		"for (int i = 0; i < n; i++) { double t = a[i]; a[i] = b[i]; b[i] = t; }":                                       "t a[i] a[i] b[i] b[i] t |",
		"for (unsigned long i = 0; i < n - 1ul; i++) a[i] = a[i + 1] = 0;":                                              "a[i + 1] a[i] a[i + 1] | n_ >= 2",
	} {
		text := fmt.Sprintf("#define STEP 4\n#define N (7)\nenum { FIRST = 5, SECOND, THIRD };\nvoid f(int n, int m, double *a, double *b) { /* } */ %s }", body)
		m, err := read(t, with("gcc"), text, map[string]int64{"n": 300, "m": 400})
		if err != nil {
			t.Errorf("%s: %v", body, err)
		} else if got := summary(m); !strings.HasPrefix(got, want) {
			t.Errorf("%s:\ngot  %s\nwant %s", body, got, want)
		}
	}
}

func TestSizesComeFromTheProblemAndFromTheFile(t *testing.T) {
	const text = `#define _GNU_SOURCE
#include <complex.h>
#include <immintrin.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#ifndef N
#define N 30
#endif
enum { WIDTH = 2 * 4 };
static void f(size_t n, int steps, uint8_t a[][WIDTH]) {
#pragma scop
  for (int t = 0; t < steps; t++) for (size_t i = 0; i < n; i++) a[i][0] += sqrt(N) * a[N - 1][WIDTH - 1];
#pragma endscop
}
int main(void) { int rows = N + 1; static uint8_t a[99][WIDTH]; f(rows, 5, a); return fputs("", stdout); }
`
	for _, compiler := range []string{"gcc", "clang-19"} {
		need.Program(t, compiler)
		for want, sizes := range map[string]map[string]int64{
			"map[N_:30 WIDTH_:8 n_:31 steps_:5]": nil,
			"map[N_:40 WIDTH_:8 n_:41 steps_:7]": {"N": 40, "steps": 7},
			"r.c has no macro or variable stpes": {"stpes": 7},
		} {
			m, err := read(t, with(compiler), strings.Replace(text, "immintrin", intrinsics, 1), sizes)
			got := fmt.Sprint(err)
			if err == nil {
				got = fmt.Sprint(m.Sizes)
			}
			if got != want {
				t.Errorf("%s with %v: got %s, want %s", compiler, sizes, got, want)
			}
		}
	}
}

func TestAFileReadsAlikeHoweverItIsSaved(t *testing.T) {
	need.Program(t, "gcc")
	const want = "x[i] x[i] A[i][j] | n_ >= 1"
	for _, text := range []string{
		sound, "\ufeff" + sound, strings.ReplaceAll(sound, "\n", "\r\n"), strings.TrimSpace(sound), "/* caf\xe9 */\n\n" + sound,
		strings.Replace(sound, "#pragma scop", "  #  pragma  scop // from here", 1), "#if 0\n#pragma scop\n#endif\n" + sound,
	} {
		if m, err := read(t, with("gcc"), text, map[string]int64{"n": 300}); err != nil || summary(m) != want {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("for (int i = 0; i < n; i++) for (int j = i; j < n && j < 9; j += 2) a[i * n + j] += i % 2 ? b[j] : sqrt(s);")
	f.Add("for (int i = n; i > 0; --i) { const double *p = &b[i]; int k = i / 2; if (k != 3) s = *p; else a[k]++; }")
	f.Fuzz(func(t *testing.T, body string) {
		if strings.ContainsAny(body, "#\\") {
			t.Skip()
		}
		// With no directive and no macro, the text is its own preprocessed form.
		unchanged := func(text string, _ ...string) (string, error) { return strings.ReplaceAll(text, "#line ", "# "), nil }
		text := "void f(int n, double s, double *a, double *b) {\n#pragma scop\n" + body + "\n#pragma endscop\n}\n"
		if m, err := read(t, unchanged, text, map[string]int64{"n": 300}); err == nil && len(m.Statements) == 0 {
			t.Error("a model has no statement")
		}
	})
}

var intrinsics = map[string]string{"amd64": "immintrin", "arm64": "arm_neon"}[runtime.GOARCH]
