package main

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/attune/attune/internal/need"
)

// boardWith returns the command that builds the example with a gcc.
func boardWith(t *testing.T, board, launcher, extra string) string {
	compiler, flags := "arm-none-eabi-gcc", "-mthumb -mcpu=cortex-"+board
	if board == "rv32" {
		compiler, flags = "riscv64-unknown-elf-gcc", "-march=rv32imac_zicsr -mabi=ilp32"
	}
	need.Program(t, compiler)
	archiver := fmt.Sprintf(`sed -i -e s/llvm-ar-19/%s-ar/ -e "s/ -fuse-ld=lld//" Makefile`, compiler)
	return fmt.Sprintf(`%s && make -sB BOARD=%s CC="%s %s" %[2]s_FLAGS="%[5]s" EXTRA="-Os %s"`, archiver, board, launcher, compiler, flags, extra)
}

func TestFirmwareThatGCCBuildsShrinksAndFollowsEdits(t *testing.T) {
	for _, c := range [][2]string{{"m4", ""}, {"m4", "-flto -s"}, {"rv32", ""}} {
		t.Run(c[0]+c[1], func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t, "board", nil)
			build, boot := boardWith(t, c[0], "attune cc", c[1]), "make -s boot BOARD="+c[0]
			s := w.shrinks("build/board.elf", fmt.Sprintf("--budget 6 --check %q", boot), build)
			w.must(boot + " && attune status --strict")
			if said := w.must("attune show"); strings.Contains(said, "check ran the machine code") != (c[0] == "m4") {
				t.Error(said)
			}

			if c[1] != "" {
				// The flags in the report give that image without attune.
				_, flags, _ := strings.Cut(strings.Join(s.Image.Notes, "\n"), "its link: ")
				flags, _, _ = strings.Cut(flags, "\n")
				w.must(boardWith(t, c[0], "", c[1]+" "+flags))
				if got := w.size("build/board.elf"); got != s.Image.Best["size"] {
					t.Errorf("%s gives %v bytes; got %+v", flags, got, s)
				}
			}

			if said := w.must(editDigitOf + " && " + build + " && " + boot); strings.Contains(said, "has changed") != (c[1] == "") {
				t.Errorf("after an edit, the build says %q", said)
			}
			mentionsAll(t, w.exits(1, "attune status --strict"), "attune update")
			w.must("attune update --budget 6 && attune status --strict")
			if said := w.must(build + " && " + boot); strings.Contains(said, "attune cc") {
				t.Error(said)
			}
		})
	}
}

func TestGCCsFilesAndFunctionsGetSwitchesOfTheirOwn(t *testing.T) {
	for _, extra := range []string{"-flto -Werror", "-Werror"} {
		t.Run(extra, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t, "firmware", nil)
			build := strings.NewReplacer("CC", "attune cc gcc -Os -Wall "+extra).Replace(
				"CC -c frame.c sensor.c shell.c main.c && gcc-ar rcs libs.a shell.o && gcc-ar rcs f.a frame.o && CC main.o -L. -l:libs.a -Wl,f.a sensor.o -o app")
			want := w.must(build + " && ./app script.txt")
			s := w.shrinks("app", "--budget 40", build)
			if got := w.must(build + " && ./app script.txt"); got != want {
				t.Errorf("the build and the program print\n%s", got)
			}
			winners := read(t, w.dir, "attune-winners.toml")
			if !strings.Contains(winners, "no-tree-") || !s.says("keeps about") {
				t.Errorf("got %+v, and\n%s", s, winners)
			}
			mentionsAll(t, w.must("attune status --strict && attune show"), "The built-in check ran the machine code of")
			w.must("echo 'int added(void) { return 1; }' >>shell.c && " + build + " && attune update --budget 3 && attune status --strict")
			if got := w.must(build + " && ./app script.txt"); got != want || w.size("app") > s.Image.Best["size"]+40 {
				t.Errorf("after an update there are %v bytes, and\n%s", w.size("app"), got)
			}
		})
	}
}

