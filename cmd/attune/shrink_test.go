package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/attune/attune/internal/need"
	"github.com/attune/attune/internal/paths"
)

const throughAttune = "attune cc clang-" + need.LLVM

// A workspace is a user's project, in a shell that has attune on its PATH.
type workspace struct {
	t   *testing.T
	dir string
	env []string
}

func newWorkspace(t *testing.T, example string, files map[string]string) *workspace {
	need.Program(t, "clang-"+need.LLVM)
	need.Program(t, "ld.lld-"+need.LLVM)
	bin := t.TempDir()
	self, err := os.Executable()
	if err == nil {
		err = os.Symlink(self, filepath.Join(bin, "attune"))
	}
	w := &workspace{t: t, dir: need.Files(t, files)}
	if example != "" && err == nil {
		err = os.CopyFS(w.dir, os.DirFS("../../examples/"+example))
	}
	if err != nil {
		t.Fatal(err)
	}
	w.env = append(os.Environ(), actAsAttune+"=1", "PATH="+bin+":"+os.Getenv("PATH"),
		"XDG_CACHE_HOME="+bin, "CCACHE_DIR="+bin+"/objects")
	w.must("rm -rf build attune*")
	return w
}

func (w *workspace) command(line string) *exec.Cmd {
	cmd := exec.CommandContext(w.t.Context(), "sh", "-c", line)
	cmd.Dir, cmd.Env = w.dir, w.env
	return cmd
}

// exits returns all that a line prints.
func (w *workspace) exits(status int, line string) string {
	w.t.Helper()
	cmd := w.command(line)
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		w.t.Fatalf("%s: got %v, want the status %d\n%s", line, err, status, output)
	}
	return string(output)
}

func (w *workspace) must(line string) string {
	w.t.Helper()
	return w.exits(0, line)
}

func (w *workspace) size(image string) float64 { return need.Size(w.t, filepath.Join(w.dir, image)) }

// clone returns a copy at another path, without what the build has made.
func (w *workspace) clone() *workspace {
	other := &workspace{w.t, filepath.Join(w.t.TempDir(), "a longer path"), w.env}
	w.must(fmt.Sprintf("cp -r . '%s' && cd '%[1]s' && rm -rf build attune.db", other.dir))
	return other
}

type shrunk struct {
	Checked bool
	Targets []struct{ Name string }
	Image   struct {
		Baseline, Best map[string]float64
		Notes          []string
	}
}

func (s shrunk) says(text string) bool {
	return strings.Contains(strings.Join(s.Image.Notes, "\n"), text)
}

func (w *workspace) result(line string) (s shrunk) {
	w.t.Helper()
	w.must(line + " >attune.json")
	if err := json.Unmarshal([]byte(w.must("cat attune.json")), &s); err != nil {
		w.t.Fatal(err)
	}
	return s
}

// shrinks tunes an image, and holds the report to what size says of a plain build, and of a clone's.
func (w *workspace) shrinks(image, flags, build string) shrunk {
	w.t.Helper()
	w.must(build)
	baseline := w.size(image)
	s := w.result(fmt.Sprintf("attune shrink %s --json %s -- sh -c '%s'", image, flags, build))
	clone := w.clone()
	if output := clone.must(build); strings.Contains(output, "attune cc:") {
		w.t.Errorf("a clone's build says:\n%s", output)
	}
	best := s.Image.Best["size"]
	if s.Image.Baseline["size"] != baseline || best >= baseline || best != w.size(image) || best != clone.size(image) {
		w.t.Errorf("the builds give %v, %v and %v, and attune reports %+v", baseline, w.size(image), clone.size(image), s)
	}
	return s
}

