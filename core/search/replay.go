package search

import (
	"encoding/binary"
	"maps"
	"math"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/search/internal/pipeline"
	"github.com/attune/attune/core/space"
)

// A replay answers from a target's recording what a build does not: how long a trial took,
// and what one of its repeats gave. It is safe for concurrent use.
type replay struct {
	*eval.Recording
	def    *space.SpaceDef
	scorer *eval.Scorer
	// rowByKey is made when it is first needed, since most tables have neither times nor repeats.
	rowByKey func() map[space.Hash]int
}

// newReplay returns nil for a target without a recording.
func newReplay(target *eval.Target, scorer *eval.Scorer) (*replay, error) {
	if target.Recording == nil {
		return nil, nil
	}
	r := &replay{Recording: target.Recording, def: &target.Space, scorer: scorer}
	r.rowByKey = sync.OnceValue(func() map[space.Hash]int {
		rows := make(map[space.Hash]int, len(r.def.Rows))
		for row := range r.def.Rows {
			rows[r.point(row).Hash()] = row
		}
		return rows
	})
	return r, r.Check(len(r.def.Rows))
}

func (r *replay) point(row int) space.Point {
	p := space.Point{Params: make(map[string]space.Value, len(r.def.Params))}
	for k, param := range r.def.Params {
		p.Params[param.Name] = param.At(r.def.Rows[row][k])
	}
	return p
}

// isNoisy reports whether the objective uses a metric that has repeats.
func (r *replay) isNoisy() bool {
	if r == nil {
		return false
	}
	for name := range r.Repeats {
		if r.scorer.Uses(name) {
			return true
		}
	}
	return false
}

// timesOf returns how long a job's trial took: as recorded, or else when it was first evaluated.
func (r *replay) timesOf(job *pipeline.Job) TrialTimes {
	if r != nil && r.HasTimes() {
		if row, ok := r.rowByKey()[job.Key]; ok {
			return TrialTimes{Build: duration(r.BuildSeconds[row]), Run: duration(r.RunSeconds[row])}
		}
	}
	return TrialTimes{Build: job.BuildTook, Run: job.Took - job.BuildTook}
}

func duration(seconds float64) time.Duration { return time.Duration(math.Round(seconds * 1e9)) }

// draw returns a job's trial as one of its repeats had it. Which one depends on the seed and the point alone.
func (r *replay) draw(job *pipeline.Job, seed uint64) eval.Trial {
	trial := job.Trial.Trial
	row, ok := r.rowByKey()[job.Key]
	if !ok || trial.Metrics == nil {
		return trial
	}
	rng := rand.New(rand.NewPCG(seed, binary.LittleEndian.Uint64(job.Key[:])))
	trial.Metrics = maps.Clone(trial.Metrics)
	r.putRepeat(trial.Metrics, row, rng)
	trial.Cost, trial.Failure = r.scorer.Cost(trial.Metrics)
	trial.Costs = r.scorer.Costs(trial.Metrics)
	return trial
}

// putRepeat replaces each metric that has repeats by one of them. Metrics with equally many get the same one.
func (r *replay) putRepeat(metrics eval.Metrics, row int, rng *rand.Rand) {
	place := rng.Float64()
	for name, rows := range r.Repeats {
		if repeats := rows[row]; len(repeats) > 0 {
			metrics[name] = repeats[int(place*float64(len(repeats)))]
		}
	}
}

// costOf returns that of a row: of its recorded metrics or, with a source of chance, of one of its repeats.
func (r *replay) costOf(row int, rng *rand.Rand) float64 {
	metrics := eval.Metrics{}
	for name, values := range r.Metrics {
		if !math.IsNaN(values[row]) {
			metrics[name] = values[row]
		}
	}
	if len(metrics) == 0 {
		return math.Inf(1)
	}
	if rng != nil {
		r.putRepeat(metrics, row, rng)
	}
	cost, _ := r.scorer.Cost(metrics)
	return cost
}