func TestAFileKeepsItsOwnFlagsThroughLTO(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "firmware", nil)
	const through = "attune cc gcc -O2 -flto -c frame.c sensor.c shell.c main.c && attune cc gcc -O2 -flto frame.o sensor.o shell.o main.o -o app"
	w.shrinks("app", "--budget 1", through)
	file := read(t, w.dir, "attune-winners.toml")
	parts := "[winner.parts]\n'file shell.c' = ['-ftree-ter=off']\n'function main' = ['no-rtl-fwprop1']\n\n[[winner.source]]"
	write(t, w.dir, "attune-winners.toml", strings.Replace(file, "[[winner.source]]", parts, 1))
	const plain = "gcc -Os -flto -c frame.c sensor.c main.c && gcc -Os -flto %s -c shell.c && gcc -Os -flto %s frame.o sensor.o shell.o main.o -o plain && objcopy -O binary -j .text plain plain.bin"
	w.must(through + " && objcopy -O binary -j .text app app.bin")
	w.must(fmt.Sprintf(plain, "-fno-tree-ter", "-fdisable-rtl-fwprop1=main") + " && cmp app.bin plain.bin")
	w.must(fmt.Sprintf(plain, "", "-fdisable-rtl-fwprop1=main") + " && ! cmp app.bin plain.bin")
	w.must(fmt.Sprintf(plain, "-fno-tree-ter", "") + " && ! cmp app.bin plain.bin")
}

// favours is larger with the compiler that its first line is made to name.
const favours = `#ifdef OTHER
const char table[4000] = {1};
#else
const char table[1] = {1};
#endif
int main(int n, char **words) { return ((volatile const char *)table)[n - 1] - 1; }`

func TestTheOtherCompilerIsAdvisedOnlyWhereItIsSmaller(t *testing.T) {
	need.Program(t, "clang-19")
	need.Program(t, "ld.lld-"+need.LLVM)
	for _, c := range []struct{ compiler, larger, advice string }{
		{"gcc -Os", "#ifndef __clang__", "-Oz -fomit-frame-pointer would save the baseline"},
		{"gcc -Os -flto", "#ifndef __clang__", "-fuse-ld=lld would save the baseline"},
		{"gcc -Os", "#ifdef __clang__", ""},
		{"clang-19 -Oz -flto -fuse-ld=lld", "#ifdef __clang__", "gcc -Os would save the baseline"},
	} {
		t.Run(c.compiler+c.larger, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t, "", map[string]string{"a.c": strings.Replace(favours, "#ifdef OTHER", c.larger, 1)})
			build := fmt.Sprintf("attune cc %s -w -c a.c && attune cc %[1]s a.o -o app", c.compiler)
			said := w.must("attune shrink app --budget 1 -- sh -c '" + build + "' && ./app")
			if !strings.Contains(said, c.advice) || strings.Contains(said, "can tune that too") != (c.advice != "") {
				t.Error(said)
			}
		})
	}
}

// miscompiles is a gcc that gives wrong code with one flag of the second start.
const miscompiles = `case "$*" in *-fno-caller-saves*) exec gcc -DWRONG "$@";; esac
exec gcc "$@"`

func TestAFlagThatGivesWrongCodeIsLeftOut(t *testing.T) {
	const source = `#include <stdio.h>
__attribute__((noinline)) static int clamp(int n) {
#ifndef WRONG
	if (n > 3) { puts("too many"); return 3; }
#endif
	return n;
}
int main(void) { int sum = 0; for (volatile int i = 0; i < 9; i++) sum += clamp(i); printf("%d\n", sum); }`
	for _, flags := range []string{"-O2", "-O2 -flto"} {
		t.Run(flags, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t, "", map[string]string{"a.c": source})
			writeScript(t, w.dir, "vendor-cc", miscompiles)
			build := fmt.Sprintf("attune cc ./vendor-cc %s -c a.c && attune cc ./vendor-cc %[1]s a.o -o app", flags)
			want := w.must(build + " && ./app")
			plain := w.size("app")
			mentionsAll(t, w.must("attune shrink app --budget 2 -- sh -c '"+build+"'"), "WRONG CODE", "main is wrong with -fno-caller-saves")
			if got := w.must(build + " && ./app"); got != want || w.size("app") >= plain {
				t.Errorf("%v bytes print %s", w.size("app"), got)
			}
			mentionsAll(t, w.must("! attune show | grep caller-saves=off && cat attune-failures/*miscompile*/report.txt"), "-fno-caller-saves", "main is called with")
		})
	}
}

