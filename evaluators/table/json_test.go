package table_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/attune/attune/core/problem"
	"github.com/attune/attune/evaluators"
	"github.com/attune/attune/evaluators/table"
	"github.com/attune/attune/internal/need"
)

// These two files say the same. The second configuration did not compile, and the third is invalid.
const (
	openCache = `{
"device_name": "a \"NaN\" \\",
"tune_params_keys": ["tile", "order", "fuse"],
"objective": "time",
"cache": {
"16,ij,True": {"tile": 16, "order": "ij", "fuse": true, "time": 2.5, "times": [2, 3], "GFLOP/s": 40, "power": NaN, "compile_time": 1000, "benchmark_time": 500, "verification_time": 0, "framework_time": 0, "strategy_time": 9},
"32,ij,True": {"tile": 32, "order": "ij", "fuse": true, "time": "CompilationFailedConfig", "compile_time": 4000},
"64,ij,True": {"tile": 64, "order": "ij", "fuse": true, "__error__": "InvalidConfig"},
"0.5,ji,False": {"tile": 0.5, "order": "ji", "fuse": false, "time": 1.25, "times": [1.25], "GFLOP/s": 80, "power": -Infinity, "compile_time": 250, "benchmark_time": 1.25},`
	t4 = `{"results": [
{"configuration": {"tile": 16.0, "order": "ij", "fuse": true}, "times": {"compilation": 1, "benchmark": 0.5, "runtimes": [2, 3]}, "invalidity": "correct", "correctness": 1,
 "measurements": [{"name": "time", "value": 2.5}, {"name": "GFLOP/s", "value": 40}], "objectives": ["time"]},
{"configuration": {"tile": 32, "order": "ij", "fuse": true}, "times": {"compilation_time": 4}, "invalidity": "compile", "correctness": 0},
{"configuration": {"tile": 64, "order": "ij", "fuse": true}, "times": {}, "invalidity": "constraints", "correctness": 0},
{"configuration": {"fuse": false, "order": "ji", "tile": 0.5}, "times": {"compilation": 0.25, "runtimes": [0.00125]}, "invalidity": "correct", "correctness": 1,
 "measurements": [{"name": "time", "value": [1.25]}, {"name": "GFLOP/s", "value": 80}], "objectives": ["time"]}
], "metadata": {"timeunit": "seconds"}}`
)

var closedCache = strings.TrimSuffix(openCache, ",") + "}\n}"

func gzipped(text string) string {
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	_, _ = zip.Write([]byte(text))
	_ = zip.Close()
	return packed.String()
}

// recorded returns the trials and the recording of a file.
func recorded(t testing.TB, name, text, keys string) (string, error) {
	dir := need.Files(t, map[string]string{name: text, "p.toml": fmt.Sprintf("objective.minimize = 'time'\n[evaluator]\nuse = 'table'\nfile = %q\n%s", name, keys)})
	trials, err := replay(filepath.Join(dir, "p.toml"))
	if err != nil {
		return "", err
	}
	p, _ := problem.Read(filepath.Join(dir, "p.toml"))
	e, _ := table.Open(t.Context(), p.Setup, nil)
	d, err := e.Describe(t.Context())
	return fmt.Sprintf("%s %v", strings.Join(trials, "; "), *d.Targets[0].Recording), err
}

func TestTheFieldsFilesAsTheyAreFound(t *testing.T) {
	const want = "map[fuse:false order:ji tile:0.5] 1.25; map[fuse:true order:ij tile:16] 2.5; map[fuse:true order:ij tile:32] +Inf " +
		"{map[GFLOP/s:[40 NaN 80] time:[2.5 NaN 1.25]] map[time:[[2 3] [] []]] [1 4 0.25] [0.5 0 0.00125]}"
	header, entries, _ := strings.Cut(closedCache, `"cache"`)
	for name, text := range map[string]string{
		"closed.json":      closedCache,
		"interrupted.json": openCache,
		"killed.json":      openCache + "\n\"8,ij,True\": {\"tile\": 8, \"ord",
		"packed.json.gz":   gzipped(openCache),
		"windows.json":     "\uFEFF\r\n" + strings.ReplaceAll(closedCache, "\n", "\r\n"),
		"sorted.json":      `{"cache"` + strings.TrimSuffix(entries, "}") + "," + strings.TrimSuffix(strings.TrimSpace(header[1:]), ",") + "}",
		"early.json":       strings.Replace(closedCache, `"CompilationFailedConfig"`, "1e+20", 1),
		"t4.json":          t4,
		"t4.json.gz":       gzipped(t4),
	} {
		if got, err := recorded(t, name, text, ""); got != want || err != nil {
			t.Errorf("%s: got %s and %v", name, got, err)
		}
	}
}

