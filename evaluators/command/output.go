package command

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/internal/proc"
)

const (
	// maxLine is the longest last line that is read, and shown the most output
	// that a failure keeps.
	maxLine = 64 << 10
	shown   = 2000
)

// An ending is how a command went.
type ending struct {
	stdout, stderr string
	// status is empty after a success.
	status string
	took   time.Duration
}

// execute runs a command with env added to its environment, and lets the host learn what it reads.
func (e *evaluator) execute(ctx context.Context, command, env []string) (ending, error) {
	stdout := &proc.Tail{Size: maxLine}
	stderr := &proc.Tail{Size: shown}
	result, err := proc.Command{
		Args:        command,
		Dir:         e.setup.Dir,
		Env:         env,
		Stdout:      stdout,
		Stderr:      stderr,
		OutputDelay: 200 * time.Millisecond,
		Traced:      true,
	}.Run(ctx)
	if result.State == nil {
		return ending{}, fmt.Errorf("cannot start %s: %w", command[0], err)
	}
	ended := ending{stdout: stdout.String(), stderr: stderr.String(), took: result.Took}
	if !result.State.Success() {
		ended.status = result.State.String()
	}
	return ended, nil
}

func (end ending) lastLine() string {
	return strings.TrimSpace(strings.TrimPrefix(end.stdout[strings.LastIndexAny(end.stdout, "\r\n")+1:], "\uFEFF"))
}

func (end ending) fail(cause core.Cause, format string, args ...any) *core.Failure {
	output := strings.TrimSpace(end.stderr + "\n" + end.stdout[max(0, len(end.stdout)-shown):])
	return &core.Failure{Cause: cause, Message: fmt.Sprintf(format, args...), Output: output}
}

// limit returns the failure of a command whose last line reports a limit.
func (e *evaluator) limit(end ending) *core.Failure {
	var report struct{ Limit any }
	if json.Unmarshal([]byte(end.lastLine()), &report) != nil {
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
	failure := end.fail(core.CauseLimit, "a limit on %s was passed; points that are no smaller are pruned", strings.Join(names, ", "))
	failure.Limit = names
	return failure
}

// notFinite finds what C and Python print, which JSON does not allow.
var notFinite = regexp.MustCompile(`(?i)"([^"]*)"\s*:\s*([-+]?(?:nan|inf(?:inity)?))\b`)

// read returns the metrics of a run. A last line that holds none is no fault
// here: the objective may need only the time.
func (e *evaluator) read(end ending) (core.Metrics, *core.Failure) {
	const mend = "end its output with a number, or a JSON object of metrics on one line"
	if failure := e.limit(end); failure != nil {
		return nil, failure
	} else if end.status != "" {
		return nil, end.fail(core.CauseRun, "the program ended with %s", end.status)
	}
	metrics, line := core.Metrics{"seconds": end.took.Seconds()}, end.lastLine()
	if value, err := strconv.ParseFloat(strings.Replace(line, "-nan", "nan", 1), 64); err == nil || math.IsInf(value, 0) {
		if math.IsNaN(value) || math.IsInf(value, 0) {
			return nil, end.fail(core.CauseRun, "the program printed %s, which is not a finite number; print one, or exit with a status other than 0", line)
		}
		metrics["value"] = value
	} else if strings.HasPrefix(line, "{") {
		var object map[string]any
		if match := notFinite.FindStringSubmatch(line); match != nil {
			return nil, end.fail(core.CauseRun, "the program printed %s for %s, which is not a finite number; print one, or exit with a status other than 0", match[2], match[1])
		} else if err := json.Unmarshal([]byte(line), &object); err != nil {
			return nil, end.fail(core.CauseRun, "the program's last line is not JSON (%v); %s", err, mend)
		}
		for name, value := range object {
			if number, ok := value.(float64); ok {
				metrics[name] = number
			}
		}
	}
	for _, name := range e.setup.Needs {
		if _, ok := metrics[name]; ok {
			continue
		} else if len(metrics) == 1 {
			return nil, end.fail(core.CauseRun, "the program's last line, %.80q, holds no number for the metric %q; %s", line, name, mend)
		}
		return nil, end.fail(core.CauseRun, "the program gave no number for the metric %q%s", name, usage.Suggest(name, slices.Collect(maps.Keys(metrics))))
	}
	return metrics, nil
}
