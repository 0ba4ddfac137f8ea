package compdb_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/attune/attune/evaluators/internal/cproject/compdb"
	"github.com/attune/attune/internal/need"
)

func TestEntries(t *testing.T) {
	dir := need.Files(t, map[string]string{"my src/a.c": "", "my src/b.S": "", "b/flags": "-O2 -o x.o @more", "b/more": "'../my src/a.c'"})
	for fields, want := range map[string]string{
		`"command": "ccache /bin/gcc -DS=\"\\\"a b\\\"\" -I inc -o o/a.o -c '../my src/a.c'"`: `../my src/a.c /b/o/a.o ["/bin/gcc"] ["-DS=\"a b\"" "-I" "inc" "-c"] <nil>`,
		`"arguments": ["attune", "cc", "--winners", "w", "-c", "../my src/a.c"]`:              `../my src/a.c /b/a.o [] ["-c"] <nil>`,
		`"arguments": ["/x/aarch64-linux-gnu-g++-12", "-oa.obj", "../my src/a.c"]`:            `/b/a.obj ["/x/aarch64-linux-gnu-g++-12"] []`,
		`"command": "env -u Y X=1 ccache nice -n 5 cc -c '../my src/a.c'"`:                    `["env" "-u" "Y" "X=1" "nice" "-n" "5" "cc"] ["-c"]`,
		`"command": "X=1 cc -c '../my src/a.c'"`:                                              `["env" "X=1" "cc"] ["-c"]`,
		`"command": "cc -specs nano.specs --param a=1 -T x.ld '../my src/a.c'"`:               `["-specs" "nano.specs" "--param" "a=1" "-T" "x.ld"]`,
		`"command": "cc -DA=\\\"\\$$x\\\" -DB=\\$\\$ '../my src/a.c'"`:                        `["-DA=\"$x\"" "-DB=$$"]`,
		`"command": "cc @flags"`:                     `../my src/a.c /b/x.o ["cc"] ["-O2"] <nil>`,
		`"command": "cc @gone"`:                      "cannot read a response file",
		`"command": "cc -save-temps=obj x"`:          "would not be true of a winner",
		`"command": "cc 'open"`:                      "its command cannot be read",
		`"command": "cc x", "file": "../my src/b.S"`: "neither C nor C++",
		`"command": "cc x", "file": "gone.c"`:        "the file is missing",
	} {
		entries, err := compdb.Parse(filepath.Join(dir, "db.json"), []byte("\ufeff[\r\n"+`{"directory": "b", "file": "../my src/a.c", `+fields+"}]"))
		if err != nil {
			t.Fatal(err)
		}
		e := entries[0]
		if got := fmt.Sprintf("%s %s %q %q %v", e.Argument, strings.TrimPrefix(e.Object, dir), e.Command.Compiler, e.Command.Flags, e.Fault); !strings.Contains(got, want) {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestFaultsNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{"[\n{},\n]": "db.json:3:", "\n{}": "db.json:2: this object", "[{}]": "entry 1 names no file", "": "db.json:1:"} {
		if _, err := compdb.Parse("db.json", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(`[{"directory": "/", "file": "a.c", "command": "attune cc --winners w ccache cc -o a.o -c a.c"}]`))
	f.Fuzz(func(t *testing.T, text []byte) {
		entries, _ := compdb.Parse("/db.json", text)
		for _, e := range entries {
			if !filepath.IsAbs(e.Path) || e.Fault == nil && !filepath.IsAbs(e.Object) {
				t.Errorf("a path is not absolute: %+v", e)
			}
		}
	})
}
