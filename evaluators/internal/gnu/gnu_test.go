package gnu_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/evaluators/internal/gnu"
	"github.com/attune/attune/internal/need"
)

var compilers = []string{
	"gcc", "gcc-11", "g++", "g++-11", "arm-none-eabi-gcc -mcpu=cortex-m0 -mthumb", "riscv64-unknown-elf-gcc -march=rv32imac -mabi=ilp32",
}

const source = `int outside(int *);
__attribute__((noinline)) static int piece(int n, int unused) { int a[40] = {n}; return outside(a) + a[3]; }
int walk(int n) { return n ? walk(n - 1) ^ walk(n / 2) : piece(n, 7); }
int jump(int (*f)(void)) { return f() + 1; }`

func commandOf(t *testing.T, line string) cflags.Command {
	need.Program(t, strings.Fields(line)[0])
	command, err := cflags.Parse("", strings.Fields(line))
	if err != nil {
		t.Fatal(err)
	}
	return command
}

func TestEachCompilerTakesItsWholeSpace(t *testing.T) {
	changesMeaning := regexp.MustCompile(`math|wrapv|fshort-|pack-|strict-|stack-(prot|clash)|unwind|exceptions|null-pointer|data-races|^-fomit-frame`)
	for _, compiler := range compilers {
		dir := need.Files(t, map[string]string{"a.c": source})
		command := commandOf(t, compiler+" -Os -fno-gcse --param max-inline-insns-size=3")
		def, err := gnu.Space(t.Context(), dir, []cflags.Command{command}, true)
		if err != nil || len(def.Params) < 150 {
			t.Fatalf("%s has %d parameters: %v", compiler, len(def.Params), err)
		}
		// Five points have every value among them.
		for i := range 5 {
			params := map[string]core.Value{}
			for _, p := range def.Params {
				params[p.Name] = p.Values[min(i, p.Len()-1)]
			}
			flags, err := gnu.Flags(params)
			if _, failure := gnu.Compile(t.Context(), dir, command, "a.c", flags, t.TempDir()); err != nil || failure != nil {
				t.Errorf("%s: %v, %v", compiler, err, failure)
			}
			for _, flag := range flags {
				if changesMeaning.MatchString(flag) || strings.HasSuffix(flag, "-fgcse") || strings.Contains(flag, "max-inline-insns-size") {
					t.Errorf("%s may get %s", compiler, flag)
				}
			}
		}
	}
}

func TestFramesAreThoseOfStackUsage(t *testing.T) {
	for _, compiler := range compilers {
		dir := need.Files(t, map[string]string{"a.c": source})
		command := commandOf(t, compiler+" -Os -x c")
		code, err := gnu.Compile(t.Context(), dir, command, "a.c", nil, t.TempDir())
		if err != nil || len(code.Functions) != 3 {
			t.Fatalf("%s: got %+v, %v", compiler, code, err)
		}
		need.Output(t, dir, append(command.Words(), "-fstack-usage", "-c", "a.c")...)
		usage := need.Output(t, dir, "cat", "a.su")
		for _, f := range code.Functions {
			if !regexp.MustCompile(`:` + f.Name + `\S*\t` + strconv.FormatInt(f.Frame, 10) + `\t`).MatchString(usage) {
				t.Errorf("%s: %s has %d bytes, and not as in\n%s", compiler, f.Name, f.Frame, usage)
			}
			if f.CallsItself() != (f.Name == "walk") || len(f.Calls) == 0 {
				t.Errorf("%s: got %+v", compiler, f)
			}
		}
	}
}

