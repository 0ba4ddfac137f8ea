package irtext_test

import (
	"strings"
	"testing"

	"github.com/attune/attune/evaluators/llvm/internal/irtext"
)

const stamped = `@.str = private constant [4 x i8] c"a.c\00"
@keys = internal constant [4 x i8] c"123\00"
@built = constant [12 x i8] c"Jan  2 2026\00"
@count = internal global i32 7
@vectors = constant ptr @g

define void @f() {
  call void @__assert_func(ptr noundef @.str, i32 noundef 41)
  call void @pin_deassert(i32 noundef 52)
  store ptr @keys, ptr @count
  store ptr @built, ptr @count
  ret void
}

define void @g() {
  ret void
}

declare void @__assert_func(ptr, i32)

declare void @pin_deassert(i32)
`

func TestStampsChangeOnlyWithTheirCode(t *testing.T) {
	stampsOf := func(text string) irtext.Stamps {
		m, err := irtext.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		return m.Stamps()
	}
	before := stampsOf(stamped)
	for _, edit := range []struct {
		from, to         string
		changesF, ofData bool
	}{
		{"41", "43", false, false},
		{"a.c", "b.c", false, false},
		{"Jan  2", "Feb 13", false, false},
		{"52", "59", true, false},
		{"123", "124", true, false},
		{"i32 7", "i32 8", true, false},
		{"constant ptr @g", "constant ptr @f", false, true},
	} {
		after := stampsOf(strings.Replace(stamped, edit.from, edit.to, 1))
		if (after.Functions["f"] != before.Functions["f"]) != edit.changesF || (after.Data != before.Data) != edit.ofData ||
			after.Functions["g"] != before.Functions["g"] {
			t.Errorf("%+v gives %v, after %v", edit, after, before)
		}
	}
}
