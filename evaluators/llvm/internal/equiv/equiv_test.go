package equiv_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/attune/attune/evaluators/llvm/internal/equiv"
	"github.com/attune/attune/internal/need"
)

func TestRightCodeAgrees(t *testing.T) {
	need.EachLLVM(t, func(t *testing.T, version string) {
		for machine, flags := range machines {
			for _, name := range []string{"rewritten.c", "exceptions.cpp"} {
				c := newToolchain(t, version, flags...)
				source := c.front(name, read(t, name))
				for _, passes := range []string{"default<O3>", "default<Oz>"} {
					agrees(t, machine+" "+passes, equiv.Entries(parse(t, source), parse(t, c.opt(source, passes+",inferattrs"))).All())
				}
				agreesByFunction(t, c, machine, source)
			}
		}
	})
}

func agreesByFunction(t *testing.T, c toolchain, machine, source string) {
	winner := c.opt(source, functionPasses)
	after := parse(t, winner)
	check := equiv.Functions(parse(t, source), after)
	defer check.UseObject(c.object(winner), c.isHardFloat())()
	for _, f := range after.Functions() {
		agrees(t, machine+" "+f.Name, check.Function(f.Name))
		if exercised := check.Exercised(f.Name); !slices.Contains(exercised, true) {
			t.Errorf("%s: no block of %s has run", machine, f.Name)
		}
	}
}

const faulty = `
extern volatile int port[4];
extern int counter;
int strcmp(const char *, const char *);
void send(int *, int), *find(short);
struct packet { struct packet *next; unsigned short kind; char name[8]; };
int f(struct packet *p, unsigned n, _Atomic int *lock) {
    int local[2] = {1, 2};
    port[0] = 5;
    port[1] = 6;
    *lock = 8;
    if (p->next && p->next->kind == 0x7a31 && !strcmp(p->name, "secret"))
        counter = 9;
    if (n < 1000003)
        send(local, 77);
    p->kind = 4;
    return find(n) ? local[1] : -1;
}`

func TestEachKindOfFaultIsFound(t *testing.T) {
	c := newToolchain(t, need.LLVM, machines["x86-64"]...)
	source := c.front("f.c", faulty)
	winner := c.opt(source, functionPasses)
	dropped := func(prefix string) [2]string { return [2]string{"  " + prefix, "; " + prefix} }
	for want, change := range map[string][2]string{
		"calls send(":        {"ult i32 %1, 1000003", "ule i32 %1, 1000003"},
		"in counter":         {"store i32 9", "store i32 10"},
		"in the memory at":   dropped("store i16 4"),
		"argument 1 points":  {"store i64 8589934593", "store i64 8589934594"},
		"(a pointer, 78)":    {"noundef 77", "noundef 78"},
		"volatile write":     {"store volatile i32 5", "store i32 5"},
		"monotonic write":    {"seq_cst", "monotonic"},
		"attributes promise": {"call ptr @find", "call noundef nonnull ptr @find"},
		"in another way":     {"declare ptr @find(i16 noundef signext", "declare ptr @find(i16 noundef zeroext"},
		"marked noreturn":    {"declare void @send(ptr noundef, i32 noundef) ", "declare void @send(ptr noundef, i32 noundef) noreturn "},
	} {
		mutant := parse(t, replaced(t, winner, change[0], change[1]))
		for _, r := range []equiv.Result{equiv.Functions(parse(t, source), mutant).Function("f"), equiv.Entries(parse(t, source), mutant).All()} {
			if r.Difference == nil || !strings.Contains(r.Difference.What, want) || r.Difference.Input == nil {
				t.Errorf("%s: got %+v", change[1], r.Difference)
			}
		}
	}
}

func TestAStaticVariableShowsInLaterCalls(t *testing.T) {
	c := newToolchain(t, need.LLVM, machines["x86-64"]...)
	const source = "static int total; void add(int x) { total += x %s 3; } int get(void) { return total; }"
	wrong := c.opt(c.front("a.c", fmt.Sprintf(source, "|")), "default<O2>")
	if equiv.Entries(parse(t, c.front("a.c", fmt.Sprintf(source, "&"))), parse(t, wrong)).All().Difference == nil {
		t.Error("no difference was found")
	}
}

func TestAWrongObjectIsFound(t *testing.T) {
	for machine, flags := range machines {
		c := newToolchain(t, need.LLVM, flags...)
		source := c.front("f.c", strings.ReplaceAll(faulty, "_Atomic", ""))
		winner := c.opt(source, functionPasses)
		for _, change := range [][2]string{{"", ""}, {"store i32 9", "store i32 10"}, {"noundef 77", "noundef 78"}, {"1000003", "1000004"}} {
			check := equiv.Functions(parse(t, source), parse(t, winner))
			release := check.UseObject(c.object(replaced(t, winner, change[0], change[1])), c.isHardFloat())
			r := check.Function("f")
			release()
			if isWrong := change[0] != ""; !r.RanMachineCode || isWrong != (r.Difference != nil && r.Difference.InMachineCode) {
				t.Errorf("%s, %s: got %+v %+v", machine, change[1], r, r.Difference)
			}
		}
	}
}

