package llvm_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/audit"
	"github.com/attune/attune/internal/need"
)

const cases = "testdata/cases"

func tableOf(source, flags string) string {
	return fmt.Sprintf("sources = [%q]\ncflags = [%s]", source, `"`+strings.Join(strings.Fields(flags), `", "`)+`"`)
}

// audited builds a point from its export, whatever the guards say, and reads it with objdump.
func (r *rig) audited(version, objdump string, p *core.Point) *audit.Object {
	r.t.Helper()
	dir := r.make(p)
	need.Output(r.t, dir, "make", "CLANG=clang-"+version+" -fstack-usage")
	o, err := audit.Read(objdump, filepath.Join(dir, strings.TrimSuffix(r.Targets[0].Name, ".c")+".o"))
	if err != nil {
		r.t.Fatal(err)
	}
	return o
}

const cortexM0 = "--target=thumbv6m-none-eabi -Os"

// Each point does harm that outside tools can see. The guards must name it, while the
// baseline's own code passes.
func TestGuardsSeeWhatOutsideToolsSee(t *testing.T) {
	need.EachLLVM(t, func(t *testing.T, version string) {
		for _, c := range []struct {
			source, flags, sequence string
			broken, fault           string
		}{
			{"deep-stack.c", "-Oz", "sroa inline:show", "the frame of walk, which is recursive, grows", "the recursive walk grows"},
			{"tail-calls.c", "-Oz", "sroa simplifycfg", "which is recursive, grows", "the recursive even grows"},
			{"two-buffers.c", "-Oz", "sroa inline:title", "the stack from main grows", "stack: main grows"},
			{"ram-functions.c", cortexM0, "sroa", "in section .ramfunc.erase, now uses send", "erase now refers to send"},
			{"canary.c", "-Oz -fstack-protector-strong -fno-pic", "sroa inline:copy", "main has lost a call of copy", ""},
			{"ram-inlined.c", "--target=thumbv6m-none-eabi -Oz", "sroa inline:erase", "update has lost a call of erase", ""},
			{"ram-table.c", "-O0", "sroa slp-vectorizer", "gains a reference to read-only data", "set_timing now refers to"},
			{"absent.c", "-Oz", "sroa", "main uses trace, which the baseline does not", ""},
		} {
			r := open(t, version, cases, tableOf(c.source, c.flags))
			if c.flags != "-O0" && r.build(r.point("baseline")).Broken != "" {
				t.Errorf("%s: the baseline's own code is refused", c.source)
			}
			p := r.point(strings.Fields(c.sequence)...)
			if got := r.build(p).Broken; !strings.Contains(got, c.broken) {
				t.Errorf("%s: got %q, want %q", c.source, got, c.broken)
			}
			if _, err := r.Rebuild(t.Context(), []core.Choice{{Target: c.source, Point: &p}}); err == nil || !strings.Contains(err.Error(), c.broken) {
				t.Errorf("%s: the export gives %v, want %q", c.source, err, c.broken)
			}
			if c.fault == "" {
				continue
			}
			objdump := "objdump"
			if c.flags == cortexM0 {
				objdump = "arm-none-eabi-objdump"
			}
			faults := audit.Compare(r.audited(version, objdump, nil), r.audited(version, objdump, &p))
			if !strings.Contains(strings.Join(faults, "\n"), c.fault) {
				t.Errorf("%s: outside tools find %q, want %q", c.source, faults, c.fault)
			}
		}
	})
}

func TestOnlyTheFunctionAtFaultLosesItsCost(t *testing.T) {
	r := open(t, need.LLVM, cases, tableOf("deep-stack.c", "-Oz"))
	var blamed []string
	for _, part := range r.build(r.point("sroa", "instcombine", "inline:show")).Parts {
		if len(part.Metrics) == 0 {
			blamed = append(blamed, part.Name)
		}
	}
	if !slices.Equal(blamed, []string{"walk"}) {
		t.Errorf("the guards blame %v", blamed)
	}
}

