package main

import (
	"context"
	"encoding/xml"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/attune/attune/internal/need"
)

const tenStrategies = "hill,anneal,random,ga,exhaustive,astar,hill:restarts=true,ga:population=8,anneal:seed=50,random:seed=50"

// manyProblems returns a folder, and a command that compares ten strategies on so many problems in it.
func manyProblems(t *testing.T, count int) (dir, args string) {
	dir = tables(t)
	args = "compare --seeds 6 --budget 30 --out out --strategies " + tenStrategies + " " + hostile
	for i := range count - 1 {
		name := fmt.Sprintf("a_rather_long_name_for_problem_%d.toml", i)
		write(t, dir, name, read(t, dir, "up.toml"))
		args += " " + name
	}
	return dir, args
}

// leastContrast is that of any text or line against the page, by WCAG's formula.
const leastContrast = `(() => {
	const light = (colour) => colour.match(/[\d.]+/g).slice(0, 3).map((c) => c / 255)
		.map((c) => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4)
		.reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
	const paper = light(getComputedStyle(document.body).backgroundColor);
	const colours = [...document.querySelectorAll("h1, p, td, .series")].map((e) => getComputedStyle(e).color)
		.concat([...document.querySelectorAll("svg text")].map((e) => getComputedStyle(e).fill));
	return Math.min(...colours.map(light).map((l) => Math.max(l / paper, paper / l)));
})()`

func TestTheComparisonsPageInChromium(t *testing.T) {
	p := tab{t, openBrowser(t)}
	dir, args := manyProblems(t, 20)
	verdict := attune(t, dir, args+" --json").comparison().Verdict
	expect := func(script, want string) {
		t.Helper()
		if got := p.do(script); got != want {
			t.Errorf("%s: got %s, want %s", script, got, want)
		}
	}
	act := func(actions ...chromedp.Action[chromedp.Void]) {
		t.Helper()
		if err := chromedp.Do(p.ctx, actions...); err != nil {
			t.Fatal(err)
		}
	}
	for _, width := range []int64{400, 1400} {
		for scheme, paper := range map[string]string{"light": "rgb(255, 255, 255)", "dark": "rgb(22, 24, 28)"} {
			t.Log(width, scheme)
			act(chromedp.EmulateViewport(width, 900), preferScheme(scheme), chromedp.Navigate("file://"+filepath.Join(dir, "out/report.html")))
			p.do(`window.all = (selector) => [...document.querySelectorAll(selector)]`)
			expect(`all("h1")[0].textContent`, verdict)
			expect(`all("h3")[0].textContent`, hostile)
			expect(`all("img").length + performance.getEntriesByType("resource").length`, "0")
			expect(`getComputedStyle(document.body).backgroundColor`, paper)

			p.do(`all("details").forEach((d) => d.open = true)`)
			p.until(`all(".plot").length == 21`)
			expect(`document.documentElement.scrollWidth <= document.documentElement.clientWidth`, "true")
			expect(leastContrast+" >= 3", "true")
			expect(`all(".plot > g > text, #ranks text").filter((e) => {
				const box = e.getBoundingClientRect(), frame = e.ownerSVGElement.getBoundingClientRect();
				return box.left < frame.left - 1 || box.right > frame.right + 1 || Math.max(box.width, box.height) < 11;
			}).map((e) => e.textContent)`, "")
			expect(`new Set(all("#main .legend button svg").map((e) => e.innerHTML)).size`, "10")
			expect(`all("#ranks .marker").length`, "10")

			act(chromedp.Click(chromedp.CSS("#main .legend tbody tr:nth-child(2) input")))
			act(chromedp.Click(chromedp.CSS("#main .legend tbody tr:nth-child(1) button")))
			expect(`[".series", ".series.picked .band", ".series.faint"].map((s) => all(s).length / 21)`, "9,1,8")

			// The first problem's curves, at their first trial. exhaustive always begins at a = 0, b = 0.
			p.do(`(window.place = all(".problem input[type=range]")[0], place.value = 0, place.dispatchEvent(new Event("input")))`)
			expect(`all(".problem .legend")[0].querySelector("th:last-child").textContent`, "at 1 trials")
			expect(`[...all(".problem .legend")[0].rows].find((r) => r.textContent.includes("exhaustive")).querySelector(".value").textContent.replace("↑ ", "")`, "230")
		}
	}
}

func preferScheme(scheme string) chromedp.Action[chromedp.Void] {
	media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}
	return chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		_, err := cdp.Call(ctx, target, emulation.SetEmulatedMedia, media)
		return err
	})
}

func TestFiguresAndTablesGoIntoAPaper(t *testing.T) {
	t.Parallel()
	need.Program(t, "pdflatex")
	dir, args := manyProblems(t, 3)
	write(t, dir, `[é]%#$~^\{.toml`, read(t, dir, "up.toml"))
	attune(t, dir, args+` [é]%#$~^\{.toml`).exits(0)
	paper := `\documentclass{article}\usepackage{booktabs,graphicx}\usepackage[paperwidth=50cm]{geometry}\begin{document}`
	for _, path := range must(filepath.Glob(filepath.Join(dir, "out/*"))) {
		name := "out/" + filepath.Base(path)
		switch filepath.Ext(name) {
		case ".tex":
			paper += `\input{` + name + "}\n\n"
		case ".pdf":
			paper += `\includegraphics{` + name + "}\n\n"
		case ".svg":
			if err := xml.Unmarshal([]byte(read(t, dir, name)), new(any)); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
	write(t, dir, "paper.tex", paper+`\end{document}`)
	need.Output(t, dir, "pdflatex", "-halt-on-error", "paper.tex")
	text := need.Output(t, dir, "pdftotext", "paper.pdf", "-")
	mentionsAll(t, text, "=<img>&.toml", "CD = 6.77", "hill:restarts=true (", "speed, median best", "% of the budget")
	if figures := strings.Count(paper, "includegraphics"); figures != 3+4 {
		t.Errorf("there are %d figures", figures)
	}
}
