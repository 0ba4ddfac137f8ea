package table_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"log"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/problem"
	"github.com/attune/attune/evaluators/table"
	"github.com/attune/attune/internal/need"
	"github.com/attune/attune/strategies/exhaustive"
)

// replay returns every trial of a problem, in order of text.
func replay(path string) (trials []string, err error) {
	ctx := context.Background()
	problem, err := problem.Read(path)
	if err != nil {
		return nil, err
	}
	e, err := table.Open(ctx, problem.Setup, nil)
	if err != nil {
		return nil, problem.Locate(err)
	}
	description, err := e.Describe(ctx)
	if err != nil {
		return nil, problem.Locate(err)
	}
	_, err = core.Tune(ctx, core.Config{Workers: []core.Evaluator{e}, Description: description, Objective: problem.Objective, Strategy: exhaustive.Strategy{}, Observe: func(event core.Event) {
		if event.Trial != nil {
			trials = append(trials, fmt.Sprint(event.Trial.Point.Params, event.Trial.Cost))
		}
	}})
	slices.Sort(trials)
	return trials, problem.Locate(err)
}

func Example() {
	trials, err := replay("testdata/times.toml")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Join(trials, "\n"))
	// Output:
	// map[order:ijk tile:16] 2.5
	// map[order:kij tile:16] +Inf
	// map[order:kij tile:64] 1.25
}

const clean = "tile,order,ms\n16,ijk,1234.5\n1024,ijk,2\n16,kij,\n"

func replayText(t testing.TB, name, text, more string) (string, error) {
	dir := need.Files(t, map[string]string{name: text, "p.toml": fmt.Sprintf("objective.minimize = 'ms'\n[evaluator]\nuse = 'table'\nfile = %q\nmetrics = ['ms']\n%s", name, more)})
	trials, err := replay(filepath.Join(dir, "p.toml"))
	return strings.Join(trials, "; "), err
}

func TestTablesAsSpreadsheetsSaveThem(t *testing.T) {
	const want = "map[order:ijk tile:1024] 2; map[order:ijk tile:16] 1234.5; map[order:kij tile:16] +Inf"
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	if _, err := zip.Write([]byte(clean)); err != nil || zip.Close() != nil {
		t.Fatal(err)
	}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	for name, text := range map[string]string{
		"clean.csv":     clean,
		"packed.csv.gz": packed.String(),
		"utf16.txt":     wide,
		"windows.csv":   "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"mac.csv":       strings.ReplaceAll(clean, "\n", "\r"),
		"german.csv":    "sep=;\ntile;order;ms\n16;ijk;1.234,5\n1.024;ijk;2\n16;kij;\n",
		"grouped.csv":   "tile,order,ms\n16,ijk,\"1,234.50\"\n\"1,024\",ijk,2.00\n16,kij,\n",
		"titled.csv":    "Times of \"v2\", in ms\n\n,,\n,tile, order ,MS,\n,16.0, ijk ,1.2345E+03,\n,,,\n,1024,\"ijk\",2\n,16,kij",
	} {
		if got, err := replayText(t, name, text, ""); got != want || err != nil {
			t.Errorf("%s: got %s and %v", name, got, err)
		}
	}
}

func TestTheProblemNarrowsTheTable(t *testing.T) {
	for more, want := range map[string]string{
		"[[param]]\nname = 'tile'\nmin = 100\nmax = 2000":          "map[order:ijk tile:1024] 2",
		"[space]\nconstraints = [\"tile < 99 && order == 'ijk'\"]": "map[order:ijk tile:16] 1234.5",
	} {
		if got, err := replayText(t, "t.csv", clean, more); got != want || err != nil {
			t.Errorf("%s: got %s and %v", more, got, err)
		}
	}
}

func TestMistakesNameThePlaceAndTheMend(t *testing.T) {
	for _, c := range [][3]string{
		{"tile,order,time\n1,a,2\n", "", `p.toml:5: evaluator.metrics: the table has no column "ms"; did you mean`},
		{clean + "\n16.0,ijk,7\n", "", "p.toml:4: evaluator.file: t.csv: line 6: repeats the parameters of line 2; keep one row"},
		{clean + "8,ijk,NaN\n", "", `line 5: ms is "NaN", which is not a finite number; leave the cell empty`},
		{clean + ",ijk,1\n", "", "line 5: the parameter tile is empty"},
		{clean + "8,ijk,1,5\n", "", `line 5: "5" is in column 4, which has no name`},
		{clean + "8,\"ijk,1\n", "", "line 5"},
		{"tile,tile,ms\n1,1,1\n", "", `two columns named "tile"`},
		{"tile;ms\n1;1,234\n", "", `line 2: 1,234 may be 1234 or 1.234; set decimal`},
		{"tile,ms\n", "", "has no rows"},
		{"", "", "has no header"},
		{clean, "[[param]]\nname = 'tiles'", `p.toml:6: param.tiles: is not a column of t.csv; did you mean "tile"?`},
		{clean, "[[param]]\nname = 'tile'\nvalues = [3]", "no row of t.csv has only the values"},
	} {
		if _, err := replayText(t, "t.csv", c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("got %v\nwant %s", err, c[2])
		}
	}
}

func FuzzTable(f *testing.F) {
	f.Add(clean)
	f.Add("title\na;b;ms\n1,5;x;2,25\n")
	f.Fuzz(func(t *testing.T, text string) {
		if got, err := replayText(t, "t.csv", text, ""); err == nil && got == "" {
			t.Error("a table with no points was accepted")
		}
	})
}
