package loopnest_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/problem"
	"github.com/attune/attune/evaluators/loopnest"
	"github.com/attune/attune/evaluators/loopnest/internal/emit"
	"github.com/attune/attune/evaluators/loopnest/internal/model"
	"github.com/attune/attune/evaluators/loopnest/internal/nest"
	"github.com/attune/attune/internal/need"
)

func Example() {
	problem, err := problem.Parse("p.toml", []byte(`
evaluator = { use = "loopnest", nest = "matmul", sizes = { M = 30000, N = 30000, K = 30000 } }
objective.minimize = "seconds"`))
	if err != nil {
		log.Fatal(err)
	}
	_, err = loopnest.Open(context.Background(), problem.Setup, nil)
	fmt.Println(problem.Locate(err))
	// Output: p.toml:2: evaluator.sizes: the arrays and the check's copy of the result take 29 GB, and may have 80% of the memory cap of 1.0 GB; make them smaller, or raise memory
}

var zen = model.Machine{VectorBytes: 32, Registers: 16, L1: 32 << 10, L2: 512 << 10, TLB: 1536}

// drawNest writes the C of a nest over up to three loops, and the lengths of its
// arrays W, A and B. Some are sums, and some read what they write.
func drawNest(rng *rand.Rand, name, real string) (text string, lengths [3]int) {
	counts := make([]int, 1+min(2, rng.IntN(5)))
	loops := ""
	for i := range counts {
		counts[i] = []int{1 + rng.IntN(9), 1 + rng.IntN(40), 66 + rng.IntN(40)}[rng.IntN(3)]
		from, to := "1", fmt.Sprint(counts[i])
		if outer := rng.IntN(3 * len(counts)); outer < i {
			name := string(rune('i' + outer))
			switch counts[i] = counts[outer]; rng.IntN(4) {
			case 0:
				from, to = name, fmt.Sprint(counts[i])
			case 1:
				to = name
			case 2:
				to = fmt.Sprintf("%d - %s", counts[i]+1, name)
			default:
				from, to, counts[i] = name, "2 * "+name+" + 9", 2*counts[i]+9
			}
		}
		loops += fmt.Sprintf("for (int %c = %s; %[1]c <= %[3]s; %[1]c++)\n", 'i'+i, from, to)
	}
	var params []string
	var refs [3]func() string
	for a, array := range []string{"W", "A", "B"} {
		order := rng.Perm(len(counts))[:1+rng.IntN(min(2, len(counts)))]
		if len(counts) == 3 && rng.IntN(3) > 0 {
			order = [][]int{{0, 1}, {0, 2}, [][]int{{2, 1}, {1, 2}}[rng.IntN(2)]}[a]
		}
		forms, param := []string{}, real+" "+array
		lengths[a] = 1
		for _, loop := range order {
			form, size := string(rune('i'+loop)), counts[loop]+2
			switch rng.IntN(14) {
			case 0:
				form, size = "2 * "+form, 2*size
			case 1:
				form = fmt.Sprintf("%d - %s", size-1, form)
			case 2:
				form, size = form+" + i", size+counts[0]
			}
			forms, param, lengths[a] = append(forms, form), fmt.Sprintf("%s[%d]", param, size), lengths[a]*size
		}
		params = append(params, param)
		refs[a] = func() string {
			ref := array
			for _, form := range forms {
				ref += fmt.Sprintf("[%s + %d]", form, rng.IntN(3)-1)
			}
			return ref
		}
	}
	w, a, b := refs[0], refs[1], refs[2]
	body := []string{
		w() + " += " + a() + " * " + b(), w() + " += " + a() + " * " + b(), w() + " -= s * " + a() + " * " + b() + " + " + a(),
		w() + " = " + a() + " - 2 * " + b(), w() + " = 0.5 * " + w() + " + " + a(), w() + " = (" + w() + " + " + w() + ") / 4 + " + b(),
	}[rng.IntN(6)]
	return fmt.Sprintf("void %s(%s, %s s) {\n%s%s;\n}\n", name, strings.Join(params, ", "), real, loops, body), lengths
}

