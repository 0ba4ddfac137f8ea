package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/attune/attune/internal/need"
)

// faintText lists the elements whose own text has too little contrast with what is behind it.
const faintText = `(() => {
	const parse = (colour) => colour.match(/[\d.]+/g).map(Number);
	const light = (rgb) => [0.2126, 0.7152, 0.0722].reduce((sum, weight, i) => sum + weight * ((rgb[i] / 255 + 0.055) / 1.055) ** 2.4, 0.05);
	const behind = (e) => { const rgb = parse(getComputedStyle(e).backgroundColor); return rgb[3] === 0 ? behind(e.parentElement) : rgb; };
	return [...document.querySelectorAll("body :not(script, option, :disabled)")].filter((e) => {
		if (!e.checkVisibility() || ![...e.childNodes].some((n) => n.nodeType === Node.TEXT_NODE && n.data.trim())) return false;
		const ratio = light(parse(getComputedStyle(e)[e.ownerSVGElement ? "fill" : "color"])) / light(behind(e));
		return Math.max(ratio, 1 / ratio) < 4.5 && e.ariaDisabled !== "true";
	}).map((e) => e.textContent.slice(0, 30));
})()`

// readsWell opens a page in a narrow and a wide window, each light and dark, and returns its text.
func (p tab) readsWell(url string) (text string) {
	p.t.Helper()
	for _, width := range []int64{400, 1400} {
		for scheme, paper := range map[string]string{"light": "rgb(255, 255, 255)", "dark": "rgb(22, 24, 28)"} {
			if err := chromedp.Do(p.ctx, chromedp.EmulateViewport(width, 900), preferScheme(scheme), chromedp.Navigate(url)); err != nil {
				p.t.Fatal(err)
			}
			p.until(`document.body.ariaBusy !== "true"`).do(`document.querySelectorAll("details").forEach((d) => d.open = true)`)
			for script, want := range map[string]string{
				`getComputedStyle(document.body).backgroundColor`:                              paper,
				`document.documentElement.scrollWidth <= document.documentElement.clientWidth`: "true",
				`document.querySelectorAll("b, i, img").length`:                                "0",
				faintText: "",
			} {
				if got := p.do(script); got != want {
					p.t.Errorf("%s at %d pixels, %s: %.60s is %s, not %s", url, width, scheme, script, got, want)
				}
			}
		}
	}
	return p.do(`document.body.innerText`)
}

func TestTheReportOpensWithTheResult(t *testing.T) {
	t.Parallel()
	const command = "evaluator = {use = 'command', run = ['sh', '-c', '%s', '{x}']}\nparam = [{name = 'x', min = 1, max = 6}]\n"
	dir := need.Files(t, map[string]string{
		"values.toml": historyProblem,
		"fails.toml":  fmt.Sprintf(command, `echo "<img src=x>" >&2; exit 1`) + "objective.minimize = 'value'",
		"front.toml":  fmt.Sprintf(command, `echo "{\"a\": $0, \"b\": $((7 - $0))}"`) + "objective.minimize = ['a', 'b']",
		"worse.toml":  strings.Replace(fmt.Sprintf(command, "echo $0"), "use", "baseline = {x = 1}, use", 1) + "objective = {minimize = 'value', require = 'value >= 3'}",
		"slow.toml":   fmt.Sprintf(command, `[ $0 -lt 3 ] || { touch ran; sleep 600; }; echo $((9 - $0))`) + "objective.minimize = 'value'",
		"mixed.toml":  fmt.Sprintf(command, `[ $0 = 6 ] || exit $((2 + $0 / 3)); echo 1`) + "objective.minimize = 'value'",
	})
	p := tab{t, openBrowser(t)}
	report := func(dir string) string {
		attune(t, dir, "report").exits(0)
		return p.readsWell("file://" + filepath.Join(dir, "run.html"))
	}

	attune(t, dir, "run values.toml --strategy exhaustive").exits(0)
	mentionsAll(t, report(dir), "The best value is 80", "x=8", "What was checked", "attune export values.toml", "run: 28 trials")

	attune(t, dir, "run fails.toml").exits(1)
	text := report(dir)
	mentionsAll(t, text, "The run has no winner", "no trial succeeded", "<img src=x>", "run: 6 trials")
	if strings.Contains(text, "How to use it") {
		t.Error("a run without a winner has something to use")
	}

	attune(t, dir, "run front.toml --strategy exhaustive").exits(0)
	mentionsAll(t, report(dir), "The front of a and b has 6 points", "--pick")

	attune(t, dir, "run worse.toml --strategy exhaustive").exits(0)
	attune(t, dir, "run worse.toml --budget 6").exits(0)
	attune(t, dir, "report 4").exits(0)
	mentionsAll(t, p.readsWell("file://"+filepath.Join(dir, "run.html")), "value is 200.0% worse", "Run 5 is a later one")

	attune(t, dir, "run mixed.toml --strategy exhaustive").exits(0)
	mentionsAll(t, report(dir), "run: 5 trials", "3 had this message, such as one in sh: the program ended with exit status 3",
		"2 had this message, such as one in sh: the program ended with exit status 2")

	abandoned := attune(t, dir, "run slow.toml -j 1 --store slow.db --strategy exhaustive")
	need.Eventually(t, "the third trial has begun", func() bool { _, err := os.Stat(filepath.Join(dir, "ran")); return err == nil })
	need.Eventually(t, "the second is in the store", func() bool {
		attune(t, dir, "report --store slow.db").exits(0)
		page, _ := os.ReadFile(filepath.Join(dir, "run.html"))
		return strings.Contains(string(page), "at 2 trials")
	})
	if err := abandoned.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	mentionsAll(t, p.readsWell("file://"+filepath.Join(dir, "run.html")), "The run has not ended", "The best point so far is x=2")
	_ = abandoned.Process.Signal(os.Interrupt) // It may have ended after the first.
	_ = abandoned.Wait()
}

