package command

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/attune/attune/core"
)

// limitFailure returns the failure of a command whose last line reports a limit.
func (e *evaluator) limitFailure(run execution) *core.Failure {
	var report struct{ Limit any }
	if json.Unmarshal([]byte(run.lastLine()), &report) != nil {
		return nil
	}
	var names []string
	switch limit := report.Limit.(type) {
	case bool:
		if limit {
			names = e.paramNames()
		}
	case string:
		names = []string{limit}
	case []any:
		for _, name := range limit {
			names = append(names, fmt.Sprint(name))
		}
	}
	if names == nil {
		return nil
	}
	failure := run.fail(core.CauseLimit, "a limit on %s was passed; points that are no smaller are pruned",
		strings.Join(names, ", "))
	failure.Limit = names
	return failure
}

// notFinite finds what C and Python print, which JSON does not allow.
var notFinite = regexp.MustCompile(`(?i)"([^"]*)"\s*:\s*([-+]?(?:nan|inf(?:inity)?))\b`)

const (
	adviceOnFormat = "end its output with a number, or a JSON object of metrics on one line"
	adviceOnFinite = "which is not a finite number; print one, or exit with a status other than 0"
)

// readMetrics returns those of a run. A last line that holds none is no fault
// here: the objective may need only the time.
func (e *evaluator) readMetrics(run execution) (core.Metrics, *core.Failure) {
	if failure := e.limitFailure(run); failure != nil {
		return nil, failure
	}
	if run.status != "" {
		return nil, run.fail(core.CauseRun, "the program ended with %s", run.status)
	}
	metrics := core.Metrics{"seconds": run.took.Seconds()}
	line := run.lastLine()
	if err := parseMetrics(line, metrics); err != nil {
		return nil, run.fail(core.CauseRun, "%v", err)
	}
	// If it has printed only other metrics, the search says so, and sees whether any trial has this one.
	for _, name := range e.setup.Needs {
		if _, ok := metrics[name]; !ok && len(metrics) == 1 {
			return nil, run.fail(core.CauseRun, "the program's last line, %.80q, holds no number for the metric %q; %s",
				line, name, adviceOnFormat)
		}
	}
	return metrics, nil
}

// parseMetrics adds the metrics of a line that is a number or a JSON object.
func parseMetrics(line string, metrics core.Metrics) error {
	value, err := strconv.ParseFloat(strings.Replace(line, "-nan", "nan", 1), 64)
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return fmt.Errorf("the program printed %s, %s", line, adviceOnFinite)
	}
	if err == nil {
		metrics["value"] = value
		return nil
	}
	if !strings.HasPrefix(line, "{") {
		return nil
	}
	if match := notFinite.FindStringSubmatch(line); match != nil {
		return fmt.Errorf("the program printed %s for %s, %s", match[2], match[1], adviceOnFinite)
	}
	var object map[string]any
	if err := json.Unmarshal([]byte(line), &object); err != nil {
		return fmt.Errorf("the program's last line is not JSON (%w); %s", err, adviceOnFormat)
	}
	for name, value := range object {
		if number, ok := value.(float64); ok {
			metrics[name] = number
		}
	}
	return nil
}