// Alone, a.c shows no recursion, and the slack for any other chain of calls would hold.
func TestRecursionThroughAnotherFileOrAPointer(t *testing.T) {
	const show = "void put(char *); void show(int n) { char line[24]; line[0] = n; put(line); put(line + 1); put(line + 2); }\n"
	dir := need.Files(t, map[string]string{
		"a.c": show + "void visit(int); void walk(int n) { visit(n); show(n); put(0); }",
		"b.c": "void walk(int); void visit(int n) { if (n) walk(n - 1); }",
		"p.c": show + "void walk(int); void (*next)(int) = walk; void walk(int n) { if (n) next(n - 1); show(n); put(0); }",
	})
	for sources, recursive := range map[string]bool{`"a.c"`: false, `"a.c", "b.c"`: true, `"p.c"`: true} {
		r := open(t, need.LLVM, dir, "sources = ["+sources+"]")
		got := r.build(r.point("sroa", "inline:show", "instcombine")).Broken
		if strings.Contains(got, "the frame of walk, which is recursive, grows") != recursive {
			t.Errorf("%s: got %q", sources, got)
		}
	}
}

// A second call of a function on the cycle is harmless as a copy, and not where the baseline has a jump.
func TestMoreCallsOnACycle(t *testing.T) {
	for source, isBroken := range map[string]bool{
		"int walk(int n) { if (n & 1) return visit(n - 1) * 3; return visit(n - 2) * 3; }": false,
		"int walk(int n) { return visit(n - 1); }":                                         true,
	} {
		dir := need.Files(t, map[string]string{
			"a.c": "int visit(int);\n" + source,
			"b.c": "int walk(int); int visit(int n) { return n > 0 ? walk(n) + 1 : 0; }",
		})
		r := open(t, need.LLVM, dir, `sources = ["a.c", "b.c"]`)
		if got := r.build(r.point("sroa", "simplifycfg")).Broken; (got != "") != isBroken {
			t.Errorf("%s: got %q", source, got)
		}
	}
}

// low and high recurse through b.c. The baseline of enter never holds both of their frames.
func TestARecursionElsewhereHidesNoDepth(t *testing.T) {
	dir := need.Files(t, map[string]string{
		"a.c": `void put(char *); void back(int);
__attribute__((noinline)) void low(int n) { char line[900]; put(line); back(n); put(line); }
void high(int n) { if (n) low(n); put(0); }
void enter(void) { high(0); }`,
		"b.c": "void high(int); void back(int n) { high(n - 1); }",
	})
	r := open(t, need.LLVM, dir, `sources = ["a.c", "b.c"]`)
	if got := r.build(r.point("sroa", "instcombine", "simplifycfg")).Broken; !strings.Contains(got, "the stack from enter grows") {
		t.Errorf("got %q", got)
	}
}

// The order that lowers object sizes before inlining once removed the checks.
func TestNoOrderWeakensFortify(t *testing.T) {
	need.EachLLVM(t, func(t *testing.T, version string) {
		for source, flags := range map[string]string{"fortify.c": "-Oz -D_FORTIFY_SOURCE=2", "fortify-read.c": "-O2 -D_FORTIFY_SOURCE=3"} {
			r := open(t, version, cases, tableOf(source, flags))
			for _, p := range []core.Point{r.point("lower-constant-intrinsics", "sroa", "inline", "instcombine"), r.point()} {
				dir := r.make(&p)
				need.Output(t, dir, "clang-"+version, strings.TrimSuffix(source, ".c")+".o")
				said, err := exec.Command(filepath.Join(dir, "a.out"), "g", strings.Repeat("x", 36)).CombinedOutput()
				if err == nil || !strings.Contains(string(said), "buffer overflow detected") {
					t.Errorf("%s with %v: the overflow gives %v and %q", source, p.Sequence, err, said)
				}
			}
		}
	})
}

// LLVM 16 outlines from a function that a pragma has placed, and puts that code in .text.
func TestPlacedCodeCallsNoOutlinedCode(t *testing.T) {
	need.EachLLVM(t, func(t *testing.T, version string) {
		r := open(t, version, cases, tableOf("ram-pragma.c", "--target=thumbv7em-none-eabi -Os"))
		p := r.point("baseline")
		outlined := strings.Contains(need.Output(t, r.make(&p), "readelf", "-r", "ram-pragma.o"), "OUTLINED")
		if got := r.build(p).Broken; strings.Contains(got, "OUTLINED") != outlined || version == "16" && !outlined {
			t.Errorf("outlined is %v, and the guards say %q", outlined, got)
		}
	})
}