// The oracle is the nest's own text. Arrays are exactly as long as declared, and
// start one element past an aligned address.
const driver = `#include <stdio.h>
#include <stdlib.h>
#define CHECK(real, plain, tuned, w, a, b) { \
  long lengths[] = {w, w, a, b}; real *x[4]; \
  for (int n = 0; n < 4; n++) { \
    x[n] = (real *)malloc((lengths[n] + 1) * sizeof(real)) + 1; srand(n ? n : 1); \
    for (long i = 0; i < lengths[n]; i++) x[n][i] = rand() % 7 - 3; } \
  plain((void *)x[0], (void *)x[2], (void *)x[3], 2); tuned(x[1], x[2], x[3], 2); \
  for (long i = 0; i < w; i++) if (!(__builtin_fabs(x[0][i] - x[1][i]) < 1e-3)) { printf("%s ", #tuned); break; } \
  for (int n = 0; n < 4; n++) free(x[n] - 1); }
`

func TestRandomPointsOfRandomNestsMatchThePlainNest(t *testing.T) {
	t.Run("gcc", func(t *testing.T) { checkRandomNests(t, 1, 70, "gcc", "-fsanitize=address") })
	t.Run("clang", func(t *testing.T) { checkRandomNests(t, 2, 40, "clang-19") })
}

func checkRandomNests(t *testing.T, seed uint64, nests int, compiler ...string) {
	t.Parallel()
	need.Program(t, compiler[0])
	rng := rand.New(rand.NewPCG(seed, 1))
	source, calls, about, kinds := driver, "", map[string]string{}, map[string]int{}
	for n := range nests {
		real, plain := []string{"double", "float"}[n%2], fmt.Sprint("plain", n)
		text, lengths := drawNest(rng, plain, real)
		parsed, err := nest.Parse("n.c", text, real, nil)
		if err != nil {
			t.Fatalf("%v\n%s", err, text)
		}
		m, err := model.New(parsed, zen, n%7 == 0)
		if err != nil {
			t.Fatal(err)
		}
		def, err := m.Space()
		if err != nil {
			t.Fatalf("%v\n%s", err, text)
		}
		space, err := core.NewSpace(def)
		if err != nil {
			t.Fatal(err)
		}
		source += text + emit.Plain(parsed, plain+"again", emit.Written(parsed), parsed.Loops[0].Count)
		calls += fmt.Sprintf("CHECK(%s, %s, %[2]sagain, %d, %d, %d)\n", real, plain, lengths[0], lengths[1], lengths[2])
		about[plain+"again"] = text
		for i, p := range []core.Point{space.Start, space.Sample(rng), space.Sample(rng)} {
			parsed.Name = fmt.Sprintf("tuned%d_%d", n, i)
			plan := m.Plan(p)
			source += strings.NewReplacer("tile", parsed.Name+"tile", "v2_", real+"2", "v4_", real+"4", "v8_", real+"8").Replace(emit.Tuned(m, plan))
			calls += fmt.Sprintf("CHECK(%s, %s, %s, %d, %d, %d)\n", real, plain, parsed.Name, lengths[0], lengths[1], lengths[2])
			about[parsed.Name] = fmt.Sprint(text, p.Params)
			kinds[fmt.Sprint(plan.Accumulates, plan.Vector < 0, plan.Vector == plan.Inner(), plan.Copied != nil, m.Guards != nil)]++
		}
	}
	dir := need.Files(t, map[string]string{"all.c": source + "int main(void) {\n" + calls + "}\n"})
	need.Output(t, dir, append(compiler, "-O0", "-w", "all.c", "-o", "all")...)
	for name := range strings.FieldsSeq(need.Output(t, dir, filepath.Join(dir, "all"))) {
		t.Errorf("a wrong result from\n%s", about[name])
	}
	if len(kinds) < 7 {
		t.Errorf("too few kinds of kernel were met: %v", kinds)
	}
}

func TestDependencesForbidOrders(t *testing.T) {
	for body, want := range map[string]string{
		"A[i][j] = A[i - 1][j + 1]":             "[(<, >)] ij-vj untiled; ji: it would reverse the dependence (<, >)",
		"A[i][j] = A[i][j - 1] + A[i - 1][j]":   "[(=, <) (<, =)] ij-scalar; ij: its inner loop carries the dependence (=, <)",
		"A[i][2 * j - 2] = A[i][2 * j - 1] + 1": "[] ij-scalar; ij: A is not contiguous in j",
	} {
		n, err := nest.Parse("n.c", "void f(double A[99][99]) { int i, j; for (i = 1; i < 9; ++i) { for (j = 1; j < 9; j += 1) "+body+"; } }", "double", nil)
		if err != nil {
			t.Fatal(err)
		}
		m, err := model.New(n, zen, false)
		if err != nil {
			t.Fatal(err)
		}
		got := fmt.Sprint(m.Dependences, " ", m.Variants[0].Name, map[bool]string{false: " untiled"}[m.Variants[0].Tiled], "; ", strings.Join(m.Rejected, "; "))
		if !strings.HasPrefix(got, want) || len(m.Variants) != 1 {
			t.Errorf("%s: got %s\nwant %s", body, got, want)
		}
	}
}

