package llvm_test

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/need"
)

const (
	inlineAsBaseline = "inline-as-baseline"
	framePointer     = "set:frame-pointer=all"
	// With these, the sizes of the functions add up to that of the object.
	additive = `cflags = ["-ffunction-sections", "-fno-asynchronous-unwind-tables"]`
)

const threeCallers = `
int table[64];
static int mix(int x, int y) { for (int i = 0; i < y; i++) x = x * 33 + table[x & 63]; return x; }
static int once(int x) { while (x > 9) x = table[x & 63] + x / 10 - table[x & 7]; return x; }
int first(int x) { return mix(x, 1) + 1; }
int second(int x, int y) { return mix(x, y) + 2; }
int third(int x, int y) { return mix(y, x) + once(x); }
`

// codeOf returns the disassembly of one function, with its relocations.
func codeOf(t *testing.T, object, function string) string {
	return need.Output(t, "", "objdump", "-dr", "--section=.text."+function, object)
}

func TestDecisionsInlineJustTheirCalls(t *testing.T) {
	need.EachLLVM(t, func(t *testing.T, version string) {
		r := open(t, version, need.Files(t, map[string]string{"a.c": threeCallers}), `sources = ["a.c"]`+"\n"+additive)
		offered := map[string][]string{}
		for _, decision := range r.space().Decisions {
			offered[decision.Phase] = decision.Parts
		}
		if !slices.Equal(offered["inline:mix@second"], []string{"second"}) || !slices.Equal(offered["noinline:once"], []string{"once", "third"}) {
			t.Fatalf("the decisions are %v", offered)
		}
		for _, sequence := range [][]string{
			{"inline:mix@second", "noinline:once", inlineAsBaseline, "simplifycfg"},
			{"sroa", "inline:mix@second", "simplifycfg"},
		} {
			p := r.point(sequence...)
			object := filepath.Join(r.make(&p), "a.o")
			second, third := codeOf(t, object, "second"), codeOf(t, object, "third")
			if strings.Contains(second, "mix") || !strings.Contains(third, "mix") || !strings.Contains(third, "once") {
				t.Errorf("%v gives\n%s%s", sequence, second, third)
			}
			if got, want := r.build(p).Metrics["size"], need.Size(t, object); got != want {
				t.Errorf("%v: counted %v bytes, but make built %v", sequence, got, want)
			}
		}
	})
}

// The cache would call a phase unstable if a later one changed where it leads.
func TestLaterPhasesChangeNoEarlierState(t *testing.T) {
	r := open(t, need.LLVM, need.Files(t, map[string]string{"a.c": threeCallers}), `sources = ["a.c"]`)
	folded, apart := r.build(r.point("inline:mix", inlineAsBaseline)), r.build(r.point("inline:mix", "sroa"))
	if !slices.Equal(folded.Trace[:2], apart.Trace[:2]) || folded.Trace.End() == r.build(r.point(inlineAsBaseline)).Trace.End() {
		t.Errorf("the traces are %v and %v", folded.Trace, apart.Trace)
	}
}

func TestAnAttributeIsOneFunctions(t *testing.T) {
	r := open(t, need.LLVM, need.Files(t, map[string]string{"a.c": threeCallers}), `sources = ["a.c"]`+"\n"+additive)
	whole, one := r.point("sroa", framePointer, "unset:minsize"), r.point("sroa")
	one.Parts = map[string][]string{"first": {framePointer, "instcombine"}, "third": {"unset:minsize"}}
	for want, p := range map[int]core.Point{1: one, 5: whole} {
		object := filepath.Join(r.make(&p), "a.o")
		if got := strings.Count(need.Output(t, "", "objdump", "-d", object), "mov    %rsp,%rbp"); got != want {
			t.Errorf("%v: %d functions have a frame pointer, want %d", p, got, want)
		}
		if got, want := r.build(p).Metrics["size"], need.Size(t, object); got != want {
			t.Errorf("%v: counted %v bytes, but make built %v", p, got, want)
		}
	}
}

func TestAssemblyKeepsItsRegister(t *testing.T) {
	const source = `int f(int x) { __asm__ volatile("xor %%ebp, %%ebp" ::: "rbp"); return x; } int g(int x) { return x + 1; }`
	r := open(t, need.LLVM, need.Files(t, map[string]string{"a.c": source}), `sources = ["a.c"]`)
	for function, isBroken := range map[string]bool{"f": true, "g": false} {
		p := r.point("sroa")
		p.Parts = map[string][]string{function: {framePointer}}
		if broken := r.build(p).Broken; strings.Contains(broken, "frame pointer") != isBroken {
			t.Errorf("a frame pointer for %s gives %q", function, broken)
		}
	}
}

// Their names are more than a shell's command can hold.
func TestMakefileTakesManyFunctions(t *testing.T) {
	var source strings.Builder
	p := core.Point{Sequence: []string{inlineAsBaseline}, Parts: map[string][]string{}}
	for i := range 300 {
		name := fmt.Sprint(strings.Repeat("long", 120), i)
		fmt.Fprintf(&source, "static int s%s(int x) { return x + %d; } int %[1]s(int x) { return s%[1]s(x) * 2; }\n", name, i)
		p.Parts[name] = []string{"instcombine"}
	}
	r := open(t, need.LLVM, need.Files(t, map[string]string{"a.c": source.String()}), `sources = ["a.c"]`+"\n"+additive)
	p.Params = r.point().Params
	if got, want := r.build(p).Metrics["size"], need.Size(t, filepath.Join(r.make(&p), "a.o")); got != want {
		t.Errorf("counted %v bytes, but make built %v", got, want)
	}
}

