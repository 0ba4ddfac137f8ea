package irtext

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/attune/attune/internal/need"
)

func awkward(t testing.TB, version string) string {
	return need.Output(t, "", "clang-"+version, "-Oz", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "../../testdata/awkward.c", "-o", "-")
}

// viaOpt has LLVM read, verify and print text.
func viaOpt(t *testing.T, version, text, passes string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "in.ll")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return need.Output(t, filepath.Dir(path), "opt-"+version, "-S", "-passes="+passes, "in.ll")
}

func parse(t *testing.T, text string) *Module {
	t.Helper()
	m, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func split(t *testing.T, text string) ([]string, *Rest) {
	t.Helper()
	pieces, rest, err := parse(t, text).Split()
	if err != nil {
		t.Fatal(err)
	}
	return pieces, rest
}

func TestJoinUndoesSplit(t *testing.T) {
	need.EachLLVM(t, func(t *testing.T, version string) {
		text := awkward(t, version)
		pieces, rest := split(t, text)
		var read []*Module
		for _, piece := range pieces {
			read = append(read, parse(t, viaOpt(t, version, piece, "globaldce")))
		}
		if got, want := viaOpt(t, version, rest.Join(read), "verify"), viaOpt(t, version, text, "verify"); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	})
}

// Two functions each get a new constant named "str", and the file has its own.
func TestJoinKeepsNewConstantsApart(t *testing.T) {
	pieces, rest := split(t, awkward(t, need.LLVM))
	var read []*Module
	for _, piece := range pieces {
		read = append(read, parse(t, viaOpt(t, need.LLVM, piece, "function(instcombine<no-verify-fixpoint>),globaldce")))
	}
	joined := viaOpt(t, need.LLVM, rest.Join(read), "globaldce")
	for _, text := range []string{`c"own\00`, `c"hello\00"`, `c"no such season\00"`} {
		if strings.Count(joined, text) != 1 {
			t.Errorf("%s is not there once:\n%s", text, joined)
		}
	}
}

func TestPieceIgnoresTheRestOfItsFile(t *testing.T) {
	const f = "int table[4]; int f(int i) { while (table[i]) i++; return i; }\n"
	piece := func(source string) string {
		dir := need.Files(t, map[string]string{"a.c": source})
		pieces, _ := split(t, need.Output(t, dir, "clang-"+need.LLVM, "-Oz", "-S", "-emit-llvm", "a.c", "-o", "-"))
		return pieces[len(pieces)-1]
	}
	if alone, beside := piece(f), piece("void h(void); float x; void g(void) { while (x) h(); }\n"+f); alone != beside {
		t.Errorf("got\n%s\nand\n%s", alone, beside)
	}
}

func TestFunctions(t *testing.T) {
	functions := parse(t, awkward(t, need.LLVM)).Functions()
	for i := range functions {
		functions[i].Lines = 0
	}
	for _, want := range []Function{
		{Name: "twice", Inlinable: true, Copyable: true}, {Name: "odd$name"}, {Name: "fallback"},
		{Name: "untouched", Frozen: true, Decided: true}, {Name: "only_inline", Borrowed: true, Decided: true}, {Name: "main"},
	} {
		if !slices.Contains(functions, want) {
			t.Errorf("%+v is not among %+v", want, functions)
		}
	}
	if got := symbolName(`@"\01a\22b\\c"`); got != "\x01a\"b\\c" {
		t.Errorf("got %q", got)
	}
}

// Text that LLVM did not print may be refused or mangled, but never panics.
func FuzzSplitAndJoin(f *testing.F) {
	f.Add(awkward(f, need.LLVM))
	f.Add("$f = comdat any\n@\"a b\" = weak constant i8 1, comdat($f), align 1\ndefine void @f() #0 comdat {\n  call void @\"a b\"(), !x !0\n}\n!0 = !{}\n")
	f.Fuzz(func(t *testing.T, text string) {
		m, err := Parse(text)
		if err != nil {
			return
		}
		pieces, rest, err := m.Split()
		if err != nil {
			return
		}
		if len(pieces) != len(rest.Functions) {
			t.Fatalf("%d pieces for %d functions", len(pieces), len(rest.Functions))
		}
		var read []*Module
		for _, piece := range pieces {
			if m, err := Parse(piece); err == nil {
				read = append(read, m)
			}
		}
		rest.Join(read)
		live, _ := rest.Live(func(int) ([]string, error) { return nil, nil })
		rest.Data(live)
	})
}
