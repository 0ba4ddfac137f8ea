package gcc

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/attune/attune/evaluators/gcc/internal/difftest"
	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/evaluators/internal/gnu"
	"github.com/attune/attune/internal/need"
)

var runnable = []string{
	"gcc", "gcc-11", "g++ -x c++", "arm-none-eabi-gcc -mthumb -mcpu=cortex-m0",
	"arm-none-eabi-gcc -mthumb -mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16",
}

// In these sources, OR gives its first argument to the baseline, and its second to the winner.
const prelude = `#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef WINNER
#define OR(a, b) b
#else
#define OR(a, b) a
#endif
`

func comparerOf(t *testing.T, compiler, source string) (*comparer, error) {
	need.Program(t, strings.Fields(compiler)[0])
	dir := need.Files(t, map[string]string{"a.c": prelude + source})
	command, err := cflags.Parse(dir, strings.Fields(compiler+" -O2 -w"))
	if err != nil {
		t.Fatal(err)
	}
	u := &unit{Compiles: []compile{{Dir: dir, Command: command, Source: "a.c", Path: filepath.Join(dir, "a.c"), Object: "a.o"}}}
	u.Guards = gnu.NewGuards(&gnu.Code{})
	return newComparer(t.Context(), u, t.TempDir())
}

func compared(t *testing.T, compiler, source string, flags ...string) *comparison {
	c, err := comparerOf(t, compiler, source)
	if err != nil {
		t.Fatal(err)
	}
	result, err := c.compare(t.Context(), gnu.Tuning{Whole: flags})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestTheCheckFindsWrongCode(t *testing.T) {
	wrong := map[string]string{
		"it returns":               "long long f(char a, long long b, int c, int d, int e, int g, int h) { return b / 3 + OR(h, g); }",
		"where the baseline retur": "float f(int n, float a, double b) { return OR(a, -a) + b; }",
		"the memory of its inputs": "struct n { struct n *next; short v; }; void f(struct n *p) { for (; p; p = OR(p->next, 0)) p->v = 7; }",
		"of total":                 "int total; void f(unsigned char n) { total += OR(n, n & 3); }",
		"of limit":                 "extern int limit; void f(void) { if (limit < 3) limit = OR(1, 2); }",
		"the heap":                 "char *f(const char *s) { char *p = (char *)malloc(300); strcpy(p, OR(s, s + 1)); return p; }",
		"where the baseline calls": "int next(void); void use(int); void f(void) { use(next() OR(^, |) 1); }",
		"it calls 0x":              "void f(void (*tell)(int, int), int n) { tell(OR(n, 0), 1); }",
		"runs on and on":           "void f(volatile int *p, unsigned n) { while (OR(0, !n)) *p = 0; }",
		"meets a trap":             "int f(int n) { if (OR(0, !n)) __builtin_trap(); return n; }",
		"and the bytes":            "void send(const unsigned char *, unsigned); void f(unsigned char n) { unsigned char a[3] = {1, n, OR(n, 0)}; send(a, 3); }",
		"count":                    "int f(int n) { static volatile int count; count = OR(n, 0); return 0; }",
		"calls stop":               `void stop(void) __asm__("stop"); void compare(int n) { if (n OR(==, !=) 2) stop(); }`,
		"attune_output":            `void f(int n) { printf("%5d\n", OR(n, -n)); }`,
	}
	for _, compiler := range runnable {
		t.Run(compiler, func(t *testing.T) {
			t.Parallel()
			for want, source := range wrong {
				if d := compared(t, compiler, source, "-DWINNER").Difference; d == nil || !strings.Contains(d.Message, want) {
					t.Errorf("%s\ngives %+v", source, d)
				}
			}
		})
	}
}

// Each of these may differ from build to build, though only where C allows that.
const mayDiffer = `int overflows(int n) { return n + 2147483600 < n OR(&& 0, ); }
int shifts(unsigned n) { return 1u << OR(n, n % 32); }
int uninitialised(int n) { volatile int a[8]; a[0] = 1; return a[n & 7]; }
void fill(int *); int unfilled(void) { int a[OR(4, 40)]; fill(a); return a[2]; }
char *place(void) { static char a[OR(8, 80)]; return a + OR(0, 8); }
int peek(int) __attribute__((const)); int repeats(int n) { volatile int m = n; return OR(2u * peek(n), 0u + peek(n) + peek(m)); }
void prints(const char *s) { OR(printf("%s\n", s), puts(s)); OR(fputs("ab", stdout), fwrite("ab", 1, 2, stdout)); }
int formats(int n) { char a[20]; return sprintf(a, "%03x", n & 255) + strlen(a); }
void frees(int n) { volatile int *p = (int *)malloc(8); *p = OR(n, 0); free((void *)p); }
int order(const char *s) { return OR(strcmp(s, "k"), (s[0] != 'k' ? (unsigned char)s[0] - 'k' : (unsigned char)s[1])); }
int poke(int) __attribute__((const));
int swaps(int n) { volatile int a, b; OR((a = peek(n), b = poke(n)), (b = poke(n), a = peek(n))); return a ^ b; }
extern inline __attribute__((gnu_inline, OR(noinline, always_inline))) void shown(int *p) { *p = 1; }
void inlines(int *p) { shown(p); }
float fuses(float a, float b, float c) { volatile float product = a * b * 1.1f; return OR(a * b * 1.1f, product) + c; }
#ifdef __cplusplus
struct colour { int red; static const colour black; };
int red(const colour *c) { return c->red; }
#endif
void spins(volatile int *p) { while (*p) {} }`

func TestTheCheckAllowsWhatCLeavesOpen(t *testing.T) {
	for _, compiler := range runnable {
		t.Run(compiler, func(t *testing.T) {
			t.Parallel()
			result := compared(t, compiler, mayDiffer, "-DWINNER", "-Os", "-fno-tree-fre")
			for _, name := range []string{"overflows", "shifts", "place", "prints", "formats", "frees", "spins"} {
				hasRun := slices.ContainsFunc(result.changed, func(symbol string) bool { return strings.Contains(symbol, name) && result.Run[symbol] })
				if result.Difference != nil || !hasRun && slices.Contains(result.changed, name) {
					t.Fatalf("%s: got %+v and %v", name, result.Difference, result.Run)
				}
			}
			if len(result.Run) < 7 {
				t.Errorf("it has run only %v", result.Run)
			}
		})
	}
}

func TestTheCheckSaysWhatItCannotRun(t *testing.T) {
	for compiler, want := range map[string]string{
		"riscv64-unknown-elf-gcc": "nor for Thumb", "gcc -ffast-math": "-ffast-math", "gcc -DLOCAL=_Thread_local": "local to a thread",
	} {
		c, err := comparerOf(t, compiler, "LOCAL int n; int f(void) { return n; }")
		if err == nil {
			_, err = c.compare(t.Context(), gnu.Tuning{})
		}
		if !errors.Is(err, difftest.ErrCannotRun) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", compiler, err)
		}
	}
}
