package table

import (
	"encoding/csv"
	"errors"
	"slices"
	"strings"

	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/evaluators/internal/setting"
)

const (
	// The header must be among the first rows.
	maxTitleRows = 50
	separators   = ",;\t|"
)

// A sheet is the rows of a table, from its header on.
type sheet struct {
	*csv.Reader
	text   string
	header []string
	// skipped counts the rows up to and including the header.
	skipped int
}

func newSheet(text string, separator rune) sheet {
	s := sheet{Reader: csv.NewReader(strings.NewReader(text)), text: text}
	s.Comma = separator
	s.FieldsPerRecord = -1
	s.TrimLeadingSpace = separator != '\t'
	return s
}

// nextAsHeader takes the next row for the header.
func (s *sheet) nextAsHeader() {
	s.header, _, _ = s.next() // A row that cannot be read is no header.
	s.skipped++
}

// reread returns the same rows, to be read apart.
func (s sheet) reread() sheet {
	second := newSheet(s.text, s.Comma)
	for range s.skipped {
		second.nextAsHeader()
	}
	return second
}

// next returns a row that is not empty, with its cells trimmed.
func (s sheet) next() (cells []string, line int, err error) {
	for !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" }) {
		cells, err = s.Read()
		if err != nil {
			return nil, 0, err
		}
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
	}
	line, _ = s.FieldPos(0)
	return cells, line, nil
}

func (s sheet) column(name string) int {
	if i := slices.Index(s.header, name); i >= 0 {
		return i
	}
	return slices.IndexFunc(s.header, func(cell string) bool { return strings.EqualFold(cell, name) })
}

// firstMissing returns the index of the first name that is no column, or -1.
func (s sheet) firstMissing(names []string) int {
	return slices.IndexFunc(names, func(name string) bool { return s.column(name) < 0 })
}

// findHeader takes the first row that names every metric, whichever separator
// makes it so. That passes over titles, and settles the separator.
func findHeader(text string, metrics []string) (sheet, error) {
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	var widest sheet
	for _, separator := range separators {
		for s := newSheet(text, separator); s.skipped < maxTitleRows; {
			s.nextAsHeader()
			if len(s.header) > len(metrics) && s.firstMissing(metrics) < 0 {
				return s, nil
			}
			if len(s.header) > len(widest.header) {
				widest = s
			}
		}
	}
	missing := widest.firstMissing(metrics)
	if missing >= 0 && len(widest.header) > 1 && !strings.ContainsAny(text, "\x00") {
		return widest, setting.Errorf("metrics", "the table has no column %q%s",
			metrics[missing], usage.Suggest(metrics[missing], widest.header))
	}
	return widest, errors.New("has no header that names the metrics and a parameter; " +
		"save it as CSV in UTF-8, and end the name of a gzipped file with .gz")
}
