package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/attune/attune/internal/need"
)

// Both files have a static function step, of which the compiler keeps only the second. copy.c has a
// check of an object's size, and tree.c a recursion that calls sqrt and that the compiler makes a loop of.
var programForLTO = map[string]string{
	"Makefile": `CFLAGS = -Oz -flto -MMD -g -ffunction-sections
app other: main.o lib.a
	$(CC) $(CFLAGS) -fuse-ld=$(LINKER) -Wl,--gc-sections $^ -lm -o $@
lib.a: count.o copy.o tree.o
	rm -f $@ && llvm-ar-19 rcs $@ $^
copy.o: CFLAGS += -D_FORTIFY_SOURCE=2`,
	"main.c": `#include <stdio.h>
int count(const char *text, char c), copy(const char *text);
double walk(int n);
static int step(int n) { return n + 1; }
int main(int argc, char **argv) {
  for (int i = 1; i < argc; i = step(i))
    printf("%d %d %d %.2f\n", count(argv[i], 'a'), count(argv[i], 'b'), copy(argv[i]), walk(argc + i));
  printf("done\n");
}`,
	"count.c": `__attribute__((noinline)) static int step(int n, int k) { return k > 3 ? step(n * 5, k - 3) ^ k : n - 7; }
int count(const char *text, char c) {
  int n = 0;
  for (int i = 0; text[i]; i++) switch (text[i] - c) {
    case 0: n += 3 * i; break; case 1: n = step(n, i); break; case 2: n -= 7; break; case 4: n ^= step(9, n & 15); break;
  }
  return n;
}`,
	"copy.c": `#include <stdio.h>
#include <string.h>
static void fill(char *to, const char *from) { strcpy(to, from); }
int copy(const char *text) { char line[12]; strcpy(line, text); fill(line, "x"); return puts(line); }`,
	"tree.c": `#include <math.h>
static double sum;
static void visit(int n) { if (n < 1) return; visit(n - 2); sum += sqrt(n); visit(n - 1); }
double walk(int n) { visit(n); return sum; }`,
}

func TestLinkWithoutItsWinnerGivesTheCompilersOwnImage(t *testing.T) {
	for _, c := range []struct{ version, linker string }{{need.LLVM, "lld"}, {need.LLVM, "bfd"}, {"16", "lld"}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			t.Parallel()
			need.Program(t, "ld.lld-"+c.version)
			w := newWorkspace(t, "", programForLTO)
			plain := fmt.Sprintf("make -s LINKER=%s CC=clang-%s", c.linker, c.version)
			hooked := fmt.Sprintf(`make -s LINKER=%s CC="attune cc clang-%s"`, c.linker, c.version)
			const run = "./app abcebb bbbbbebab"
			want := w.must(plain + " && " + run)
			baseline := w.size("app")

			w.shrinks("app", "--budget 24", hooked+" -B")
			winners := w.must("cat attune-winners.toml")
			for _, line := range []string{"'main.c' = true", "'count.c' = true", "'copy.c' = false", "'tree.c' = false", "' = 'step'"} {
				if !strings.Contains(winners, line) {
					t.Errorf("the winners lack %s:\n%s", line, winners)
				}
			}
			if got := w.must(run); got != want {
				t.Errorf("it prints %q, and not %q", got, want)
			}
			if said := w.exits(134, "./app 0123456789abcdef; exit $?"); !strings.Contains(said, "buffer overflow") {
				t.Errorf("an overflow gives %q", said)
			}

			// Another program of the same objects, and the same program without the winners.
			w.must(hooked + " other && mv attune-winners.toml kept.toml && rm app && " + hooked)
			if w.size("other") != baseline || w.size("app") != baseline {
				t.Errorf("they have %v and %v bytes, and not %v", w.size("other"), w.size("app"), baseline)
			}
			// A link that does not go through attune cc still works.
			if got := w.must("rm app && " + plain + " && " + run); got != want {
				t.Errorf("it prints %q, and not %q", got, want)
			}

			said := w.must("mv kept.toml attune-winners.toml && sed -i 's/-= 7/-= 300/' count.c && " + hooked)
			got, size := w.must(run), w.size("app")
			if want := w.must(plain + " -B && " + run); got != want || size >= w.size("app") || !strings.Contains(said, "app has changed in") {
				t.Errorf("after an edit, it has %v bytes and prints %q, and the build says:\n%s", size, got, said)
			}
			if said := w.must("rm app && " + hooked); !strings.Contains(said, "build everything again") {
				t.Errorf("with the compiler's own objects, the link says:\n%s", said)
			}
		})
	}
}

