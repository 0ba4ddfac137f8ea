package equiv_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/attune/attune/evaluators/llvm/internal/equiv"
	"github.com/attune/attune/internal/need"
)

var (
	operations = strings.Split("add,add nsw,add nuw,sub nsw,sub nuw,mul,mul nsw,mul nuw,udiv,sdiv exact,urem,srem,shl,shl nsw,shl nuw,"+
		"lshr,lshr exact,ashr,and,or,xor", ",")
	predicates       = strings.Fields("eq ne ult ule ugt uge slt sle sgt sge")
	binaryIntrinsics = strings.Fields("smax smin umax umin sadd.sat ssub.sat uadd.sat usub.sat")
)

// randomStep returns the lines that compute %r from two operands of a type.
func randomStep(rng *rand.Rand, t, a, b string, isWide bool) string {
	pick := func(words ...string) string { return words[rng.IntN(len(words))] }
	call := func(name, rest string) string {
		return fmt.Sprintf("%%r = call %s @llvm.%s.%[1]s(%[1]s %[3]s%[4]s)", t, name, a, rest)
	}
	switch kind := rng.IntN(9); {
	case kind == 0:
		return fmt.Sprintf("%%c = icmp %s %s %s, %s\n  %%r = %s i1 %%c to %[2]s", pick(predicates...), t, a, b, pick("zext", "sext"))
	case kind == 1:
		return fmt.Sprintf("%%n = trunc %s %s to i5\n  %%r = %s i5 %%n to %[1]s", t, a, pick("zext", "sext"))
	case kind < 5 || isWide:
		return fmt.Sprintf("%%r = %s %s %s, %s", pick(operations...), t, a, b)
	case kind == 5:
		return call(pick(binaryIntrinsics...), fmt.Sprintf(", %s %s", t, b))
	case kind == 6:
		return pick(call(pick("ctlz", "cttz", "abs"), ", i1 false"), call(pick("ctpop", "bitreverse"), ""),
			call(pick("fshl", "fshr"), fmt.Sprintf(", %s %s, %[1]s %[3]s", t, b, a)))
	case kind == 7:
		return fmt.Sprintf("%%p = call {%s, i1} @llvm.%s.with.overflow.%[1]s(%[1]s %[3]s, %[1]s %[4]s)\n  %%c = extractvalue {%[1]s, i1} %%p, 1\n"+
			"  %%r = zext i1 %%c to %[1]s", t, pick("sadd", "uadd", "ssub", "usub", "smul", "umul"), a, b)
	}
	return fmt.Sprintf("%%x = %s %s %s to %s\n  %%y = %s %[4]s %%x, 3.0\n  %%r = fptosi %[4]s %%y to %[2]s",
		pick("sitofp", "uitofp"), t, a, pick("float", "double"), pick("fadd", "fsub", "fmul", "fdiv"))
}

// LLVM's own folding of constants is the oracle: it gives each function's result, which the interpreter must compute too.
func TestArithmeticIsLLVMs(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	const functions = 1500
	var text strings.Builder
	for i := range functions {
		width := []int{7, 8, 16, 32, 33, 64, 65, 128}[rng.IntN(8)]
		number := func() string {
			edge := int64(1) << (min(width, 64) - 1)
			return fmt.Sprint([]int64{0, 1, -1, 2, 5, -3, edge - 1, -edge, rng.Int64() % edge, -rng.Int64() % edge}[rng.IntN(10)])
		}
		t := fmt.Sprint("i", width)
		fmt.Fprintf(&text, "define %s @f%d() {\n  %s\n  ret %[1]s %%r\n}\n", t, i, randomStep(rng, t, number(), number(), width > 64))
	}
	c := newToolchain(t, need.LLVM)
	source := c.opt(text.String(), "verify")
	folded := parse(t, c.opt(source, "instsimplify"))
	check := equiv.Functions(parse(t, source), folded)
	compared := 0
	for _, f := range folded.Functions() {
		r := check.Function(f.Name)
		if r.Difference == nil && r.NotRun == "" {
			compared++
		}
		if r.Difference != nil {
			t.Errorf("%s in\n%s", r.Difference.What, parse(t, source).Definition(f.Name).Text())
		}
	}
	if compared < functions*9/10 {
		t.Errorf("only %d were compared", compared)
	}
}
