package untouched

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/attune/attune/internal/need"
)

func TestOnlyPlainCompilesForLTOLeaveTheirPassesOut(t *testing.T) {
	for flags, want := range map[string]bool{
		"-Oz -flto": true,
		"-O2 -flto=thin -g -Xclang -include-pch -Xclang a.pch": true,
		"-Oz":                                 false,
		"-Oz -flto -fno-lto":                  false,
		"-Oz -flto -fsanitize=address":        false,
		"-Oz -flto -fprofile-use=/a.profdata": false,
		"-Oz -flto -ffat-lto-objects":         false,
		"-Oz -flto -mllvm -enable-newgvn":     false,
		"-Oz -flto -Xclang -load -Xclang a":   false,
	} {
		if Allows(strings.Fields(flags)) != want {
			t.Errorf("%s: want %v", flags, want)
		}
	}
}

func TestStockToolsReadAnObjectAndFinishingOptimisesIt(t *testing.T) {
	need.EachLLVM(t, func(t *testing.T, version string) {
		clang := "clang-" + version
		dir := need.Files(t, map[string]string{"a.c": "int twice(int x) { int y = x; return y + y; }"})
		flags := []string{"-Oz", "-flto"}
		compile := append([]string{clang, "-c", "a.c", "-o", "-"}, flags...)
		own := need.Output(t, dir, compile...)
		wrapped := Wrap([]byte(need.Output(t, dir, append(compile, CompileFlags...)...)), flags)
		finished, err := Finish(t.Context(), wrapped, []string{clang}, dir, dir)
		if err != nil {
			t.Fatal(err)
		}
		assembly := func(object []byte) string {
			if err := os.WriteFile(filepath.Join(dir, "a.bc"), object, 0o666); err != nil {
				t.Fatal(err)
			}
			return need.Output(t, dir, "llc-"+version, "a.bc", "-o", "-")
		}
		if assembly(finished) != assembly([]byte(own)) || assembly(wrapped) == assembly([]byte(own)) {
			t.Error("the finished object is not the compiler's, or the untouched one is")
		}
		for _, flag := range []string{"-fpass-plugin=a.so", "-fplugin=a.so"} {
			_, err := Finish(t.Context(), Wrap(finished, append(flags, flag)), []string{"true"}, dir, dir)
			if err == nil {
				t.Errorf("an object can ask for %s", flag)
			}
		}
	})
}

func FuzzUnwrap(f *testing.F) {
	f.Add(Wrap([]byte("BC\xc0\xde"), []string{"-Oz", "-flto"}))
	f.Add([]byte("\xde\xc0\x17\x0b"))
	f.Fuzz(func(t *testing.T, content []byte) {
		unwrap(content)
		wrapped := Wrap(content, []string{"-flto", "-Iinclude", "-Oz"})
		ir, flags, ok := unwrap(wrapped)
		if !ok || !bytes.Equal(ir, content) || strings.Join(flags, " ") != "-flto -Oz" || len(wrapped)%4 != 0 {
			t.Errorf("got %q with %q", ir, flags)
		}
	})
}