func TestRepeatsAndTimesInCSV(t *testing.T) {
	const (
		text = "x,time,build\n1,2,100\n2,7,300\n1,4,100\n3,1,\n1,9,100\n3,,\n"
		keys = "metrics = ['time']\nrepeats = true\nbuild_time = 'build'\ntime_unit = 'ms'"
		want = "map[x:1] 5; map[x:2] 7; map[x:3] +Inf {map[time:[5 7 NaN]] map[time:[[2 4 9] [] []]] [0.1 0.3 0] [0 0 0]}"
	)
	if got, err := recorded(t, "t.csv", text, keys); got != want || err != nil {
		t.Errorf("got %s and %v", got, err)
	}
}

func TestMistakesInJSON(t *testing.T) {
	packed := gzipped(closedCache)
	for _, c := range [][3]string{
		{"cut.json.gz", packed[:len(packed)-30], "cannot be read to its end"},
		{"unpacked.json.gz", closedCache, "take .gz off its name"},
		{"cut.json", t4[:400], "ends in the middle of its JSON, after 1 configurations"},
		{"a.json", strings.Replace(closedCache, `"tile": 32,`, `"tile": 32`, 1), "is no valid JSON after 1 configurations"},
		{"a.json", strings.Replace(closedCache, `"tile": 32,`, "", 1), "configuration 2 has no value for the parameter tile"},
		{"a.json", strings.Replace(closedCache, "tune_params_keys", "keys", 1), "names no parameters"},
		{"a.json", strings.Replace(t4, `"compile"`, `"broken"`, 1), `configuration 2: its invalidity is "broken"`},
		{"a.json", strings.Replace(t4, "seconds", "days", 1), `has the timeunit "days"`},
		{"a.json", `{"results": []}`, "has no valid configuration"},
		{"a.json", `{"name": "attune"}`, `has neither the "cache"`},
	} {
		if _, err := recorded(t, c[0], c[1], ""); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("got %v\nwant %s", err, c[2])
		}
	}
}

func TestAFileChoosesItsObjective(t *testing.T) {
	definition, _ := evaluators.Lookup("table")
	for _, c := range [][3]string{
		{openCache, "", `{"minimize":"time"}`},
		{t4, "maximize=GFLOP/s", `{"maximize":"GFLOP/s"}`},
		{strings.Replace(openCache, `"objective": "time"`, `"objective": "GFLOP/s"`, 1), "", `{"maximize":"GFLOP/s"}`},
		{strings.Replace(openCache, `"objective": "time",`, "", 1), "", "names no objective. Its metrics are GFLOP/s, time."},
		{strings.Replace(openCache, `"objective": "time"`, `"objective": "speed"`, 1), "", "more or less of its objective speed"},
		{strings.ReplaceAll(t4, `["time"]`, `["time", "GFLOP/s"]`), "", "has several objectives (time, GFLOP/s). Its metrics are time, GFLOP/s."},
		{t4, "--budget=3", "attune's own flags go before it"},
	} {
		dir := need.Files(t, map[string]string{"a.json": c[0]})
		tables, err := definition.Shorthand.Expand([]string{filepath.Join(dir, "a.json")}, strings.Fields(c[1]))
		objective, _ := json.Marshal(tables["objective"])
		if got := fmt.Sprint(string(objective), err); !strings.Contains(got, c[2]) {
			t.Errorf("got %s\nwant %s", got, c[2])
		}
	}
}

func FuzzJSON(f *testing.F) {
	f.Add(openCache)
	f.Add(t4)
	f.Fuzz(func(t *testing.T, text string) {
		if got, err := recorded(t, "a.json", text, ""); err == nil && !strings.HasPrefix(got, "map[") {
			t.Errorf("a file with no points was accepted: %s", got)
		}
	})
}

func TestRepeatsHaveTheirValueAsTheirMean(t *testing.T) {
	apart := strings.Replace(closedCache, `"times": [2, 3]`, `"times": [4, 6]`, 1)
	got, err := recorded(t, "apart.json", apart, "")
	if !strings.Contains(got, "map[time:[[2 3] [] []]]") || err != nil {
		t.Errorf("got %s and %v", got, err)
	}
}