func TestTheBaselinePhaseIsTheSameInTheSearchAndTheExport(t *testing.T) {
	need.EachLLVM(t, func(t *testing.T, version string) {
		for _, level := range []string{"-Oz", "-O2"} {
			r := open(t, version, example, tableOf("sensor.c", level+" -ffunction-sections -fno-asynchronous-unwind-tables"))
			p := r.point("sroa", "baseline", "instcombine")
			if got, want := r.build(p).Metrics["size"], need.Size(t, filepath.Join(r.make(&p), "sensor.o")); got != want {
				t.Errorf("at %s, counted %v bytes, but make built %v", level, got, want)
			}
		}
	})
}

func TestStackIsAMetric(t *testing.T) {
	r := open(t, need.LLVM, cases, tableOf("two-buffers.c", "-Oz"))
	if got, want := r.Targets[0].Baseline["stack"], r.audited(need.LLVM, "objdump", nil).Depth("main"); got != float64(want) {
		t.Errorf("the baseline has a stack of %v, and outside tools count %d", got, want)
	}
	p := r.point("sroa", "inline:title")
	if got, want := r.build(p).Metrics["stack"], r.audited(need.LLVM, "objdump", &p).Depth("main"); got != float64(want) || got < 6000 {
		t.Errorf("the candidate has a stack of %v, and outside tools count %d", got, want)
	}
}

// A machine of LLVM's remembers the addresses in llvm.used from one module to the next.
func TestEarlierBuildsChangeNoCode(t *testing.T) {
	dir := need.Files(t, map[string]string{
		"inline-variable.cpp": read(t, cases, "inline-variable.cpp"),
		"kept.c":              "__attribute__((used, retain)) static int kept = 1; int a = 2, b = 3; int f(int x) { return x * a + b; }",
	})
	for _, source := range []string{"inline-variable.cpp", "kept.c"} {
		r := open(t, need.LLVM, dir, tableOf(source, "-fdata-sections"))
		for _, p := range r.space().Starts {
			fresh, err := r.Build(t.Context(), core.Request{Target: source, Point: p, Fresh: true})
			if err != nil || fresh.Code != r.build(p).Code {
				t.Errorf("%s: a fresh build of %v differs (%v)", source, p.Sequence, err)
			}
		}
	}
}

func TestInlineAssemblyFindsItsFiles(t *testing.T) {
	const source = `__asm__(".section .rodata\n.global font\nfont: .incbin \"%s\"\n.text");
extern char font[];
int sum(int n) { int s = 0; for (int i = 0; i < n; i++) s += font[i]; return s; }`
	dir := need.Files(t, map[string]string{
		"near.c": fmt.Sprintf(source, "font.bin"), "font.bin": "GLYPHS",
		"far.c": fmt.Sprintf(source, "other.bin"), "my&assets/other.bin": "GLYPHS",
	})
	need.EachLLVM(t, func(t *testing.T, version string) {
		for _, name := range []string{"near", "far"} {
			r := open(t, version, dir, tableOf(name+".c", "-Imy&assets"))
			p := r.point("sroa")
			p.Parts = map[string][]string{"sum": {"instcombine"}}
			r.build(p)
			if !strings.Contains(read(t, r.make(&p), name+".o"), "GLYPHS") {
				t.Errorf("%s.o lacks the file", name)
			}
		}
	})
}

// Written out and read again, the IR of these programs gives other code.
func TestUnchangedFunctionsKeepTheBaselinesCode(t *testing.T) {
	const settles = "\nlong bound(char *p) { return __builtin_dynamic_object_size(p, 0); }"
	need.EachLLVM(t, func(t *testing.T, version string) {
		for _, name := range []string{"filter.c", "orbits.c", "solve.c"} {
			dir := need.Files(t, map[string]string{
				"a.c":      read(t, "../../examples/programs", name) + settles,
				"random.h": read(t, "../../examples/programs/random.h"),
			})
			r := open(t, version, dir, `sources = ["a.c"]`+"\n"+additive)
			p := r.point()
			baseline, made := filepath.Join(r.make(nil), "a.o"), filepath.Join(r.make(&p), "a.o")
			if read(t, made) != read(t, baseline) {
				t.Errorf("%s: make built another object than the baseline's", name)
			}
			if got, want := r.build(p).Metrics["size"], need.Size(t, baseline); got != want {
				t.Errorf("%s: counted %v bytes, and the baseline has %v", name, got, want)
			}
		}
	})
}
