package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/cache"
	"github.com/attune/attune/core/search"
)

// A report is a run's result, for programs or for people.
type report struct {
	*core.Result
	objective       core.Objective
	tools, strategy string
	seed            int64
	took            time.Duration
}

// jsonFormat is the version of the document. Adding a key does not change it.
const jsonFormat = 1

type jsonRun struct {
	Format   int          `json:"format"`
	Strategy string       `json:"strategy"`
	Seed     int64        `json:"seed"`
	Seconds  float64      `json:"seconds"`
	Tools    string       `json:"tools"`
	Checked  bool         `json:"checked"`
	Targets  []jsonTarget `json:"targets"`
	Shared   []jsonShared `json:"shared,omitempty"`
	Counts   cache.Counts `json:"counts"`
}

type jsonShared struct {
	Group *string `json:"group"`
	*search.Relative
	HeldOut  *search.Relative      `json:"held_out"`
	Sequence []string              `json:"sequence"`
	Params   map[string]core.Value `json:"params"`
}

type jsonTarget struct {
	Name     string                `json:"name"`
	Group    string                `json:"group,omitempty"`
	HeldOut  bool                  `json:"held_out,omitempty"`
	Stop     core.Stop             `json:"stop"`
	Searched bool                  `json:"searched"`
	Needed   float64               `json:"seconds_needed,omitempty"`
	Optimal  bool                  `json:"optimal"`
	Trials   int                   `json:"trials"`
	Counts   cache.Counts          `json:"counts"`
	Baseline *jsonScore            `json:"baseline"`
	Best     *jsonBest             `json:"best"`
	Race     *search.Race          `json:"race,omitempty"`
	Front    []jsonTradeoff        `json:"front,omitempty"`
	Failures []search.FailureGroup `json:"failures,omitempty"`
}

type jsonScore struct {
	Objective float64          `json:"objective"`
	Metrics   core.Metrics     `json:"metrics"`
	Interval  *search.Interval `json:"interval,omitempty"`
}

type jsonBest struct {
	jsonScore
	IsBaseline bool                  `json:"is_baseline"`
	Sequence   []string              `json:"sequence"`
	Parts      map[string][]string   `json:"parts,omitempty"`
	Params     map[string]core.Value `json:"params"`
}

func (r report) writeJSON(out io.Writer) error {
	run := jsonRun{Format: jsonFormat, Strategy: r.strategy, Seed: r.seed, Seconds: r.took.Round(time.Millisecond).Seconds(), Tools: r.tools, Checked: r.Checked, Counts: r.Counts}
	for _, t := range r.Targets {
		target := jsonTarget{Name: t.Name, Group: t.Group, HeldOut: t.HeldOut, Stop: t.Stop, Optimal: optimal(t), Counts: t.Counts, Trials: t.Trials, Race: t.Race, Failures: t.Failures}
		for _, step := range t.Front {
			target.Front = append(target.Front, jsonTradeoff{step.Metrics["size"], step.Metrics["seconds"], step.Point})
		}
		target.Searched = t.Trials > 0
		if unsearched(t) {
			target.Needed = r.timeForFirstTurn().Seconds()
		}
		if t.Baseline != nil {
			target.Baseline = &jsonScore{t.Baseline.Objective, t.Baseline.Metrics, t.Baseline.Interval}
		}
		if t.Best != nil {
			target.Best = &jsonBest{jsonScore{t.Best.Objective, t.Best.Metrics, t.Best.Interval}, t.Best.Point == nil, []string{}, nil, map[string]core.Value{}}
			if p := t.Best.Point; p != nil {
				target.Best.Sequence, target.Best.Parts = append(target.Best.Sequence, p.Sequence...), p.Parts
				maps.Copy(target.Best.Params, p.Params)
			}
		}
		run.Targets = append(run.Targets, target)
	}
	for _, s := range r.Shared {
		shared := jsonShared{nil, s.Tuned, s.HeldOut, append([]string{}, s.Point.Sequence...), map[string]core.Value{}}
		if maps.Copy(shared.Params, s.Point.Params); s.Group != "" {
			shared.Group = &s.Group
		}
		run.Shared = append(run.Shared, shared)
	}
	return writeJSON(out, run)
}

// optimal reports whether no point can be better: all were seen, and none was timed.
func optimal(t core.TargetResult) bool {
	return t.Stop == core.StopExhausted && t.Best != nil && t.Best.Interval == nil && t.Race == nil && !t.Unsteady
}

func writeJSON(out io.Writer, document any) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}

// noResult explains a run in which no trial succeeded, by the commonest cause.
func (r report) noResult() error {
	var groups []search.FailureGroup
	for _, t := range r.Targets {
		// Where only the baseline meets what is required, or keeps the guards, it is the result.
		unmet := slices.ContainsFunc(t.Failures, func(g search.FailureGroup) bool {
			return g.Cause == core.CauseRequirement || g.Cause == core.CauseGuard
		})
		if (t.Succeeded || unmet) && t.Best != nil {
			return nil
		}
		groups = append(groups, t.Failures...)
	}
	return noSuccess(groups)
}

func noSuccess(groups []search.FailureGroup) error {
	counts := map[core.Cause]int{}
	for _, group := range groups {
		counts[group.Cause] += group.Count
	}
	if len(groups) == 0 {
		return errors.New("the run ended before its first trial did")
	}
	commonest := slices.MaxFunc(groups, func(a, b search.FailureGroup) int { return counts[a.Cause] - counts[b.Cause] })
	return fmt.Errorf("no trial succeeded. The commonest cause, in %d of them:\n%s", counts[commonest.Cause], describeFailure(commonest.Examples[0].Failure, math.MaxInt))
}

func describeFailure(f core.Failure, outputLines int) string {
	lines := []string{fmt.Sprintf("  %s: %s", f.Cause, f.Message)}
	if f.Command != nil {
		lines = append(lines, "    to build it: "+shellescape.QuoteCommand(f.Command))
	}
	if f.Cause == core.CauseUnstable {
		lines = append(lines, "    a command whose builds hold the date or the like needs reproducible = false")
	}
	for line := range strings.Lines(f.Output) {
		if outputLines--; outputLines >= 0 {
			lines = append(lines, "    | "+shellescape.StripUnsafe(line))
		}
	}
	return strings.Join(lines, "\n")
}

type jsonTradeoff struct {
	Size    float64     `json:"size"`
	Seconds float64     `json:"seconds"`
	Point   *core.Point `json:"point"`
}
