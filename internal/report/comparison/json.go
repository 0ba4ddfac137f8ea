package comparison

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"slices"

	"github.com/attune/attune/core/cache"
	"github.com/attune/attune/internal/ranking"
)

type document struct {
	Format   int                 `json:"format"`
	Budget   int                 `json:"budget"`
	Verdict  string              `json:"verdict"`
	Problems []problemEntry      `json:"problems"`
	Runs     []run               `json:"runs"`
	Summary  []*ranking.Standing `json:"summary"`
	Pairs    []ranking.Pair      `json:"pairs"`
	Friedman *ranking.Friedman   `json:"friedman"`
	// TooFew says that the main table's samples cannot show any difference.
	TooFew bool              `json:"too_few"`
	Faults map[string]string `json:"faults,omitempty"`
	Counts cache.Counts      `json:"counts"`
}

type problemEntry struct {
	Name       string            `json:"name"`
	Objective  string            `json:"objective"`
	Trials     int               `json:"budget"`
	Seconds    float64           `json:"seconds"`
	Noise      ranking.Noise     `json:"noise"`
	SeedOffset uint64            `json:"seed_offset"`
	Random     randomEntry       `json:"random"`
	Cutoff     *cutoffEntry      `json:"cutoff"`
	Front      *ranking.Front    `json:"front,omitempty"`
	Faults     map[string]string `json:"faults,omitempty"`
}

type randomEntry struct {
	At      []float64        `json:"at"`
	Curve   []ranking.Number `json:"curve"`
	Points  int              `json:"points"`
	IsWhole bool             `json:"whole_space"`
}

type cutoffEntry struct {
	Shares  [2]float64 `json:"shares"`
	Trials  [2]int     `json:"trials"`
	Seconds [2]float64 `json:"seconds"`
}

// A run is one strategy on one problem with one seed, as JSON and CSV show it.
type run struct {
	Problem  string           `json:"problem"`
	Strategy string           `json:"strategy"`
	Seed     int64            `json:"seed"`
	Score    float64          `json:"score"`
	Curve    []ranking.Number `json:"curve"`
	Seconds  []float64        `json:"seconds"`
}

// WriteJSON writes one document. Adding a key does not change its format.
func WriteJSON(out io.Writer, r *ranking.Report) error {
	main := r.Main()
	d := document{
		Format:   1,
		Budget:   r.Problems[0].Budget.Trials,
		Verdict:  verdict(main),
		Runs:     runs(r),
		Pairs:    []ranking.Pair{},
		Friedman: main.Friedman,
		TooFew:   main.Samples() < main.SamplesNeeded(),
		Faults:   map[string]string{},
		Counts:   r.Counts,
	}
	for _, t := range r.Tables {
		d.Summary = append(d.Summary, t.Standings...)
		d.Pairs = append(d.Pairs, t.Pairs...)
	}
	for _, p := range r.Problems {
		d.Problems = append(d.Problems, newProblemEntry(p))
		for _, strategy := range slices.Sorted(maps.Keys(p.Faults)) {
			d.Faults[strategy] = cmp.Or(d.Faults[strategy], p.Faults[strategy])
		}
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(d)
}

func newProblemEntry(p *ranking.Problem) problemEntry {
	b := p.Baseline
	entry := problemEntry{
		Name:       p.Name,
		Objective:  p.Objective.String(),
		Trials:     p.Budget.Trials,
		Seconds:    p.Budget.Time.Seconds(),
		Noise:      p.Noise,
		SeedOffset: p.SeedOffset,
		Random:     randomEntry{At: b.Places, Curve: values(p, b.Costs), Points: b.Points, IsWhole: b.IsWhole},
		Faults:     p.Faults,
		Front:      p.Front,
	}
	if m := p.Methodology; m != nil {
		entry.Cutoff = &cutoffEntry{[2]float64{m.Cutoff.Start, m.Cutoff.End}, m.Trials, m.Seconds}
	}
	return entry
}

// values turns costs into values of the objective.
func values(p *ranking.Problem, costs []float64) []ranking.Number {
	all := make([]ranking.Number, len(costs))
	for i, cost := range costs {
		all[i] = ranking.Number(p.Objective.Value(cost))
	}
	return all
}

func runs(r *ranking.Report) []run {
	var all []run
	for _, t := range r.ProblemTables() {
		for _, strategy := range r.Strategies {
			for i, c := range t.Problem.CurvesOf(strategy) {
				one := run{Problem: t.Problem.Name, Strategy: strategy, Seed: int64(c.Seed), Curve: values(t.Problem, c.Costs)}
				one.Score = t.Standing(strategy).Samples[i]
				for _, spent := range c.Spent {
					one.Seconds = append(one.Seconds, float64(spent.Microseconds())/1e6)
				}
				all = append(all, one)
			}
		}
	}
	return all
}
