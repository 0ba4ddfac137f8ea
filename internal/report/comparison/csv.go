package comparison

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"

	"github.com/attune/attune/internal/report/cell"
)

const csvHeader = "problem,strategy,seed,trial,best,seconds"

// WriteCSV writes a row for each trial of each run.
func (r *Report) WriteCSV(out io.Writer) error {
	rows := [][]string{strings.Split(csvHeader, ",")}
	for _, run := range r.runs() {
		for i, best := range run.Curve {
			rows = append(rows, []string{
				cell.Text(run.Problem),
				cell.Text(run.Strategy),
				strconv.FormatInt(run.Seed, 10),
				strconv.Itoa(i + 1),
				cell.Exact(float64(best)),
				cell.Exact(run.Seconds[i]),
			})
		}
	}
	return csv.NewWriter(out).WriteAll(rows)
}