func TestShrunkFirmwareBoots(t *testing.T) {
	need.Program(t, "qemu-system-arm")
	need.Program(t, "qemu-system-riscv32")
	for _, variables := range []string{
		"BOARD=m4", "BOARD=m4 EXTRA=-flto", "BOARD=m0 EXTRA=-flto=thin", "BOARD=rv32 EXTRA=-flto", "BOARD=rv32",
	} {
		t.Run(variables, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t, "board", nil)
			boot := "make -s boot " + variables
			s := w.shrinks("build/board.elf", fmt.Sprintf("--total-budget 40 --check %q", boot),
				fmt.Sprintf("make -B -j2 CC=%q %s", throughAttune, variables))
			w.must(boot)
			isWhole := strings.Contains(variables, "-flto")
			if !s.Checked || isWhole != (s.Targets[0].Name == "build/board.elf") || isWhole == s.says("-flto would save") {
				t.Errorf("the report is %+v", s)
			}
			if isWhole {
				// The linker must not run passes of its own on the code that the guards have seen.
				w.must(fmt.Sprintf("sed -i 's/--gc-sections/&,--save-temps/' Makefile && make -B CC=%q %s", throughAttune, variables))
				const count = "llvm-dis-19 -o - build/board.elf.0.%s.bc | grep -c '^  '"
				if before, after := w.must(fmt.Sprintf(count, "2.internalize")), w.must(fmt.Sprintf(count, "5.precodegen")); before != after {
					t.Errorf("the linker has made %s instructions of %s", after, before)
				}
			}
			if s.Image.Best["stack"] == 0 || s.Image.Best["ram"] <= s.Image.Best["bss"]+s.Image.Best["data"] {
				t.Errorf("the stack, or the code in RAM, is not counted: %v", s.Image.Best)
			}
		})
	}
}

func TestShrinkTakesCMakeAndMeson(t *testing.T) {
	const (
		launchers = `-DCMAKE_C_COMPILER_LAUNCHER="attune;cc" -DCMAKE_CXX_COMPILER_LAUNCHER="attune;cc" ` +
			`-DCMAKE_CXX_LINKER_LAUNCHER="attune;cc"`
		cmake = `CC=clang-19 CXX=clang++-19 cmake -B build -G Ninja -DCMAKE_BUILD_TYPE=MinSizeRel ` + launchers
		meson = `project('ledger', 'c', 'cpp', default_options: ['cpp_std=c++17', 'buildtype=minsize', 'b_lto=true'])
executable('balance', 'balance.cpp', link_with: static_library('ledger', 'money.c', 'entry.c'))`
	)
	for name, build := range map[string]string{
		"cmake": cmake + " && cmake --build build --clean-first",
		"meson": `AR=llvm-ar-19 CC="attune cc clang-19" CXX="attune cc clang++-19" meson setup build && ninja -C build -t clean && ninja -C build`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			need.Program(t, name)
			w := newWorkspace(t, "cmake", map[string]string{"meson.build": meson})
			const check = `build/balance "2024-03-01 pay 1,200.5" | grep "pay 1,200.50"`
			w.shrinks("build/balance", "--total-budget 24 --check '"+check+"'", build)
			w.must(check)
		})
	}
}

// Two of its functions are the same, one has a tail that other strings share, and one is unused.
var smallProgram = map[string]string{
	"main.c": `#include <stdio.h>
int count(const char *text, char c), tally(const char *text, char c);
int main(int argc, char **argv) {
  for (int i = 0; i < argc; i++) printf("%d %d in all\n", count(argv[i], 'a'), tally(argv[i], 'b'));
  return fprintf(stderr, "%d in all\n", argc) < 0;
}`,
	"count.c": `#define BODY { int n = 0; for (; *text; text++) switch (*text - c) { \
  case 0: n += 3; break; case 1: n *= 5; break; case 2: n -= 7; break; case 4: n ^= 9; break; } return n; }
int count(const char *text, char c) BODY
int tally(const char *text, char c) BODY`,
	"unused.c": "int unused(int x) { return x * x * x - 7; }",
}

const smallBuild = throughAttune + " -O2 -ffunction-sections -Wl,--gc-sections -fuse-ld=lld main.c count.c unused.c -o app"

func TestShrinkTakesOneCommandThatCompilesAndLinks(t *testing.T) {
	for _, flags := range []string{"", " -s", " -flto"} {
		t.Run(flags, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t, "", smallProgram)
			want := w.must("clang-19 main.c count.c -o plain && ./plain abc bcd | tail -2")
			s := w.shrinks("app", "--budget 9", smallBuild+flags)
			isUnused := func(target struct{ Name string }) bool { return target.Name == "unused.c" }
			if slices.ContainsFunc(s.Targets, isUnused) || flags != " -flto" && !s.says("--icf=safe") {
				t.Errorf("the report is %+v", s)
			}
			w.must(strings.Replace(smallBuild, "clang-19", "gcc", 1) + " -fuse-ld=bfd -o by-gcc")
			if output := w.must("./app abc bcd | tail -2"); output != want {
				t.Errorf("it prints %q", output)
			}
		})
	}
}

