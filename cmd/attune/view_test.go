package main

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/attune/attune/internal/need"
)

func openBrowser(t *testing.T) context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(need.Program(t, "chromium")), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute) // It only ends a hang.
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return ctx
}

// A tab shows the viewer.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func (p tab) open(url string) tab {
	if err := chromedp.Do(p.ctx, chromedp.EmulateViewport(1400, 900), chromedp.Navigate(url)); err != nil {
		p.t.Fatal(err)
	}
	return p.until(`byId("steps").rows.length > 1`)
}

func (p tab) do(script string) string {
	p.t.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[string]("String(("+script+"))"))
	if err != nil {
		p.t.Fatalf("%s: %v", script, err)
	}
	return value
}

func (p tab) until(condition string) tab {
	p.t.Helper()
	need.Eventually(p.t, condition, func() bool { return p.do(condition) == "true" })
	return p
}

// act does something, waits for the server's answer, and returns the page's message.
func (p tab) act(script string) string {
	p.t.Helper()
	p.do(script)
	return p.until(`document.body.ariaBusy === "false"`).do(`byId("message").textContent`)
}

func (p tab) choose(target string) {
	p.act(`byId("target").value = "` + target + `", byId("target").dispatchEvent(new Event("change"))`)
}

func (p tab) edit(text string) string {
	const input = `document.querySelector("#code input")`
	return p.act(`document.querySelector(".line:not(.removed)").click(), ` + input + `.value = "` + text + `", ` + input + `.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter"}))`)
}

func TestViewerInChromium(t *testing.T) {
	ctx, dir := openBrowser(t), rtlProblem(t, "")
	server := attune(t, dir, "view p.toml")
	var url string
	need.Eventually(t, "the address is told", func() bool {
		url = regexp.MustCompile(`http://\S+`).FindString(server.stderr.String())
		return url != ""
	})
	if response, err := http.Get(url + "../"); err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusNotFound {
		t.Errorf("without the secret: %v, %v", response, err)
	}
	page := tab{t, ctx}.open(url)
	for text, want := range map[string]string{"r0 = 8": "output", "r0 = r0 + 257": "257", "r0 = <b>": "<b>"} {
		if got := page.edit(text); !strings.Contains(got, want) || strings.Contains(got, "output") != (want == "output") || page.do(`byId("steps").rows.length`) != "4" {
			t.Errorf("the edit %s: %s", text, got)
		}
	}
	if got := page.edit("r0 = 7"); got != "" || page.do(`byId("steps").rows.length`) != "5" {
		t.Errorf("a sound edit: %s", got)
	}

	page.choose("odd")
	page.act(`byId("steps").rows[1].click(), byId("phase-s").click()`)
	const look = `[byId("steps").rows.length, document.querySelectorAll(".removed").length > 0, byId("graph").querySelectorAll("rect").length > 3, document.querySelector("[data-runs='ran 20×']") !== null]`
	if after, before := page.do(look), page.do(`byId("back").click(), `+look); after != "4,true,true,true" || before != "4,false,true,true" {
		t.Errorf("after a phase: %s; before it: %s", after, before)
	}
	page.do(`byId("forward").click(), byId("strategy").value = "random", byId("budget").value = 1e9, byId("search").click()`)
	page.until(`byId("done").value > 50`).act(`byId("stop").click()`)
	page.act(`byId("accept").click()`)
	if got := page.act(`byId("save").click()`); !strings.Contains(got, "attune-steps.toml") || page.do(`byId("steps").rows.length > 5`) != "true" {
		t.Errorf("after the search: %s", got)
	}
	steps := page.do(`byId("steps").textContent`)
	if err := server.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	server.exits(0)

	attune(t, dir, "view p.toml --start attune-steps.toml --html saved.html").exits(0)
	page.open("file://" + filepath.Join(dir, "saved.html")).choose("odd")
	if got := page.do(`byId("steps").textContent`); got != steps || page.do(`byId("search").checkVisibility() + performance.getEntriesByType("resource").length`) != "0" {
		t.Errorf("the saved page has %s, not %s", got, steps)
	}
}

func TestLLVMWinnerInChromium(t *testing.T) {
	ctx, dir := openBrowser(t), project(t)
	attune(t, dir, "run frame.toml --budget 20 --html steps.html").exits(0)
	page := tab{t, ctx}.open("file://" + filepath.Join(dir, "steps.html"))
	last, first := page.do(`byId("code").textContent`), page.do(`byId("steps").rows[1].click(), byId("code").textContent`)
	if !strings.Contains(first, "alloca") || !strings.Contains(last, "ret ") || first == last {
		t.Errorf("from\n%s\nto\n%s", first, last)
	}
}

func serveViewer(t *testing.T, dir, args string) (url string) {
	return member(t, dir, args).awaitSaying(`(http://\S+)\n`)[1]
}

func TestNoSaveLosesWork(t *testing.T) {
	ctx, dir := openBrowser(t), rtlProblem(t, "")
	refusedEarly(t, dir, "view p.toml --save p.toml", "p.toml was not written by attune")
	refusedEarly(t, dir, "view p.toml --save /proc/steps.toml", "cannot write in /proc")
	saved := func() string { return contentOf(t, dir, "attune-steps.toml") }
	const save = `byId("save").click()`

	url := serveViewer(t, dir, "view p.toml")
	page := tab{t, ctx}.open(url)
	page.edit("r0 = 7")
	page.act(save)
	page.open(url).act(save)
	mentionsAll(t, saved(), "r0 = 7")

	// An edit that is not saved outlives a reload too, and a stale tab cannot undo it.
	otherCtx, closeOther := chromedp.NewContext(ctx)
	defer closeOther()
	other := tab{t, otherCtx}.open(url)
	page.act(`byId("phase-u").click()`)
	steps := page.do(`byId("steps").textContent`)
	if got := page.open(url).do(`byId("steps").textContent`); got != steps {
		t.Errorf("after a reload the steps are %s, not %s", got, steps)
	}
	mentionsAll(t, other.act(`byId("phase-s").click()`), "another tab")
	other.act(save)
	first := saved()
	mentionsAll(t, first, "r0 = 7', 'u']")

	// A later viewer keeps the steps of a target that it leaves alone, and a copy of those that it replaces.
	page.open(serveViewer(t, dir, "view p.toml")).act(save)
	if saved() != first {
		t.Errorf("a save with no edit wrote:\n%s", saved())
	}
	page.act(`byId("phase-s").click()`)
	mentionsAll(t, page.act(save), "attune-steps.toml.1")
	if got := contentOf(t, dir, "attune-steps.toml.1"); got != first {
		t.Errorf("the copy has:\n%s", got)
	}
}