func TestTheGuardsHoldForFlags(t *testing.T) {
	for want, c := range map[string]struct{ source, own, flags string }{
		"now uses helper": {`void use(int); static void helper(int n) { while (n--) use(n); }
			__attribute__((section(".ram"))) void f(int n) { helper(n); use(0); }`, "", "-fno-inline"},
		"stack from f grows":       {"void use(char *); void f(void) { { char a[900]; use(a); } { char b[900]; use(b); } }", "", "-fstack-reuse=none"},
		"lost its stack protector": {"void use(char *); void f(void) { char a[64]; use(a); }", "-fstack-protector", "-fno-stack-protector"},
		"might not link":           {"void absent(void); static int no(void) { return 0; } void f(void) { if (no()) absent(); }", "", "-O0 -fomit-frame-pointer"},
	} {
		dir := need.Files(t, map[string]string{"a.c": c.source})
		compile := func(flags string) *gnu.Code {
			code, err := gnu.Compile(t.Context(), dir, commandOf(t, "gcc -Os "+c.own), "a.c", strings.Fields(flags), t.TempDir())
			if err != nil {
				t.Fatal(err)
			}
			return code
		}
		guards := gnu.NewGuards(compile(""))
		if got := fmt.Sprint(guards.Violations(compile(c.flags))); !strings.Contains(got, want) || guards.Violations(compile("")) != nil {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAWinnersFileCannotGiveOtherFlags(t *testing.T) {
	for name, value := range map[string]string{"-fplugin": "evil", "-fstack-protector": "off", "-O": "s -fplugin=evil", "-fira-region": "../x"} {
		if flags, err := gnu.Flags(map[string]core.Value{name: {Name: value}}); err == nil {
			t.Errorf("got %q", flags)
		}
	}
	params := map[string]core.Value{"-fweb": {Name: "on"}, "-fgcse": {Name: "off"}, "-O": {Name: "z"}, "-fdce": {Name: "default"}, "--param=avg-loop-niter": {Int: 1}}
	if flags, _ := gnu.Flags(params); !slices.Equal(flags, strings.Fields("-Oz --param=avg-loop-niter=1 -fno-gcse -fweb")) {
		t.Errorf("got %q", flags)
	}
}

func TestAFunctionCanDoWithoutEachOptionalPass(t *testing.T) {
	for _, compiler := range compilers {
		dir := need.Files(t, map[string]string{"a.c": source})
		command := commandOf(t, compiler+" -Os -x c -fdiagnostics-color=always")
		passes, err := gnu.Passes(t.Context(), dir, command, t.TempDir())
		if err != nil || len(passes) < 35 || !slices.Contains(passes, "rtl-bbro") || slices.Contains(passes, "tree-forwprop1") {
			t.Fatalf("%s has %q: %v", compiler, passes, err)
		}
		p := core.Point{Parts: map[string][]string{}}
		for _, pass := range passes {
			p.Parts["function walk"] = append(p.Parts["function walk"], gnu.Without+pass)
		}
		tuning, err := gnu.NewTuning(p)
		if err != nil {
			t.Fatal(err)
		}
		flags := tuning.ForCompile(command, "a.c")
		said, err := gnu.CompileAside(t.Context(), dir, command, "a.c", flags, filepath.Join(dir, "a.o"))
		if err != nil || said == "" || tuning.WithoutNotes(said+"a.c:1: note: rtl-bbro\n") != "a.c:1: note: rtl-bbro\n" {
			t.Errorf("%s says %q: %v", compiler, said, err)
		}
		own, _ := gnu.Compile(t.Context(), dir, command, "a.c", nil, t.TempDir())
		tuned, _ := gnu.Compile(t.Context(), dir, command, "a.c", flags, t.TempDir())
		if own.Stamps["jump"] != tuned.Stamps["jump"] || own.Stamps["walk"] == tuned.Stamps["walk"] {
			t.Errorf("%s gives %v, and then %v", compiler, own.Stamps, tuned.Stamps)
		}
	}
}

func TestAWinnersFileCannotGiveOtherSwitches(t *testing.T) {
	for part, name := range map[string]string{
		"function f": "no-rtl-expand", "function g": "tree-dom2", "function a -fplugin=b": "no-tree-dom2", "function 0:99": "no-tree-dom2",
		"file a.c": "-fstack-protector=off", "file b.c": "nothing", "h": "no-tree-dom2",
	} {
		if tuning, err := gnu.NewTuning(core.Point{Parts: map[string][]string{part: {name}}}); err == nil {
			t.Errorf("got %q", tuning)
		}
	}
}

func TestFusedArithmeticStaysFused(t *testing.T) {
	const m4 = "arm-none-eabi-gcc -Os -mthumb -mcpu=cortex-m4 "
	for flags, isSearched := range map[string]bool{"": true, "-mfloat-abi=hard": false, "-mfloat-abi=hard -ffp-contract=off": true} {
		def, err := gnu.Space(t.Context(), "", []cflags.Command{commandOf(t, m4+flags)}, true)
		if err != nil || slices.ContainsFunc(def.Params, func(p core.Param) bool { return p.Name == "-fexpensive-optimizations" }) != isSearched {
			t.Errorf("%s: %v", flags, err)
		}
	}
}
