package report

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/search"
)

func summaryOf(t *testing.T, targets ...core.TargetResult) string {
	var text strings.Builder
	r := Run{Result: &core.Result{Targets: targets}, Took: 20 * time.Second}
	if err := errors.Join(r.writeSummary(&text), r.writeJSON(&strings.Builder{})); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestSummaryShowsEveryMetric(t *testing.T) {
	baseline := &core.Score{Metrics: core.Metrics{"bytes": 9, "depth": 32}}
	best := &core.Score{Metrics: core.Metrics{"bytes": 7, "depth": 40, "extra": 1}, Point: &core.Point{}}
	got := summaryOf(t, core.TargetResult{Trials: 1, Baseline: baseline, Best: best})
	mentionsAll(t, got, "metrics: bytes 7 (baseline 9), depth 40 (baseline 32), extra 1\n")
}

func TestSummaryOfARaceWithNoWinner(t *testing.T) {
	got := summaryOf(t, core.TargetResult{Trials: 1, Baseline: &core.Score{Objective: 1}, Race: &search.Race{}})
	mentionsAll(t, got, "there is no winner")
}

func TestTheTimeThatATargetWouldNeed(t *testing.T) {
	baseline := &core.Score{Objective: 1}
	got := summaryOf(t,
		core.TargetResult{Name: "a", Trials: 5, Stop: core.StopTime, Baseline: baseline, Best: baseline},
		core.TargetResult{Name: "b", Stop: core.StopTime, Baseline: baseline, Best: baseline})
	mentionsAll(t, got, "a\n  nothing beat", "b\n  not searched: the time ran out", "about 41s", "--time 1m2s")
}

func mentionsAll(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in:\n%s", want, text)
		}
	}
}

func TestTheHeadlineOfAnImageNamesWhatItMeasures(t *testing.T) {
	image := &search.ImageResult{Name: "fw.elf", Hash: core.HashOf([]byte("fw")), Baseline: core.Metrics{"size": 200}, Best: core.Metrics{"size": 150}}
	target := core.TargetResult{Succeeded: true, Trials: 1, Baseline: &core.Score{Objective: 9}, Best: &core.Score{Objective: 8, Point: &core.Point{}}}
	r := Run{Result: &core.Result{Targets: []core.TargetResult{target}, Image: image}, Objective: core.Objective{Expression: "text+4*ram"}}
	if got := r.Outcome().Headline; got != "Tuning has cut size by 25.0%" {
		t.Errorf("got %q", got)
	}
}

func TestACheckThatRanNothingClaimsNoAgreement(t *testing.T) {
	x := &core.Examination{Parts: 1, Blocks: 44, Unchecked: map[string]string{"main": "no run has reached it"}}
	text := summaryOf(t, core.TargetResult{Trials: 1, Examination: x})
	if strings.Contains(text, "agree") || !strings.Contains(text, "could not run any") {
		t.Errorf("got %s", text)
	}
}