func TestProjectProblemExportsWhatItReports(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "board", map[string]string{"p.toml": `[evaluator]
use = "project"
build = ["make", "CC=` + throughAttune + `"]
image = "build/board.elf"
sources = ["journal.c", "filter.c"]
[objective]
minimize = "size"
require = "stack <= baseline.stack"`})
	const build = `make CC="` + throughAttune + `"`
	s := w.result("attune run p.toml --budget 10 --json --out out")
	if len(s.Targets) != 2 || s.Image.Best["size"] >= s.Image.Baseline["size"] || s.Image.Best["stack"] > s.Image.Baseline["stack"] {
		t.Errorf("the report is %+v", s)
	}
	// No object is left that a build would take for its own, with the winners or without.
	w.must(build)
	if w.size("build/board.elf") != s.Image.Baseline["size"] {
		t.Error("the run has changed the project's own build")
	}
	w.must("rm -r build && attune export p.toml --out again && diff -r out again && cp out/* . && " + build)
	if w.size("build/board.elf") != s.Image.Best["size"] {
		t.Error("the exported winners give another image")
	}
	if output := w.exits(2, "touch main.c && attune run p.toml"); !strings.Contains(output, "earlier build made with winners") {
		t.Errorf("with tuned objects in its baseline, it says:\n%s", output)
	}
}

func TestImageThatDoesNotFitIsTuned(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "board", nil)
	const build = `make -B EXTRA=-flto CC="` + throughAttune + `"`
	w.must(build)
	baseline := w.size("build/board.elf")
	shrinkInto := func(length float64) shrunk {
		w.must(fmt.Sprintf("sed -i '/FLASH/s/LENGTH = .*/LENGTH = %v/' cortex-m/memory.ld", length))
		return w.result("attune shrink build/board.elf --budget 12 --json --check 'make -s boot' -- " + build)
	}
	if s := shrinkInto(1000); s.Checked || !s.says("DOES NOT FIT") || s.Image.Baseline["size"] != baseline {
		t.Errorf("the report is %+v", s)
	}
	if s := shrinkInto(baseline - 8); !s.Checked || !s.says("It fits now") || s.Image.Best["size"] != w.size("build/board.elf") {
		t.Errorf("the report is %+v", s)
	}
}

func TestShrinkNamesWhatIsWrongWithABuild(t *testing.T) {
	const hook = throughAttune + " -Oz "
	for build, want := range map[string]string{
		"echo out of luck; exit 3":                                                                          "out of luck",
		hook + "main.c count.c -o other":                                                                    "did not make app. The build links other",
		hook + "main.c count.c -o other && echo text > app":                                                 "is no ELF file",
		"clang-19 main.c count.c -o app":                                                                    `make -B CC="attune cc clang"`,
		"attune cc gcc -Os -flto -c main.c count.c && gcc *.o -o app":                                       "does not go through attune cc",
		hook + "-flto -c main.c count.c && clang-19 -flto *.o -o app":                                       "its link does not go through attune cc",
		"echo \"char *t = __TIME__;\" > t.c && " + hook + "-c t.c && " + hook + "main.c count.c t.o -o app": "The code of t.c differs",
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t, "", smallProgram)
			output := w.exits(2, "attune shrink app --budget 1 -- sh -c '"+build+"'")
			if !strings.Contains(output, want) || paths.IsFile(filepath.Join(w.dir, "attune-winners.toml")) {
				t.Errorf("it says:\n%s", output)
			}
		})
	}
}

func TestShrinkKeepsTheWinnersOfAnotherImage(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "", smallProgram)
	w.must(`printf 'format = 1\nimage = "loader/app"\n' > attune-winners.toml`)
	if output := w.exits(2, "attune shrink app -- "+smallBuild); !strings.Contains(output, "winners of loader/app") {
		t.Errorf("it says:\n%s", output)
	}
}

func TestShortSearchKeepsBetterWinners(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "", smallProgram)
	w.must("attune shrink app --budget 12 -- " + smallBuild + " && cp attune-winners.toml good.toml && rm attune.db")
	said := w.must("attune shrink app --total-budget 1 -- " + smallBuild + " && cmp attune-winners.toml good.toml")
	if !strings.Contains(said, "is left as it was") {
		t.Errorf("it says:\n%s", said)
	}
}

