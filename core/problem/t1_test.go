package problem_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/attune/attune/core/problem"
	"github.com/attune/attune/core/space"
	"github.com/attune/attune/internal/need"
)

// readT1 returns the space of a file with the parameters a and b.
func readT1(t testing.TB, a, b, condition string) (*space.Space, error) {
	t1, _ := json.Marshal(map[string]any{"ConfigurationSpace": map[string]any{
		"TuningParameters": []map[string]string{{"Name": "a", "Values": a}, {"Name": "b", "Values": b}},
		"Conditions":       []map[string]string{{"Expression": condition}},
	}})
	dir := need.Files(t, map[string]string{"t1.json": "\uFEFF" + string(t1), "p.toml": "evaluator.use = 'command'\nobjective.minimize = 'value'\nspace.from = 't1.json'"})
	p, err := problem.Read(filepath.Join(dir, "p.toml"))
	if err != nil {
		return nil, err
	}
	return space.New(p.Setup.Space)
}

func TestT1MeansWhatPythonMeans(t *testing.T) {
	python := need.Python(t, "json")
	for _, c := range [][3]string{
		{"[1, 2, 4] + list(range(32, 128+1, 32))", "[2**i for i in range(0, 6)]", "32 <= a * b <= 1024"},
		{"[1] + [2 * i for i in range(1, 11)]", "range(9, 0, -2)", "a // b * 2 > 3 or not (a == 4 and b == 3)and a % b == 0"},
		{"[n // 2 for n in range(4, 40) if n % 6 == 0]", "[0.25, 0.5, 1.0]", "a * 3 // 2 - (a + 1) // (2 + 1) > 8 * b"},
		{"range(1, 9)", "[i for i in range(-9, 9) if i % 4 == 1]", "(a - 4) % 3 == 1 or b % 2 * 3 // 2 == a"},
		{"range(-8, 9)", "[2, 3, 5]", "a % b == 1 and b in (3, 5)"},
		{"['ij', 'j+i']", "[True, False]", "a == 'ij' or b == True"},
	} {
		script := fmt.Sprintf("print(sum(1 for a in set(%s) for b in set(%s) if %s))", c[0], c[1], c[2])
		want := strings.TrimSpace(need.Output(t, "", python, "-c", script))
		s, err := readT1(t, c[0], c[1], c[2])
		if err != nil {
			t.Fatal(err)
		}
		if size, _ := s.Size(); fmt.Sprint(size) != want {
			t.Errorf("%q: got %v points, want %s", c, size, want)
		}
	}
}

func TestMistakesInT1(t *testing.T) {
	for values, want := range map[string]string{
		"__import__('os').getcwd()": "p.toml:3: space.from: t1.json: the values of a, __import__('os').getcwd(), cannot be read",
		"list(range(1000000000))":   "more than the limit of 100000",
		"[[1, 2]]":                  "neither a number nor a name",
		"[i ^ 1 for i in range(4)]": "exclusive or",
		"7":                         "they are no list",
	} {
		if _, err := readT1(t, values, "[1]", "a > 0"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v\nwant %s", err, want)
		}
	}
}

func FuzzT1(f *testing.F) {
	f.Add("[1] + [2 * i for i in range(1, 11) if i > 2]", "a // b > 1 or b == True")
	f.Fuzz(func(t *testing.T, values, condition string) {
		if s, err := readT1(t, values, "[1, 2]", condition); err == nil && s.Check(s.Start) != nil {
			t.Error("the start is outside the space")
		}
	})
}
