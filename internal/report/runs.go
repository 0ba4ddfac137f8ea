package report

import (
	"io"
	"math"
	"strconv"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/attune/attune/core/store"
	"github.com/attune/attune/internal/report/cell"
)

// A listedRun is one line of the list of a store's runs.
type listedRun struct {
	ID        int       `json:"id"`
	Started   time.Time `json:"started"`
	Problem   string    `json:"problem"`
	Strategy  string    `json:"strategy"`
	Seed      int64     `json:"seed"`
	Objective string    `json:"objective"`
	Trials    int       `json:"trials"`
	State     string    `json:"state"`
	Best      *float64  `json:"best"`

	change   string
	compared bool
}

// WriteRuns lists the runs of a store.
func WriteRuns(out io.Writer, runs []store.Run, asJSON bool) error {
	listed := []listedRun{}
	for _, run := range runs {
		listed = append(listed, listRun(run))
	}
	if asJSON {
		return encodeJSON(out, map[string]any{"format": jsonFormat, "runs": listed})
	}
	rows := [][]string{{"run", "started", "problem", "strategy", "seed", "trials", "state", "best", "change"}}
	for _, l := range listed {
		rows = append(rows, l.cells())
	}
	return writeTable(out, rows)
}

func listRun(run store.Run) listedRun {
	l := listedRun{
		ID:        run.ID,
		Started:   run.Started,
		Problem:   run.Problem,
		Strategy:  run.Strategy,
		Seed:      int64(run.Seed),
		Objective: run.Objective.String(),
		Trials:    run.Trials,
		compared:  run.Compared,
	}
	switch {
	case run.Compared:
		l.State = "comparison"
	case run.Result == nil:
		l.State = "unfinished"
	default:
		l.State = "finished"
		baseline, best := totals(run.Result.Targets)
		l.change = cell.Change(baseline, best)
		if !math.IsNaN(best) {
			l.Best = &best
		}
	}
	return l
}

func (l listedRun) cells() []string {
	best := "-"
	if l.Best != nil {
		best = cell.Number(*l.Best)
	}
	trials := strconv.Itoa(l.Trials)
	if l.compared {
		trials = "-"
	}
	return []string{
		strconv.Itoa(l.ID),
		l.Started.Format("2006-01-02 15:04"),
		shellescape.StripUnsafe(l.Problem),
		shellescape.StripUnsafe(l.Strategy),
		strconv.FormatInt(l.Seed, 10),
		trials,
		l.State,
		best,
		l.change,
	}
}