func TestTheReportOfEachKindOfCode(t *testing.T) {
	t.Parallel()
	need.Program(t, "gcc")
	need.Program(t, "make")
	const seconds = "\nobjective.minimize = 'seconds'"
	dir := need.Files(t, map[string]string{
		"gemm.toml": "evaluator = {use = 'loopnest', nest = 'gemm', shapes = [[3, 5, 4]]}" + seconds,
		"nest.toml": "evaluator = {use = 'loopnest', nest = 'matmul', sizes = {M = 24, N = 24, K = 24}}" + seconds,
		"a.c":       "int main(int n, char **v) { int s = 0; while (n--) s += v[n][0] * n; return s; }\n",
		"build":     fmt.Sprintf("make -B CC='%s cc gcc'", prepare(t, "", "").Path),
		"Makefile":  "app: a.c\n\t$(CC) -O2 -c a.c\n\t$(CC) a.o -o app\n",
	})
	p := tab{t, openBrowser(t)}
	for command, want := range map[string]string{
		"run gemm.toml --budget 1":          "3x5x4",
		"run nest.toml --budget 1":          "matmul",
		"run a.c --budget 5 -- gcc -Os":     "a.c",
		"shrink app --budget 2 -- sh build": "flash",
	} {
		attune(t, dir, command).exits(0)
		attune(t, dir, "report").exits(0)
		text := p.readsWell("file://" + filepath.Join(dir, "run.html"))
		mentionsAll(t, text, "Baseline", want)
		if !regexp.MustCompile(`^Run \d: \S+\s+(Tuning has cut|Nothing beat)`).MatchString(text) {
			t.Errorf("the page of %s begins with %.80q", command, text)
		}
	}
}

func TestTheReportGivesTheGainByFunction(t *testing.T) {
	t.Parallel()
	need.Program(t, "make")
	source := checkout(t, "examples/firmware/sensor.c")
	p := tab{t, openBrowser(t)}
	for _, compiler := range []struct{ name, level, inFlags string }{{"clang-" + need.LLVM, "-Oz", ""}, {"gcc", "-Os", "gcc -Os"}} {
		dir := t.TempDir()
		attune(t, dir, "run "+source+" --budget 60 --out out -- "+compiler.inFlags+" -DNDEBUG").exits(0)
		need.Output(t, dir, need.Program(t, compiler.name), compiler.level, "-DNDEBUG", "-c", source)
		baseline := functionSizes(t, dir, "sensor.o")
		winner := functionSizes(t, dir, "out/sensor.o")
		names := slices.AppendSeq(slices.Collect(maps.Keys(baseline)), maps.Keys(winner))
		slices.Sort(names)
		var want []string
		for _, name := range slices.Compact(names) {
			if baseline[name] != winner[name] {
				want = append(want, fmt.Sprintf("%s\t%d\t%d\t%+d", name, baseline[name], winner[name], winner[name]-baseline[name]))
			}
		}

		attune(t, dir, "report").exits(0)
		p.readsWell("file://" + filepath.Join(dir, "run.html"))
		got := p.do(`[...document.querySelectorAll(".functions tbody tr")].map((row) => row.innerText).sort()`)
		if want == nil || got != strings.Join(want, ",") {
			t.Errorf("with %s the report has %q, and nm %q", compiler.name, got, want)
		}
		const sumOfBytes = `[...document.querySelectorAll(".functions td:last-child")].reduce((sum, cell) => sum + Number(cell.innerText), 0)`
		const gain = `[...document.querySelectorAll(".figures dd")].slice(0, 2).map((dd) => Number(dd.innerText)).reduce((a, b) => b - a)`
		if got, want := p.do(sumOfBytes), p.do(gain); got != want {
			t.Errorf("with %s the rows add up to %s, and the change is %s", compiler.name, got, want)
		}
	}
}