func TestThePlainFlagsAreNotForASourceThatIsLeftAlone(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "firmware", nil)
	const build = "attune cc gcc -O2 -flto -c frame.c shell.c main.c && attune cc gcc -O0 -c sensor.c && attune cc gcc -O2 -flto *.o -o app"
	if s := w.shrinks("app", "--budget 2", build); !s.says("break a guard: sensor.c") {
		t.Errorf("got %+v", s)
	}
}

func TestOneCommandMayNotCompileTwoSourcesOfOneName(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "", map[string]string{"a.c": "int f(void); int main(void) { return f(); }", "b/a.c": "int f(void) { return 0; }"})
	mentionsAll(t, w.must("! attune shrink app --budget 1 -- attune cc gcc -O2 a.c b/a.c -o app"), "both a.c and b/a.c", "compile each with -c")
}

func TestAProjectMayMixTheCompilers(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "firmware", nil)
	const build = "attune cc gcc -O2 -c frame.c sensor.c && " + throughAttune + " -O2 -c shell.c && attune cc gcc -c main.c && attune cc gcc *.o -o app"
	want := w.must(build + " && ./app script.txt && md5sum main.o")
	s := w.shrinks("app", "--budget 6", build)
	if got := w.must(build + " && ./app script.txt && md5sum main.o"); got != want || len(s.Targets) != 3 || !s.says("one set of flags") {
		t.Errorf("got %+v, and\n%s", s, got)
	}

	need.Program(t, "gcc-11")
	mentionsAll(t, w.must("attune cc gcc-11 -O2 -c frame.c -o a.o && gcc-11 -O2 -c frame.c && cmp a.o frame.o"), "and this is 11.")
	mentionsAll(t, w.must("attune cc gcc -O2 -fwrapv -c frame.c -o a.o && gcc -O2 -fwrapv -c frame.c && cmp a.o frame.o"), "a flag has changed")
	mentionsAll(t, w.must(throughAttune+" -O2 -c frame.c -o a.o && clang-19 -O2 -c frame.c && cmp a.o frame.o"), "is for gcc")
}

func TestGCCsWinnersBuildFromTheirMakefile(t *testing.T) {
	for compiler, source := range map[string]string{
		"gcc": "firmware/frame.c", "g++-11 -x c++": "../evaluators/llvm/internal/equiv/testdata/exceptions.cpp",
		"arm-none-eabi-gcc -mthumb -mcpu=cortex-m4": "firmware/frame.c",
	} {
		t.Run(compiler, func(t *testing.T) {
			t.Parallel()
			need.Program(t, strings.Fields(compiler)[0])
			w := newWorkspace(t, "firmware", nil)
			write(t, w.dir, "a $b.c", read(t, "../../examples", source))
			flags := compiler + " -O2 -DNDEBUG"
			w.must(flags + " -c 'a $b.c' -o plain.o")
			said := w.must("attune run 'a $b.c' --budget 8 --out out -- " + flags)
			row := fmt.Sprintf(`\.c +%v +%v `, w.size("plain.o"), w.size("out/a__b.o"))
			if !regexp.MustCompile(row).MatchString(said) || w.size("out/a__b.o") >= w.size("plain.o") {
				t.Errorf("want %s in\n%s", row, said)
			}
			w.must("attune status --strict --winners out/attune-winners.toml")
		})
	}
}

func TestGCCTunesForCycles(t *testing.T) {
	t.Parallel()
	need.Program(t, "arm-none-eabi-gcc")
	w := newWorkspace(t, "cortex-m4", nil)
	const compiler = "arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb"
	target := attune(t, w.dir, "run gcc-flags.toml --budget 12 --json --out out").result().Targets[0]
	counted := w.must(compiler + " --specs=rdimon.specs out/logger.o -lm -o tuned && attune arm --stats counts.json tuned && cat counts.json")
	if target.Best.Objective >= target.Baseline.Objective || !regexp.MustCompile(fmt.Sprintf(`"own":.[^}]*"cycles":%.0f\b`, target.Best.Metrics["own_cycles"])).MatchString(counted) {
		t.Errorf("got %+v, and\n%s", target, counted)
	}
}

