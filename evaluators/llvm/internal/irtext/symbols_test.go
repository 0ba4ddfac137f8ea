package irtext_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/attune/attune/evaluators/internal/cproject/symtab"
	"github.com/attune/attune/evaluators/llvm/internal/irtext"
)

const caller = `@.str = private constant [5 x i8] c"@x(\00"
@count = global i32 0
define i32 @f(ptr %0, i1 %1) section ".ram" {
  call void asm sideeffect "bl @no(", ""()
  %3 = tail call i32 @added(ptr @f, ptr @.str)
  %4 = add i32 %3, 1
  br i1 %1, label %5, label %7

5:                                                ; preds = %2
  %6 = tail call i32 %0(ptr @count)
  call void @llvm.lifetime.end.p0(i64 4, ptr %0)
  br label %9

7:                                                ; preds = %2
  %8 = tail call i32 @"dropped\22"()
  br label %9

9:                                                ; preds = %7, %5
  %10 = phi i32 [ %6, %5 ], [ %4, %7 ]
  ret i32 %10
}
`

func TestCallsAndAddresses(t *testing.T) {
	m, err := irtext.Parse(caller)
	if err != nil {
		t.Fatal(err)
	}
	want := symtab.Symbol{
		Name: "f", IsFunction: true, Defined: true, Exported: true, Section: ".ram", Parameters: 2,
		Calls:     []symtab.Call{{Callee: "added"}, {Callee: symtab.Indirect(1), Tail: true}, {Callee: `dropped"`}},
		Addresses: []string{"count", "f"},
	}
	if diff := cmp.Diff(want, m.OwnFunction()); diff != "" {
		t.Error(diff)
	}
}

func FuzzSymbols(f *testing.F) {
	f.Add(caller)
	f.Fuzz(func(t *testing.T, text string) {
		m, err := irtext.Parse(text)
		if err != nil {
			return
		}
		for _, symbol := range m.Symbols() {
			if symbol.Calls != nil && !symbol.IsFunction {
				t.Errorf("%+v makes calls", symbol)
			}
		}
	})
}

func TestArgumentsAreCounted(t *testing.T) {
	for call, want := range map[string]int{
		`call void %0()`: 0,
		`%r = call range(i32 0, 2) i32 %0(ptr dereferenceable(4) %0, { i32, i32 } { i32 1, i32 2 }) #1`: 2,
		`%r = call i32 (ptr, ...) %0(ptr byval(%"pair<a, b") %0, <2 x i8> <i8 1, i8 2>, i1 true)`:       3,
		`call void inttoptr (i32 8 to ptr)(ptr getelementptr (i8, ptr null, i32 1))`:                    1,
	} {
		m, err := irtext.Parse("define void @f(ptr %0, ...) {\n  " + call + "\n  ret void\n}\n")
		if err != nil {
			t.Fatal(err)
		}
		if f := m.OwnFunction(); f.Parameters != -1 || f.Calls[0].Callee != symtab.Indirect(want) {
			t.Errorf("%s is read as %+v", call, f)
		}
	}
}