// functionSizes asks nm, and adds a function's clones to it.
func functionSizes(t *testing.T, dir, object string) map[string]int {
	sizes := map[string]int{}
	symbols := need.Output(t, dir, "nm", "--print-size", "--radix=d", object)
	for _, match := range regexp.MustCompile(` (\d+) [tT] (\w+)`).FindAllStringSubmatch(symbols, -1) {
		size, _ := strconv.Atoi(match[1])
		sizes[match[2]] += size
	}
	return sizes
}

func TestThePagesAgreeWithTheSummary(t *testing.T) {
	t.Parallel()
	dir, p := rtlProblem(t, ""), tab{t, openBrowser(t)}
	result := attune(t, dir, "run p.toml --budget 60 --json --html steps.html").result()
	attune(t, dir, "report").exits(0)
	p.readsWell("file://" + filepath.Join(dir, "run.html"))
	total := regexp.MustCompile(`\ntotal\D+(\S+) +(\S+) +(\S+)`).FindStringSubmatch(attune(t, dir, "show").exits(0).stdout.String())
	if got := p.do(`[...document.querySelectorAll(".figures dd")].map((e) => e.textContent)`); got != strings.Join(total[1:], ",") {
		t.Errorf("the report has %s, and the summary %s", got, total[0])
	}

	p.readsWell("file://" + filepath.Join(dir, "steps.html"))
	for _, target := range result.Targets {
		p.choose(target.Name)
		for _, metric := range []string{"size", "instructions"} {
			want := fmt.Sprintf("%.0f (the baseline has %.0f)", target.Best.Metrics[metric], target.Baseline.Metrics[metric])
			mentionsAll(t, strings.ReplaceAll(p.do(`byId("step").textContent`), ",", ""), want)
		}
	}
}

func TestTheViewerFollowsAFunctionThatIsInlined(t *testing.T) {
	t.Parallel()
	need.Program(t, "clang-"+need.LLVM)
	const source = "static int square(int x) { return x * x; }\n" +
		"int sum(const int *a, int n) { int s = 0; while (n--) s += square(a[n]); return s; }\n"
	dir, p := need.Files(t, map[string]string{"a.c": source}), tab{t, openBrowser(t)}
	attune(t, dir, "view a.c --html steps.html").exits(0)
	p.readsWell("file://" + filepath.Join(dir, "steps.html"))
	// With no winner the point is the baseline's, and so each function ends where that has it.
	titles := p.do(`[...byId("function").options].map((o) => o.text)`)
	sizes := regexp.MustCompile(`^sum \((\d+) → (\d+)\),square \(0 → 0\)$`).FindStringSubmatch(titles)
	if sizes == nil || sizes[1] != sizes[2] {
		t.Errorf("got %s", titles)
	}
}

func TestTheViewerByKeyboard(t *testing.T) {
	t.Parallel()
	dir, p := rtlProblem(t, ""), tab{t, openBrowser(t)}
	server := member(t, dir, "view p.toml")
	p.readsWell(server.awaitSaying(`(http://\S+)\n`)[1])
	press := func(keys ...string) string {
		for _, key := range keys {
			if err := chromedp.Do(p.ctx, chromedp.KeyEvent(key)); err != nil {
				t.Fatal(err)
			}
		}
		return p.act("0")
	}
	reach := func(selector string) {
		for range 200 {
			if press(kb.Tab); p.do(`document.activeElement.matches("`+selector+`")`) == "true" {
				return
			}
		}
		t.Fatalf("Tab does not reach %s", selector)
	}
	steps := func() string { return p.do(`target.point.sequence ?? []`) }
	isSaved := func() bool { _, err := os.Stat(filepath.Join(dir, "attune-steps.toml")); return err == nil }
	first := steps()

	reach(".line")
	press(kb.Enter, "r0 = 7", kb.Enter)
	edited := steps()
	reach("#phase-u")
	press(kb.Enter)
	reach("#save")
	press(kb.Enter)
	if !strings.HasSuffix(edited, "r0 = 7") || steps() != edited+",u" || !isSaved() {
		t.Fatalf("the steps are %s, and then %s", edited, steps())
	}
	reach("#undo")
	if press(kb.Enter); isSaved() {
		t.Error("the save is not undone")
	}
	if press(kb.Enter); steps() != edited {
		t.Errorf("the phase is not undone: %s", steps())
	}
	if press(kb.Enter); steps() != first {
		t.Errorf("the edit is not undone: %s", steps())
	}
	mentionsAll(t, press(kb.Enter), "nothing to undo")
	if press(kb.Tab, kb.Enter); steps() != edited {
		t.Errorf("the edit is not done again: %s", steps())
	}

	p.act(`byId("phase-u").click(), byId("phase-s").click(), byId("undo").click(), byId("undo").click()`)
	if steps() != edited {
		t.Errorf("actions that overlap leave %s", steps())
	}

	if err := server.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	server.exits(0)
	mentionsAll(t, press(kb.Enter), "Start it again")
}
