package rtl

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/attune/attune/evaluators/rtl/internal/ir"
	"github.com/attune/attune/evaluators/rtl/internal/phases"
	"github.com/attune/attune/internal/need"
)

func build(t testing.TB, files map[string]string, names ...string) (*Executable, error) {
	p, err := Compile(names, Options{Dir: need.Files(t, files), Includes: []string{"more"}, Defines: []string{"ONE", "TWICE(x)=2*x"}})
	if err != nil {
		return nil, err
	}
	return p.Build(Batch, nil)
}

func TestSeveralFilesAsPeopleSaveThem(t *testing.T) {
	x, err := build(t, map[string]string{
		"a.c": "\uFEFF#include <stdio.h>\r\n#include <b.h>\r\n#include <b.h>\r\n#define SUM \\\r\n (shared + other() + same())\r\nint shared; static int same(void) { return 100; }\r\n" +
			"static int strlen(void) { return 0; } int rand(void) { return 4; } // no end of line\r\nint main(void) { printf(\"%d %5s\", SUM + strlen() + rand(), \"x\"); }",
		"sub/b.c":  `#include "c.h"` + "\nint shared = TWICE(3); static int same(void) { return C; } int other(void) { return same(); }",
		"sub/c.h":  "#define C (ONE + 19)",
		"more/b.h": "#pragma once\nstruct once { int i; }; int other(void);",
	}, "a.c", "sub/b.c")
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := simulate(t, x); got != "130     x" || !strings.Contains(x.Listing(), "@ printf") {
		t.Errorf("got %q from\n%s", got, x.Listing())
	}
}

func TestFaultsHaveTheirPlace(t *testing.T) {
	for source, want := range map[string]string{
		"int x = ;":                            "unexpected ';'",
		"return y;":                            "undefined: y",
		"return missing();":                    "missing is defined neither",
		"break;":                               "break",
		"goto away;":                           "away",
		"a: a: ;":                              "a",
		"int a, a;":                            "a",
		"1 = 2;":                               "",
		"const int c = 1; c++;":                "c",
		"struct s { int i; } v; return v + 1;": "",
		"struct s { int i; } v; int i = v;":    "",
		"struct t *p; return sizeof *p + p[1].i;":           "",
		"int f(int); return f(1, 2);":                       "takes 1 arguments",
		"void f(void); return f();":                         "void",
		"switch (1) { case 1: case 1: ; }":                  "twice",
		"int n = 1; static int s = n;":                      "not constant",
		"double d = 1; return d % 2;":                       "",
		"int *p = 0; double d = p;":                         "cannot be converted",
		"_Complex double z; return z;":                      "not supported",
		`asm("nop");`:                                       "assembly",
		"void *p = &&l; l: goto *p;":                        "not supported",
		"int n = 2; struct { int a[n], b; } s;":             "varies",
		"struct { int a : 40; } s;":                         "wider",
		"struct a { int i; } x; struct b { int i; } y = x;": "",
		"struct { int i __attribute__((mode(QI))); } s;":    "mode is not supported",
		"enum __attribute__((packed)) e { A };\nreturn y;":  "undefined: y",
		"int *p = 1.5;":                                     "pointer",
		"void f(int *); int x __attribute__((cleanup(f)));": "cleanup",
		"static int a[] = {[0 ... 60000000] = 1};":          "limit",
		"alloca(4);":                               "alloca",
		"char a[1 << 30];":                         "limit",
		"\n#include <nothing.h>\n":                 "nothing.h",
		"return " + strings.Repeat("(", 1e6):       "limit of 256",
		"return " + strings.Repeat("!", 1e6) + "1": "limit of 64 KiB",
	} {
		_, err := build(t, map[string]string{"a.c": "int main(void) {\n" + source + " }"}, "a.c")
		if err == nil || !regexp.MustCompile(`^a\.c:[23]:\d+: .*`+want).MatchString(err.Error()) {
			t.Errorf("%.60q: got %.200v, want %q", source, err, want)
		}
	}
	bomb := "#define A0 ( ( ( (\n"
	for i := range 9 {
		bomb += fmt.Sprintf("#define A%d A%d A%[2]d\n", i+1, i)
	}
	for source, want := range map[string]string{bomb + "int x = A9;": "limit of 256", `#include "a.c"`: "includes itself", "int f(void) {}": "defines main"} {
		if _, err := build(t, map[string]string{"a.c": source}, "a.c"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %.200v, want %q", source, err, want)
		}
	}
}