const sound = `void f(const real A[N][N], real x[N]) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      x[i] += A[i][j];
}`

func TestRefusalsNameTheLineAndTheConstruct(t *testing.T) {
	for _, c := range [][3]string{
		{"[i][j]", "[i * j][j]", `n.c:4: "i * j" is not affine`},
		{"[i][j]", "[i / 2][j]", `n.c:4: "i / 2" is not affine`},
		{"[i][j]", "[(int)x[i]][j]", `n.c:4: "(int)x[i]" is not affine`},
		{"[i][j]", "[i][j + 1]", `n.c:4: "A[i][j + 1]" leaves its array`},
		{"A[i][j];", "A[i][j] > 0;", "is no element of an array"},
		{"x[i] +=", "if (i) x[i] +=", "n.c:4: \"if (i)"},
		{"j < N", "j < i * i", `n.c:3: "i * i" is not affine`},
		{"j < N", "j <= i + 1", `n.c:4: "A[i][j]" leaves its array`},
		{"j = 0; j < N", "j = i; j < i", "n.c:4: this assignment never runs"},
		{"j++", "j += 2", "n.c:3: this loop must count up by one"},
		{"\n}", "\n  x[0] = 1;\n}", `n.c:5: "x[0] = 1;" is beside the nest`},
		{"real x[N]", "real *x", `n.c:1: the parameter "x" must be`},
		{"j = 0; j < N", "j = i - 3; j < 5u", "n.c:3: a bound of j is unsigned"},
		{"int j", "char j", "n.c:3: the counter j must be an int"},
		{"x[i] += A[i][j];", "{ real x[N]; x[i] += A[i][j]; }", "n.c:4: this hides the parameter or counter x"},
		{"real x[N]", "real x[N], real n_", "n.c:1: names that end in _"},
		{"j < N", "j < M", "n.c:3:"},
		{"void", "#include <math.h>\nvoid", "with no #include"},
	} {
		if _, err := nest.Parse("n.c", strings.Replace(sound, c[0], c[1], 1), "double", map[string]int64{"N": 9}); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s: got %v\nwant %s", c[1], err, c[2])
		}
	}
}

func TestEveryWayToWriteASum(t *testing.T) {
	for body, want := range map[string]bool{"= x[i] + A[i][j]": true, "= A[i][j] + x[i]": true, "= x[i] - A[i][j]": true, "= A[i][j] - x[i]": false, "= A[i][j] + x[j]": false} {
		n, err := nest.Parse("n.c", strings.Replace(sound, "+= A[i][j]", body, 1), "double", map[string]int64{"N": 9})
		if err != nil || n.IsSum() != want || want && (len(n.Reads) != 1 || n.Reads[0].Array.Name != "A") {
			t.Errorf("%s: got %+v, %v", body, n, err)
		}
	}
}

func TestIterationsOfTriangles(t *testing.T) {
	for loops, want := range map[string]float64{
		"for (int j = 0; j < i; j++) x[i - j - 1] += 1;":                               100 * 99 / 2,
		"for (int j = i; j < N; j++) for (int k = 0; k < 7; k++) x[j] += 1;":           100 * 101 / 2 * 7,
		"for (int j = 0; j <= i; j++) for (int k = j; k <= i; k++) x[i + j - k] += 1;": 100 * 101 * 102 / 6,
	} {
		n, err := nest.Parse("n.c", "void f(double x[N]) { for (int i = 0; i < N; i++) "+loops+" }", "double", map[string]int64{"N": 100})
		if err != nil {
			t.Fatal(err)
		} else if n.Iterations() != want {
			t.Errorf("%s: got %v, want %v", loops, n.Iterations(), want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sound)
	f.Fuzz(func(t *testing.T, text string) {
		n, err := nest.Parse("n.c", text, "double", map[string]int64{"N": 9})
		if err != nil {
			return
		}
		if m, err := model.New(n, zen, false); err == nil && len(m.Variants) == 0 {
			t.Error("a nest has no variant")
		}
	})
}