func TestShrinkLeavesAFileThatTheBuildDoesNotMake(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "", smallProgram)
	said := w.exits(2, smallBuild+" && cp app released && attune shrink released -- "+smallBuild)
	if !strings.Contains(said, "the build did not make it. The build links app") {
		t.Errorf("it says:\n%s", said)
	}
}

func TestWinnerThatFailsTheCheckIsDropped(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "board", nil)
	const build = `make -B CC="` + throughAttune + `"`
	w.must(build + " && cp build/journal.c.o good.o")
	s := w.shrinks("build/board.elf", "--budget 6 --check 'cmp good.o build/journal.c.o'", build)
	if !s.says("The winner of journal.c was dropped") {
		t.Errorf("the report is %+v", s)
	}
	w.must("cmp good.o build/journal.c.o")
}

func TestKilledShrinkLeavesTheBuildAsItWas(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "board", nil)
	const build = `make CC="` + throughAttune + `"`
	w.must(build + " && cp build/board.elf plain.elf && rm -r build")
	const waitIfTuned = "cmp plain.elf build/board.elf || { touch waiting; sleep 600; }"
	shrink := w.command("exec attune shrink build/board.elf --budget 4 --check '" + waitIfTuned + "' -- " + build)
	if err := shrink.Start(); err != nil {
		t.Fatal(err)
	}
	need.Eventually(t, "the winners are under test", func() bool { return paths.IsFile(filepath.Join(w.dir, "waiting")) })
	if err := shrink.Process.Signal(syscall.SIGKILL); err != nil || shrink.Wait() == nil {
		t.Fatal("the run was not killed", err)
	}
	need.Eventually(t, "the objects are taken back", func() bool { return w.must("find build -type l") == "" })
	w.must(build + " && cmp plain.elf build/board.elf")
}

func TestWinnersSurviveCachesAndEdits(t *testing.T) {
	t.Parallel()
	need.Program(t, "ccache")
	w := newWorkspace(t, "board", nil)
	build := func(compiler string) string { return fmt.Sprintf("make -B EXTRA=-MMD CC=%q", compiler) }
	compilers := []string{"ccache " + throughAttune, "attune cc ccache clang-19"}
	for _, compiler := range compilers {
		w.must(build(compiler))
	}
	dependencies := w.must("cat build/*.d")
	best := w.shrinks("build/board.elf", "--budget 6", build(compilers[1])).Image.Best["size"]
	w.must("sed -i '1i // A new comment.' board.h journal.c && rm build/*.d")
	for _, compiler := range compilers {
		w.must(build(compiler))
		if w.size("build/board.elf") != best || w.must("cat build/*.d") != dependencies {
			t.Errorf("%s gives another image, or other dependencies", compiler)
		}
	}
	w.must("sed -i 's/\\^ 0x07/^ 0x31/' journal.c")
	if output := w.must(build(throughAttune)); !strings.Contains(output, "journal.c has changed in 1 function") {
		t.Errorf("after an edit, the build says:\n%s", output)
	}
}

func TestIRIsATarget(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "board", nil)
	const compile = "clang-19 --target=thumbv7em-none-eabi -O2 "
	w.must(compile + "-g -S -emit-llvm journal.c && " + compile + "-c -emit-llvm console.c")
	var d document
	if err := json.Unmarshal([]byte(w.must("attune run journal.ll console.bc --budget 8 --json --out out 2>log")), &d); err != nil {
		t.Fatal(err)
	}
	for _, target := range d.Targets {
		object := "out/" + strings.TrimSuffix(target.Name, filepath.Ext(target.Name)) + ".o"
		if target.Best.Objective >= target.Baseline.Objective || target.Best.Objective != w.size(object) {
			t.Errorf("%s has %v bytes, and the report is %+v", object, w.size(object), target)
		}
		w.must("readelf -h " + object + " | grep ARM")
	}
	if len(d.Targets) != 2 {
		t.Errorf("the targets are %+v", d.Targets)
	}
}

func TestCodeWithoutClangIsClangs(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "board", nil)
	build := fmt.Sprintf("make -B CC=%q EXTRA='-include stdint.h'", throughAttune)
	w.must("attune shrink build/board.elf --total-budget 40 -- " + build)
	w.must("grep '^without_clang = true' attune-winners.toml && cat build/*.o > objects")
	w.must("sed -i /^without_clang/d attune-winners.toml && " + build)
	w.must("cat build/*.o | cmp - objects")
}