// The outliner saves a fifth here, which no single function shows.
func TestEstimateAllowsForTheOutliner(t *testing.T) {
	source := "extern volatile int port[8];\n"
	for i := range 12 {
		source += fmt.Sprintf("int f%d(int x) { port[0] = 3; port[1] = 77; port[2] = 19; port[5] = 1; return x + %[1]d; }\n", i)
	}
	const flags = `cflags = ["--target=thumbv7em-none-eabi", "-mcpu=cortex-m4", "-fomit-frame-pointer"]`
	r := open(t, need.LLVM, need.Files(t, map[string]string{"a.c": source}), `sources = ["a.c"]`+"\n"+flags)
	p := r.point("sroa", "instcombine")
	object := filepath.Join(r.make(&p), "a.o")
	if !strings.Contains(need.Output(t, "", "nm", object), "OUTLINED") {
		t.Fatal("nothing is outlined")
	}
	if got, want := r.build(p).Metrics["size"], need.Size(t, object); math.Abs(got/want-1) > 0.02 {
		t.Errorf("counted %v bytes, but make built %v", got, want)
	}
}

func TestACallFromOutlinedCodeCountsAsTheBaselines(t *testing.T) {
	source := "_Noreturn void quit(int); void say(int, int, int);\n"
	for i := range 12 {
		source += fmt.Sprintf("void f%d(void) { say(%[1]d, 2, 3); say(7, 8, 9); quit(1); }\n", i)
	}
	const flags = `cflags = ["--target=thumbv7em-none-eabi", "-mcpu=cortex-m4"]`
	r := open(t, need.LLVM, need.Files(t, map[string]string{"a.c": source}), `sources = ["a.c"]`+"\n"+flags)
	p := r.point("baseline")
	if code := need.Output(t, r.make(&p), "readelf", "-r", "a.o"); strings.Count(code, "quit") != 1 {
		t.Fatalf("the call is not outlined:\n%s", code)
	}
	if broken := r.build(p).Broken; broken != "" {
		t.Error(broken)
	}
}

func TestHugeFunctionKeepsTheBaselinesPasses(t *testing.T) {
	var source strings.Builder
	source.WriteString("void g(void); void huge(int x) { switch (x) {")
	for i := range 41 {
		for j := range 1000 {
			fmt.Fprintf(&source, "case %d:", 2000*i+2*j)
		}
		source.WriteString("g(); break;\n")
	}
	source.WriteString("}} int small(int x) { return x + 1; }")
	r := open(t, need.LLVM, need.Files(t, map[string]string{"a.c": source.String()}), `sources = ["a.c"]`)
	for _, start := range r.space().Starts {
		if !slices.Equal(start.Sequence, []string{"baseline"}) {
			t.Errorf("a start is %v", start.Sequence)
		}
	}
	if parts := r.build(r.space().Start).Parts; len(parts) != 1 || parts[0].Name != "small" {
		t.Errorf("the parts are %v", parts)
	}
}

// The baseline merges the two calls into one jump, and inlines neither.
func TestReplaceableFunctionStaysACall(t *testing.T) {
	const source = `int hook(int x) { return x & 1; }
int api(int a, int b) { if (a > 3) return hook(b * 2); else return hook(b * 4 + a * 2); }`
	r := open(t, need.LLVM, need.Files(t, map[string]string{"a.c": source}),
		`sources = ["a.c"]`+"\n"+`cflags = ["-fPIC", "-fsemantic-interposition", "-ffunction-sections"]`)
	p := r.point(inlineAsBaseline, "simplifycfg")
	if code := codeOf(t, filepath.Join(r.make(&p), "a.o"), "api"); !strings.Contains(code, "hook") || r.space().Decisions != nil {
		t.Errorf("the decisions are %v, and the code is\n%s", r.space().Decisions, code)
	}
}

func TestFortifiedSourceHasDecisions(t *testing.T) {
	source := "#include <string.h>\n" + threeCallers + "void copy(char *to, char *from) { strcpy(to, from); }"
	r := open(t, need.LLVM, need.Files(t, map[string]string{"a.c": source}), `sources = ["a.c"]`+"\n"+`cflags = ["-D_FORTIFY_SOURCE=2"]`)
	if r.space().Decisions == nil {
		t.Error("there are none")
	}
	undone, kept := r.build(r.point("inline:mix", "baseline")), r.build(r.point("inline:mix"))
	if undone.Trace.End() == kept.Trace.End() {
		t.Error("two codes have one state")
	}
}

// clang expands both calls, and then needs no frame.
func TestTrialsKnowTheCLibrary(t *testing.T) {
	const source = `int memcmp(const void *, const void *, unsigned long);
int f(char *a, char *b, int x) { return (memcmp(a, b, 4) == 0) + (memcmp(a + 9, b, 8) == 0) + x; }`
	need.EachLLVM(t, func(t *testing.T, version string) {
		r := open(t, version, need.Files(t, map[string]string{"a.c": source}), `sources = ["a.c"]`+"\n"+additive)
		p := r.point("sroa")
		if got, want := r.build(p).Metrics["size"], need.Size(t, filepath.Join(r.make(&p), "a.o")); got != want {
			t.Errorf("counted %v bytes, but make built %v", got, want)
		}
	})
}