func TestAFileThatIsCutShortAnywhereIsRefused(t *testing.T) {
	const source = "int main(int n, char *const *v) { struct s { int *a, b : 3; } x = {.a = (int *)v}; enum { A } e; switch (n) { case A: for (;;) x.a[n ? 1 : sizeof(int *)]++; } }"
	dir := t.TempDir()
	for n := 1; n < len(source); n++ {
		if err := os.WriteFile(dir+"/a.c", []byte(source[:n]), 0o666); err != nil {
			t.Fatal(err)
		} else if _, err := Compile([]string{"a.c"}, Options{Dir: dir}); err == nil || !strings.HasPrefix(err.Error(), "a.c") {
			t.Errorf("%q gave %v", source[:n], err)
		}
	}
}

func TestTextReadsBack(t *testing.T) {
	p := compile(t, Options{}, "testdata/language.c")
	for _, f := range p.ir.Functions {
		best, _ := phases.Batch(f)
		for _, state := range []*ir.Function{f, best} {
			if again, err := ir.Parse(state.String(), p.ir.Symbols); err != nil || again.String() != state.String() {
				t.Errorf("%v in %s", err, f.Name)
			}
		}
	}
}

// mathBound is the error that docs/rtl.md states, relative to the result.
const mathBound = 1e-15

func TestMathsIsWithinItsBound(t *testing.T) {
	functions := map[string]func(float64) float64{
		"sin(x)": math.Sin, "cos(x)": math.Cos, "tan(x)": math.Tan, "atan(x)": math.Atan, "exp(x)": math.Exp, "sinh(x)": math.Sinh, "cosh(x)": math.Cosh,
		"tanh(x)": math.Tanh, "cbrt(x)": math.Cbrt, "log(x * x)": func(x float64) float64 { return math.Log(x * x) },
		"asin(x / 64)": func(x float64) float64 { return math.Asin(x / 64) }, "atan2(x, -3)": func(x float64) float64 { return math.Atan2(x, -3) },
		"pow(2, x)": math.Exp2, "pow(x * x, 1.5)": func(x float64) float64 { return x * x * math.Sqrt(x*x) }, "hypot(x, 2)": func(x float64) float64 { return math.Hypot(x, 2) },
	}
	for call, reference := range functions {
		x, err := build(t, map[string]string{"a.c": `#include <math.h>
			#include <stdio.h>
			int main(void) { for (double x = 1e-4; fabs(x) < 50; x *= -1.03) printf("%.17g %.17g\n", x, ` + call + "); }"}, "a.c")
		if err != nil {
			t.Fatal(err)
		}
		output, _ := simulate(t, x)
		words := strings.Fields(output)
		for i := 0; i == 0 || i < len(words); i += 2 {
			at, _ := strconv.ParseFloat(words[i], 64)
			if got, _ := strconv.ParseFloat(words[i+1], 64); !(math.Abs(got/reference(at)-1) <= mathBound) {
				t.Errorf("%s at %v is %v, want %v", call, at, got, reference(at))
				break
			}
		}
	}
}

// FuzzCompile wants an error, or functions that hold their invariants.
func FuzzCompile(f *testing.F) {
	f.Add("struct s { int a : 3; char b[2]; } g = {1, \"x\"}; int main(int n, char **v) { for (; n--;) switch (g.a) { case 1: g.b[n] += n ? 1.5 : **v; } return g.a; }")
	f.Add("long long f(a, b) long long a; { return a << b; } int main() { int x[] = {[2] = 1}, *p = x; while (*p++ || f(1ll, 2) > 3) goto e; e: ; }")
	f.Fuzz(func(t *testing.T, source string) {
		if strings.Contains(source, "#") {
			return // It might include any file.
		}
		p, err := Compile([]string{"a.c"}, Options{Dir: need.Files(t, map[string]string{"a.c": source})})
		if err != nil {
			return
		}
		for _, g := range p.ir.Functions {
			if best, _ := phases.Batch(g); g.Verify() != nil || best.Verify() != nil {
				t.Fatal(g.Verify(), best.Verify())
			}
		}
		_, _ = p.Build(None, nil) // It may lack a symbol.
	})
}
