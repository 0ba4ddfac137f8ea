package history

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/space"
	"github.com/attune/attune/core/store"
)

// invalidities has T4's word for each cause that is no failure at run time.
var invalidities = map[core.Cause]string{
	eval.CauseBuild:       "compile",
	eval.CauseUnstable:    "compile",
	eval.CauseTimeout:     "timeout",
	eval.CauseOutput:      "correctness",
	eval.CauseMiscompile:  "correctness",
	eval.CauseRequirement: "constraints",
	eval.CauseGuard:       "constraints",
	eval.CauseLimit:       "constraints",
	eval.CausePruned:      "constraints",
}

// errorValues are what Kernel Tuner gives a failed trial as its objective, and what readers of T4 expect.
var errorValues = map[string]string{"compile": "CompilationFailedConfig", "constraints": "InvalidConfig"}

type t4Result struct {
	Configuration map[string]any  `json:"configuration"`
	Times         t4Times         `json:"times"`
	Invalidity    string          `json:"invalidity"`
	Correctness   int             `json:"correctness"`
	Measurements  []t4Measurement `json:"measurements"`
	Objectives    []string        `json:"objectives"`
}

// t4Times are in milliseconds. The time of attune's own work is not kept.
type t4Times struct {
	Compilation     float64 `json:"compilation"`
	Benchmark       float64 `json:"benchmark"`
	SearchAlgorithm float64 `json:"search_algorithm"`
	Framework       float64 `json:"framework"`
	Validation      float64 `json:"validation"`
}

type t4Measurement struct {
	Name  string `json:"name"`
	Value any    `json:"value"`
}

// WriteT4 writes the trials in the Auto-Tuning Association's format for results, one to a line.
func WriteT4(out io.Writer, from *store.Store, run store.Run) error {
	targets := map[string]bool{}
	err := from.Trials(run.ID, func(t store.Trial) error {
		targets[t.Target] = true
		return nil
	})
	if err != nil {
		return err
	}
	var objectives []string
	directions := map[string]string{}
	for _, one := range run.Objective.All() {
		name := strings.TrimSpace(one.Expression)
		objectives = append(objectives, name)
		directions[name] = strings.TrimPrefix(one.Key(), "objective.")
	}
	metadata, _ := json.Marshal(map[string]any{ // These are strings.
		"timeunit":   "milliseconds",
		"directions": directions,
	})
	w := bufio.NewWriter(out)
	fmt.Fprintf(w, `{"schema_version":"1.0.0","metadata":%s,"results":[`, metadata)
	separator := "\n"
	err = from.Trials(run.ID, func(t store.Trial) error {
		result := newT4Result(t, objectives)
		if len(targets) > 1 {
			result.Configuration["attune.target"] = t.Target
		}
		text, err := json.Marshal(result)
		fmt.Fprintf(w, "%s%s", separator, text)
		separator = ",\n"
		return err
	})
	if err != nil {
		return err
	}
	fmt.Fprintln(w, "\n]}")
	return w.Flush()
}

func newT4Result(t store.Trial, objectives []string) t4Result {
	milliseconds := func(d time.Duration) float64 { return float64(d) / 1e6 }
	r := t4Result{Configuration: t4Configuration(t.Point), Invalidity: "correct", Correctness: 1}
	r.Objectives = objectives
	r.Times.Compilation = milliseconds(t.BuildTook)
	r.Times.Benchmark = milliseconds(t.Took - t.BuildTook)
	r.Times.SearchAlgorithm = milliseconds(t.StrategyTook)
	r.Measurements = []t4Measurement{{objectives[0], t.Objective}}
	for i := 1; i < len(t.Objectives); i++ {
		r.Measurements = append(r.Measurements, t4Measurement{objectives[i], t.Objectives[i]})
	}
	if t.Failure != nil {
		r.Invalidity = cmp.Or(invalidities[t.Failure.Cause], "runtime")
		r.Correctness = 0
		r.Measurements[0].Value = cmp.Or(errorValues[r.Invalidity], "RuntimeFailedConfig")
	}
	for _, name := range slices.Sorted(maps.Keys(t.Metrics)) {
		value := t.Metrics[name]
		if !slices.Contains(objectives, name) && !math.IsNaN(value) && !math.IsInf(value, 0) {
			r.Measurements = append(r.Measurements, t4Measurement{name, value})
		}
	}
	return r
}

// t4Configuration has the parameters. T4 knows nothing of phases, so those are text.
func t4Configuration(p core.Point) map[string]any {
	configuration := map[string]any{}
	for name, value := range p.Params {
		configuration[name] = value
		if x := value.Number(); value.Name != "" && space.NumberValue(x) == value && !math.IsNaN(x) {
			configuration[name] = x
		}
	}
	if len(p.Params) == 0 || len(p.Sequence)+len(p.Parts) > 0 {
		configuration["attune.sequence"] = strings.Join(p.Sequence, " ")
		configuration["attune.parts"] = describeParts(p)
	}
	return configuration
}
