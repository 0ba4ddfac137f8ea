package irtext_test

import (
	"strings"
	"testing"

	"github.com/attune/attune/evaluators/llvm/internal/irtext"
)

const (
	unordered = "define i32 @f(i32 %0) #0 {\n  %2 = add i32 %0, %0, !note !3\n  ret i32 %2\n}\n"
	directive = "  uselistorder i32 %0, { 1, 0 }\n"
)

var ordered = strings.Replace(unordered, "}\n", "\n; uselistorder directives\n"+directive+"}\n", 1)

func TestOnlyAnUnchangedFunctionGetsItsOrder(t *testing.T) {
	orders := irtext.ReadUseOrders(ordered)
	for text, want := range map[string]bool{
		unordered: true,
		strings.Replace(unordered, "!3", "!41", 1):  true,
		strings.Replace(unordered, "add", "mul", 1): false,
		strings.Replace(unordered, "@f", "@g", 1):   false,
	} {
		if got := strings.HasSuffix(orders.Restore(text), directive+"}\n"); got != want {
			t.Errorf("got the directive: %v, for\n%s", got, text)
		}
	}
}

func TestASemicolonInAssemblyIsNoComment(t *testing.T) {
	const call = `call void asm "nop; nop", "r"(i32 %0)`
	withCall := func(text, call string) string { return strings.Replace(text, "  ret", "  "+call+"\n  ret", 1) }
	changed := withCall(unordered, strings.Replace(call, "%0", "%2", 1))
	if irtext.ReadUseOrders(withCall(ordered, call)).AppliesTo(changed) {
		t.Error("another operand went unseen")
	}
}

func FuzzRestoreOnlyAddsDirectives(f *testing.F) {
	f.Add(unordered)
	orders := irtext.ReadUseOrders(ordered)
	f.Fuzz(func(t *testing.T, text string) {
		irtext.ReadUseOrders(text)
		got, want := strings.ReplaceAll(orders.Restore(text), directive, ""), strings.ReplaceAll(text, directive, "")
		if got != want && strings.HasSuffix(text, "\n}\n") {
			t.Errorf("got %q from %q", got, text)
		}
	})
}