func TestWinnersHoldWhereTheCheckoutMovesAndAKitStays(t *testing.T) {
	kit := need.Files(t, map[string]string{"count.c": smallProgram["count.c"]})
	for _, flag := range []string{"", "-flto"} {
		t.Run(flag, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t, "", map[string]string{"main.c": smallProgram["main.c"]})
			w.shrinks("app", "--budget 12", fmt.Sprintf("%s -O2 %s -fuse-ld=lld main.c %s/count.c -o app", throughAttune, flag, kit))
		})
	}
}

func TestWinnerKeepsTheOrderOfTheLink(t *testing.T) {
	for _, linker := range []string{"lld", "bfd"} {
		t.Run(linker, func(t *testing.T) {
			t.Parallel()
			const entry = `__attribute__((used, section("names"))) static const char *const name = NAME;
__attribute__((constructor)) static void start(void) { puts(NAME); }`
			w := newWorkspace(t, "", map[string]string{
				"count.c":  smallProgram["count.c"],
				"vendor.c": "#include <stdio.h>\n#define NAME \"vendor\"\n" + entry,
				"main.c": "#include <stdio.h>\n#define NAME \"main\"\n" + entry + `
extern const char *const __start_names[];
int count(const char *, char);
int main(int argc, char **argv) { printf("%s %d\n", __start_names[0], count(argv[0], '.')); }`,
			})
			build := "gcc -O2 -c vendor.c && " + throughAttune + " -O2 -flto -c main.c count.c && " + throughAttune +
				" -flto -fuse-ld=" + linker + " -Wl,--dependency-file=app.d main.o vendor.o count.o -o app"
			want := w.must(build + " && ./app")
			w.shrinks("app", "--budget 8", build)
			if got := w.must("./app"); got != want {
				t.Errorf("it prints %q, and not %q", got, want)
			}
			if inputs := w.must("cat app.d"); strings.Contains(inputs, "attune-cc-") || !strings.Contains(inputs, "count.o") {
				t.Errorf("the link depends on:\n%s", inputs)
			}
		})
	}
}

// Passes make puts and putchar of printf, according to a string that is not in the winner's stamp.
func TestProgramKeepsItsOwnLibraryFunctions(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "", map[string]string{
		"count.c": smallProgram["count.c"],
		"own.c": `#include <unistd.h>
int putchar(int c) { return write(1, "own putchar\n", 12); }
int puts(const char *text) { return write(1, "own puts\n", 9) + *text; }`,
		"main.c": `int printf(const char *, ...), count(const char *, char);
int main(int argc, char **argv) { printf("line\n"); printf(".."); return count(argv[0], 'q') == 99; }`,
	})
	const build = " -O2 -flto -fuse-ld=lld -ffunction-sections -Wl,--gc-sections main.c own.c count.c -o app"
	w.shrinks("app", "--budget 8", throughAttune+build)
	// The search need not have chosen the pass that does so.
	w.must(`sed -i "/^sequence = /s/]$/, 'instcombine']/" attune-winners.toml`)
	for _, edit := range []string{"true", `sed -i 's/"\.\."/"."/' main.c`} {
		want := w.must(edit + " && clang-19" + build + " && ./app")
		if got := w.must(throughAttune + build + " 2>notes && ./app"); got != want || !strings.Contains(got, "own puts") {
			t.Errorf("after %s, it prints %q, and not %q", edit, got, want)
		}
	}
}

// Only a call that the linker's passes remove brings hook.o from the archive, and main has a weak use of it.
func TestDeadCallStillBringsItsArchiveMember(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "", map[string]string{
		"count.c":  smallProgram["count.c"],
		"config.c": "int tracing(void) { return 0; }",
		"hook.c":   "void trace(void) {}\nint hook(void) { return 7; }",
		"main.c": `int tracing(void), count(const char *, char), hook(void) __attribute__((weak));
void trace(void);
int main(int argc, char **argv) { if (tracing()) trace(); return count(argv[0], 'q') == 99 ? 1 : hook ? hook() : 0; }`,
	})
	w.must("gcc -O2 -c hook.c && ar rcs libhook.a hook.o")
	w.shrinks("app", "--budget 8", throughAttune+" -O2 -flto -fuse-ld=lld main.c config.c count.c libhook.a -o app")
	w.exits(7, "./app")
}
