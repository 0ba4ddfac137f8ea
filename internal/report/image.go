package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/attune/attune/internal/report/cell"
)

// writeImage sets the image of the winners beside the baseline's, and says where the gain came from.
func (r Run) writeImage(text *strings.Builder) error {
	image := r.Image
	if image.Changes != nil {
		rows := [][]string{{"the functions that changed most", "baseline", "best", "change"}}
		for _, c := range image.Changes {
			change := fmt.Sprintf("%+.0f", c.Best-c.Baseline)
			rows = append(rows, []string{c.Name, sizeOrNone(c.Baseline), sizeOrNone(c.Best), change})
		}
		text.WriteString("\n")
		if err := writeTable(text, rows); err != nil {
			return err
		}
	}
	rows := [][]string{{image.Name, "baseline", "best", "change"}}
	for _, name := range objectiveFirst(sortedKeys(image.Baseline), r.Objective.Expression) {
		baseline, best := image.Baseline[name], image.Best[name]
		rows = append(rows, []string{name, cell.Number(baseline), cell.Number(best), cell.Change(baseline, best)})
	}
	text.WriteString("\n")
	if err := writeTable(text, rows); err != nil {
		return err
	}
	if image.Notes != nil {
		text.WriteString("\n" + strings.Join(image.Notes, "\n") + "\n")
	}
	return nil
}

func objectiveFirst(metrics []string, objective string) []string {
	i := slices.Index(metrics, objective)
	if i < 0 {
		return metrics
	}
	return slices.Concat([]string{objective}, metrics[:i], metrics[i+1:])
}

// sizeOrNone is for a function that may be inlined everywhere, or unused.
func sizeOrNone(size float64) string {
	if size == 0 {
		return "none"
	}
	return cell.Number(size)
}
