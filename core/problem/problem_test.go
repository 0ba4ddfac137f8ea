package problem_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/problem"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/internal/need"
)

const cleanProblem = `[evaluator]
use = "llvm"
sources = ["é.c"]
timeout = "10s"

[objective]
minimize = "size"

[strategy.ga]
population = 8
`

type sourceSettings struct {
	Sources []string `json:"sources"`
}

func TestProblemAsPeopleSaveIt(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(cleanProblem)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"clean":       cleanProblem,
		"BOM":         "\ufeff" + cleanProblem,
		"UTF-16":      utf16,
		"CRLF":        strings.ReplaceAll(cleanProblem, "\n", "\r\n"),
		"letter case": strings.NewReplacer("[evaluator]", "[Evaluator]", "use", "USE", "sources", "Sources", "minimize", "Minimize").Replace(cleanProblem),
		"empty lines": strings.ReplaceAll(cleanProblem, "\n", " \n\n\t"),
	} {
		dir := need.Files(t, map[string]string{"p.toml": text})
		p, err := problem.Read(filepath.Join(dir, "p.toml"))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		var settings sourceSettings
		err = p.Setup.Decode(&settings)
		got := []any{err, p.Use, p.Objective, settings.Sources, p.Setup.Dir, p.Setup.Timeout, p.Setup.Memory, string(p.Options["ga"]["population"])}
		want := []any{nil, "llvm", core.Objective{Expression: "size"}, []string{"é.c"}, dir, 10 * time.Second, int64(1e9), "8"}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestProblemMistakesNameThePlace(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"sources", "sorces", `p.toml:3: evaluator.sorces: unknown key; did you mean "sources"?`},
		{"timeout", "timeot", `p.toml:4: evaluator.timeot: unknown key; did you mean "timeout"?`},
		{"use =", "uses =", `p.toml:2: evaluator.uses: unknown key; did you mean "use"?`},
		{"[objective]", "[objectives]", `p.toml:6: objectives: unknown key; did you mean "objective"?`},
		{"minimize", "minimise", `p.toml:7: objective.minimise: unknown key; did you mean "minimize"?`},
		{`["é.c"]`, `"a.c"`, `p.toml:3: evaluator.sources: must be a list in [brackets], each item text in quotes, not "a.c"`},
		{`"10s"`, `"soon"`, `p.toml:4: evaluator.timeout: must be a time such as "10s"`},
		{`"10s"`, `nan`, `p.toml:1: evaluator: holds a value that no setting takes`},
		{`timeout = "10s"`, `memory = "1kB"`, `p.toml:4: evaluator.memory: must be a size of at least`},
		{`timeout = "10s"`, `Use = "rtl"`, `p.toml:2: evaluator.use: is also given as "Use"`},
		{`minimize = "size"`, "minimize = 'a'\nmaximize = 'a'", `p.toml:8: objective.maximize: "a" is an objective twice`},
		{`use = "llvm"`, ``, `p.toml:1: evaluator: needs the key use`},
		{`"llvm"`, `llvm`, `p.toml:2: not valid TOML`},
		{`"10s"`, strings.Repeat("[", 500_000), `p.toml:4: not valid TOML`},
		{"[objective]", strings.Repeat("#", 1<<20), `p.toml: is larger than the limit`},
	} {
		p, err := problem.Parse("p.toml", []byte(strings.Replace(cleanProblem, c.old, c.new, 1)))
		if err == nil {
			err = p.Locate(p.Setup.Decode(&sourceSettings{}))
		}
		if _, ok := errors.AsType[*usage.Error](err); !ok || !strings.HasPrefix(err.Error(), c.want) || len(err.Error()) > 1000 {
			t.Errorf("got %.1000v\nwant %s", err, c.want)
		}
	}
}

func FuzzParseProblem(f *testing.F) {
	f.Add(cleanProblem)
	f.Add("evaluator = {use = 'x', a.b = [{c = 1979-05-27}]}\n[[objective]]\n\"\" = 1\n")
	f.Fuzz(func(t *testing.T, text string) {
		p, err := problem.Parse("p.toml", []byte(text))
		if err == nil {
			err = p.Locate(p.Setup.Decode(&sourceSettings{}))
		}
		if wrong, ok := errors.AsType[*usage.Error](err); err != nil && (!ok || wrong.Line > 1+strings.Count(text, "\n")) {
			t.Errorf("the error has no place in the file: %v", err)
		}
	})
}
