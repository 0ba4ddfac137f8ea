package ir_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/attune/attune/evaluators/llvm/internal/ir"
	"github.com/attune/attune/internal/need"
)

// clang is the oracle: each variable is followed by its size.
func TestSizesAreClangs(t *testing.T) {
	var source strings.Builder
	types := []string{
		"struct { char c; long long l; short s; }", "struct { char c; double d[3]; }", "struct __attribute__((packed)) { char c; void *p; }",
		"struct { char c; long double d; }", "struct { char c; struct { short s; int i; } inner[2]; }",
		"struct { char c; int v __attribute__((vector_size(16))); }",
	}
	for i, typ := range types {
		fmt.Fprintf(&source, "%s v%d; int size%[2]d = sizeof v%[2]d;\n", typ, i)
	}
	dir := need.Files(t, map[string]string{"a.c": source.String()})
	need.EachLLVM(t, func(t *testing.T, version string) {
		for _, target := range []string{"x86_64-linux-gnu", "i386-linux-gnu", "thumbv7m-none-eabi", "riscv32", "powerpc64-linux-gnu"} {
			module, err := ir.Parse(need.Output(t, dir, need.Program(t, "clang-"+version), "--target="+target, "-S", "-emit-llvm", "a.c", "-o", "-"))
			if err != nil {
				t.Fatal(err)
			}
			for i, typ := range types {
				got, want := module.Lookup(fmt.Sprint("v", i)).Type.Size, module.Lookup(fmt.Sprint("size", i)).Value.Words[0]
				if got != want {
					t.Errorf("%s for %s has %d bytes, and not %d", typ, target, got, want)
				}
			}
		}
	})
}

const sample = `target datalayout = "e-p:32:32-i64:64"
%pair = type { i32, [2 x ptr] }
@text = private unnamed_addr constant [3 x i8] c"a\22\00"
@pair = global %pair { i32 -1, [2 x ptr] [ptr getelementptr inbounds (i8, ptr @text, i32 1), ptr null] }
declare range(i32 0, 9) i32 @g(ptr byval(%pair), ...) #0
define internal fastcc i32 @f(ptr noalias %0, i128 %x) personality ptr @g {
  %2 = alloca i32, align 4
  %3 = getelementptr inbounds %pair, ptr %0, i32 0, i32 1, i128 %x
  %4 = load atomic i32, ptr %3 acquire, align 4, !tbaa !0, !range !3
  store i32 %4, ptr %2
  switch i32 %4, label %5 [
    i32 1, label %5
  ]

5:                                                ; preds = %1
  %6 = phi <2 x float> [ <float 1.0, float 0x7FF0000000000000>, %1 ]
  %7 = tail call i32 (ptr, ...) @g(ptr byval(%pair) %0, double 2.5e+00) #0 [ "x"(i32 1) ]
  call void asm sideeffect "nop; nop", "~{memory}"()
  ret i32 %7
}
attributes #0 = { nounwind memory(read, argmem: readwrite) "a"="b" }
!0 = !{!1, !1, i64 0}
!1 = !{!"int", !2, i64 0}
!2 = !{!"root"}
!3 = !{i32 0, i32 2}
`

func TestACallHasItsCalleesAttributes(t *testing.T) {
	module, err := ir.Parse(sample)
	if err != nil {
		t.Fatal(err)
	}
	body, err := module.Definition("f").Body()
	if err != nil {
		t.Fatal(err)
	}
	call := body.Blocks[1].Code[0].Call
	if call.Forbidden != ir.WriteHidden|ir.WriteOther || call.Fixed != 1 || call.Result.Ranges[0].High != 9 || call.Parameters[0].Pointee.Size != 12 {
		t.Errorf("got %+v", call.Signature)
	}
	if text := module.Lookup("text").Value.Text; text != "a\"\x00" {
		t.Errorf("got %q", text)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		module, err := ir.Parse(text)
		if err != nil {
			return
		}
		for _, function := range module.Functions() {
			if body, err := function.Body(); err == nil && len(body.Blocks) == 0 {
				t.Error("a function has no blocks")
			}
		}
	})
}