// warnsWithFlags is a gcc that has a warning for one flag, and crashes with another.
const warnsWithFlags = `case "$*" in
*-fno-caller-saves*) echo "internal compiler error: Segmentation fault" >&2; exit 4;;
*" -w "*) ;;
*-Oz*) [ ! -e warns ] || { printf 'a.c:1: warning: maybe [\033[01;35m\033[K-Wmaybe-uninitialized\033[m\033[K]\n' >&2; };;
esac
exec gcc "$@"`

func TestWinnersBringNoNewDiagnostics(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "firmware", nil)
	writeScript(t, w.dir, "vendor-cc", warnsWithFlags)
	mentionsAll(t, w.must("touch warns && attune run frame.c --budget 6 --json --out . -- ./vendor-cc -O2"), "internal compiler error", "a new warning")
	if said := w.must("attune cc ./vendor-cc -O2 -c frame.c"); said != "" {
		t.Error(said)
	}

	// After an edit, the winner's flags bring a warning that the tuned code did not have.
	w.must("rm -r warns attune* && attune run frame.c --budget 6 --out . -- ./vendor-cc -O2 && grep -e -Oz Makefile")
	said := w.must("touch warns && echo 'int added(void) { return 1; }' >>frame.c && attune cc ./vendor-cc -O2 -c frame.c && gcc -O2 -c frame.c -o plain.o")
	if strings.Contains(said, "warning") || w.size("frame.o") >= w.size("plain.o") {
		t.Error(said)
	}
}

func TestGCCsTrialsWriteNoFileOfTheUsers(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "firmware", nil)
	w.must("echo mine | tee notes a.lst b.lst && attune run frame.c --budget 3 -- gcc -Os -fopt-info-all=notes -Xassembler -adhln=a.lst -Wa,-al=b.lst")
	if got := w.must("cat notes a.lst b.lst"); got != "mine\nmine\nmine\n" {
		t.Errorf("they hold %.200q", got)
	}
}

// Most of this image runs from RAM, and at -Os its switch would call a helper in flash.
var flashLoader = map[string]string{
	"a.c": `volatile int port[9];
__attribute__((section(".ramfunc"), noinline, used)) void operate(int n) {
	switch (n) {
	case 0: port[0] = 1; break; case 1: port[3] = 7; break; case 2: port[1] = 9; port[2] = 4; break;
	case 3: port[8] = 2; break; case 4: port[5] = port[6]; break; case 5: port[7] = 3; break; case 6: port[4]++; break;
	}
}
void reset(void) { for (;;) operate(port[0]); }`,
	"a.ld": `MEMORY { FLASH : ORIGIN = 0, LENGTH = 64K  RAM : ORIGIN = 0x20000000, LENGTH = 8K }
ENTRY(reset) SECTIONS { .text : { *(.text*) *(.rodata*) } > FLASH  .ramfunc : { *(.ramfunc) } > RAM AT > FLASH  .bss : { *(.bss*) } > RAM }`,
}

func TestCodeInRAMStaysThereThoughItIsMostOfTheImage(t *testing.T) {
	t.Parallel()
	need.Program(t, "arm-none-eabi-gcc")
	w := newWorkspace(t, "", flashLoader)
	const compiler = "arm-none-eabi-gcc -mcpu=cortex-m0 -mthumb -flto -nostdlib -T a.ld a.c -lgcc -o app "
	const helper = "__gnu_thumb1_case"
	mentionsAll(t, w.must(compiler+"-Os && arm-none-eabi-nm app"), helper)
	if symbols := w.must("attune shrink app --budget 6 -- attune cc " + compiler + "-O2 >/dev/null && arm-none-eabi-nm app"); strings.Contains(symbols, helper) {
		t.Error(symbols)
	}
}

func TestGCCsTimedCandidatesMustPrintWhatTheBaselineDoes(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "", map[string]string{
		"p.toml": `evaluator = { use = "gcc", sources = ["p.c"], cflags = ["-O2"] }
objective.minimize = "seconds"`,
		"p.c": `#include <stdio.h>
int main(void) {
#ifdef __OPTIMIZE_SIZE__
	puts("another program");
#endif
}`,
	})
	mentionsAll(t, w.must("attune run p.toml --budget 4 -j 1 --json"), "another program", `"seconds"`, `"checked": true`)
}
