package report

import (
	"io"
	"maps"
	"time"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/cache"
	"github.com/attune/attune/core/search"
)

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
	Image    *jsonImage   `json:"image,omitempty"`
}

type jsonImage struct {
	Name      string                  `json:"name"`
	Baseline  core.Metrics            `json:"baseline"`
	Best      core.Metrics            `json:"best"`
	Functions []search.FunctionChange `json:"functions,omitempty"`
	Notes     []string                `json:"notes,omitempty"`
}

type jsonTarget struct {
	Name          string            `json:"name"`
	Group         string            `json:"group,omitempty"`
	HeldOut       bool              `json:"held_out,omitempty"`
	Stop          core.Stop         `json:"stop"`
	Searched      bool              `json:"searched"`
	SecondsNeeded float64           `json:"seconds_needed,omitempty"`
	Optimal       bool              `json:"optimal"`
	Trials        int               `json:"trials"`
	Counts        cache.Counts      `json:"counts"`
	Baseline      *jsonScore        `json:"baseline"`
	Best          *jsonBest         `json:"best"`
	Race          *search.Race      `json:"race,omitempty"`
	Examination   *core.Examination `json:"examination,omitempty"`
	// Front is a list of jsonTradeoff or, with several objectives, of search.FrontPoint.
	Front       any                     `json:"front,omitempty"`
	Hypervolume *float64                `json:"hypervolume,omitempty"`
	Reference   []float64               `json:"reference,omitempty"`
	Instances   *search.InstanceResult  `json:"instances,omitempty"`
	Functions   []search.FunctionChange `json:"functions,omitempty"`
	Failures    []search.FailureGroup   `json:"failures,omitempty"`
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

type jsonTradeoff struct {
	Size    float64     `json:"size"`
	Seconds float64     `json:"seconds"`
	Point   *core.Point `json:"point"`
}

type jsonShared struct {
	Group *string `json:"group"`
	*search.Relative
	HeldOut  *search.Relative      `json:"held_out"`
	Sequence []string              `json:"sequence"`
	Params   map[string]core.Value `json:"params"`
}

func (r Run) writeJSON(out io.Writer) error {
	run := jsonRun{
		Format:   jsonFormat,
		Strategy: r.Strategy,
		Seed:     r.Seed,
		Seconds:  r.Took.Round(time.Millisecond).Seconds(),
		Tools:    r.Tools,
		Checked:  r.Checked,
		Counts:   r.Counts,
	}
	for _, t := range r.Targets {
		run.Targets = append(run.Targets, r.targetToJSON(t))
	}
	for _, s := range r.Shared {
		run.Shared = append(run.Shared, sharedToJSON(s))
	}
	if image := r.Image; image != nil {
		run.Image = &jsonImage{image.Name, image.Baseline, image.Best, image.Changes, image.Notes}
	}
	return encodeJSON(out, run)
}

func (r Run) targetToJSON(t core.TargetResult) jsonTarget {
	target := jsonTarget{
		Name:     t.Name,
		Group:    t.Group,
		HeldOut:  t.HeldOut,
		Stop:     t.Stop,
		Searched: t.Trials > 0,
		Optimal:  isOptimal(t),
		Trials:   t.Trials,
		Counts:   t.Counts,
		Race:     t.Race,
		Failures: t.Failures,

		Examination: t.Examination,
		Instances:   t.Instances,
		Functions:   t.Changes,
	}
	if isUnsearched(t) {
		target.SecondsNeeded = r.timeForFirstTurn().Seconds()
	}
	if t.Baseline != nil {
		target.Baseline = new(scoreToJSON(t.Baseline))
	}
	if t.Best != nil {
		p := withoutNulls(t.Best.Point)
		target.Best = &jsonBest{scoreToJSON(t.Best), t.Best.Point == nil, p.Sequence, p.Parts, p.Params}
	}
	var tradeoffs []jsonTradeoff
	for _, tradeoff := range t.Front {
		metrics := tradeoff.Metrics
		tradeoffs = append(tradeoffs, jsonTradeoff{metrics[sizeMetric], metrics[timeMetric], tradeoff.Point})
	}
	if tradeoffs != nil {
		target.Front = tradeoffs
	}
	if t.Pareto != nil {
		target.Front = t.Pareto.Points
		target.Hypervolume = &t.Pareto.Hypervolume
		target.Reference = t.Pareto.Reference
	}
	return target
}

func scoreToJSON(s *core.Score) jsonScore { return jsonScore{s.Objective, s.Metrics, s.Interval} }

func sharedToJSON(s search.Shared) jsonShared {
	p := withoutNulls(&s.Point)
	shared := jsonShared{Relative: s.Tuned, HeldOut: s.HeldOut, Sequence: p.Sequence, Params: p.Params}
	if s.Group != "" {
		shared.Group = &s.Group
	}
	return shared
}

// withoutNulls returns a point whose sequence and parameters are at least empty. p may be nil.
func withoutNulls(p *core.Point) core.Point {
	filled := core.Point{Sequence: []string{}, Params: map[string]core.Value{}}
	if p != nil {
		filled.Sequence = append(filled.Sequence, p.Sequence...)
		filled.Parts = p.Parts
		maps.Copy(filled.Params, p.Params)
	}
	return filled
}
