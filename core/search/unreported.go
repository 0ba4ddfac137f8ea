package search

import (
	"maps"
	"slices"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/usage"
)

// maxUnreported is how many trials may all lack a metric of the objective before the search is given up.
const maxUnreported = 30

// A metricLog notes which metrics the trials have reported. An evaluator need not name its metrics
// beforehand, so a misspelt one shows only in that no trial has it.
type metricLog struct {
	scorer   *eval.Scorer
	reported map[string]bool
	// trials counts those that had any metrics. isSettled says that one had all that are needed.
	trials    int
	isSettled bool
}

// add returns an error once too many trials have lacked the same metric.
func (l *metricLog) add(t *eval.Trial) error {
	if l.isSettled || len(t.Metrics) == 0 {
		return nil
	}
	l.trials++
	for name := range t.Metrics {
		l.reported[name] = true
	}
	err := l.check()
	l.isSettled = err == nil
	if l.trials < maxUnreported {
		return nil
	}
	return err
}

// check returns a [*usage.Error] if there were trials with metrics, and none had one that the objective needs.
func (l *metricLog) check() error {
	name, key := l.scorer.Lacks(l.reported)
	if l.trials == 0 || name == "" {
		return nil
	}
	hint := usage.Suggest(name, slices.Collect(maps.Keys(l.reported)))
	return usage.KeyErrorf(key, "no trial reported the metric %q; report it, or name another%s", name, hint)
}