func TestWhatCannotBeRunIsNamed(t *testing.T) {
	c := newToolchain(t, need.LLVM, machines["x86-64"]...)
	for want, source := range map[string]string{
		"it does not end":        "void f(unsigned x) { for (;;) x += x > 5 ? 1 : 2; }",
		"long double":            "int f(long double *x, int n) { while (n-- > 0) *x *= 3; return n; }",
		"the instruction callbr": `int f(void) { asm goto("" :::: out); return 0; out: return 1; }`,
	} {
		module := c.front("f.c", source)
		if r := equiv.Functions(parse(t, module), parse(t, module)).Function("f"); !strings.Contains(r.NotRun, want) {
			t.Errorf("%s: got %+v", source, r)
		}
	}
}

func TestAWinnerThatHangsDiffers(t *testing.T) {
	c := newToolchain(t, need.LLVM, machines["x86-64"]...)
	const source = "int f(int x) { while (x == 12345 && %d); return x; }"
	r := equiv.Functions(parse(t, c.front("f.c", fmt.Sprintf(source, 0))), parse(t, c.front("f.c", fmt.Sprintf(source, 1)))).Function("f")
	if r.Difference == nil || !strings.Contains(r.Difference.What, "runs on and on") {
		t.Errorf("got %+v", r.Difference)
	}
}

func TestPoisonStaysSoInMemory(t *testing.T) {
	c := newToolchain(t, need.LLVM, machines["x86-64"]...)
	source := c.front("f.c", "void f(unsigned *p, unsigned n) { p[0] = 1u << n; p[1] = p[0] & 0xff00; if (n == 52) p[2] = 1; }")
	agrees(t, "a shift too far", equiv.Functions(parse(t, source), parse(t, c.opt(source, functionPasses))).Function("f"))
}

func TestBytesMayBeReadByTwoTypes(t *testing.T) {
	c := newToolchain(t, need.LLVM, machines["x86-64"]...)
	const source = "long f(void *p) { return *(int *)p + *(short *)p + %d; }"
	r := equiv.Functions(parse(t, c.front("f.c", fmt.Sprintf(source, 1))), parse(t, c.front("f.c", fmt.Sprintf(source, 2)))).Function("f")
	if r.Difference == nil {
		t.Errorf("got %+v", r)
	}
}

func TestEachFunctionFindsItsOwnWayThroughACallee(t *testing.T) {
	c := newToolchain(t, need.LLVM, machines["x86-64"]...)
	const source = `struct s { struct s *self; unsigned mode; };
	__attribute__((noinline)) static int is_bad(struct s *p) { return !p || p->self != p || (p->mode >> 9 & 0x3ff) != 0x2a7; }
	int first(struct s *p) { if (is_bad(p)) return 0; return p->mode / 3; }
	int second(struct s *p) { if (is_bad(p)) return 0; return p->mode / %d; }`
	built := func(divisor int) string {
		return c.opt(c.front("f.c", fmt.Sprintf(source, divisor)), "function(sroa),function-attrs")
	}
	check := equiv.Functions(parse(t, built(5)), parse(t, built(7)))
	agrees(t, "first", check.Function("first"))
	if check.Function("second").Difference == nil {
		t.Error("no difference was found")
	}
}

func TestFencesAndStopsAreKept(t *testing.T) {
	c := newToolchain(t, need.LLVM, machines["x86-64"]...)
	const source = "volatile int ready; void f(int x) { %s; ready = x; }"
	for _, pair := range [][2]string{
		{"__atomic_thread_fence(__ATOMIC_SEQ_CST)", "__atomic_signal_fence(__ATOMIC_SEQ_CST)"},
		{"__atomic_thread_fence(__ATOMIC_RELEASE)", "__atomic_thread_fence(__ATOMIC_ACQUIRE)"},
		{"if (x > 100) for (;;)", ""},
	} {
		right := c.front("f.c", fmt.Sprintf(source, pair[0]))
		agrees(t, pair[0], equiv.Functions(parse(t, right), parse(t, c.opt(right, functionPasses))).Function("f"))
		if equiv.Functions(parse(t, right), parse(t, c.front("f.c", fmt.Sprintf(source, pair[1])))).Function("f").Difference == nil {
			t.Errorf("%q passes for %q", pair[1], pair[0])
		}
	}
}

func TestACalleeLeavesWhatItMayOnlyRead(t *testing.T) {
	const module = `declare void @keep(ptr readonly)
define i32 @f(i32 %%0) {
  %%2 = alloca i32
  store i32 %%0, ptr %%2
  call void @keep(ptr %%2)
  %%3 = load i32, ptr %%2
  ret i32 %s
}
`
	agrees(t, "a forwarded store", equiv.Functions(parse(t, fmt.Sprintf(module, "%3")), parse(t, fmt.Sprintf(module, "%0"))).Function("f"))
}
