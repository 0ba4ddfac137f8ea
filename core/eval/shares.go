package eval

import "strings"

// partSeparator is in the name of no ordinary metric.
const partSeparator = "\t"

// PartMetric returns the name under which Measure gives one part's share of a metric. A part that
// it gives no share has 0, if any other has one.
func PartMetric(metric, part string) string { return metric + partSeparator + part }

// Shares holds those of the parts, by metric and part.
type Shares map[string]map[string]float64

// TakeShares removes them from some metrics.
func TakeShares(metrics Metrics) (shares Shares) {
	for name, value := range metrics {
		metric, part, isShare := strings.Cut(name, partSeparator)
		if !isShare {
			continue
		}
		if shares == nil {
			shares = Shares{}
		}
		if shares[metric] == nil {
			shares[metric] = map[string]float64{}
		}
		shares[metric][part] = value
		delete(metrics, name)
	}
	return shares
}

// Of returns one part's.
func (s Shares) Of(part string) (metrics Metrics) {
	if s != nil {
		metrics = Metrics{}
	}
	for metric, byPart := range s {
		metrics[metric] = byPart[part]
	}
	return metrics
}
