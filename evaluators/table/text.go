package table

import (
	"compress/gzip"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/evaluators/internal/setting"
)

const (
	maxBytes = 64 << 20
	// The header must be among the first rows.
	maxTitleRows = 50
	separators   = ",;\t|"
)

func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("%w; paths are relative to the problem file", errors.Unwrap(err))
	}
	defer file.Close()
	var in io.Reader = file
	if strings.EqualFold(filepath.Ext(path), ".gz") {
		if in, err = gzip.NewReader(file); err != nil {
			return "", err
		}
	}
	var text strings.Builder
	if _, err = io.Copy(&text, io.LimitReader(transform.NewReader(in, unicode.BOMOverride(unicode.UTF8.NewDecoder())), maxBytes+1)); text.Len() > maxBytes {
		return "", errors.New("is larger than the limit of 64 MiB for a table, unpacked")
	}
	return text.String(), err
}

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
	s.Comma, s.FieldsPerRecord, s.TrimLeadingSpace = separator, -1, separator != '\t'
	return s
}

// advance takes the next row for the header.
func (s *sheet) advance() {
	s.header, _, _ = s.next() // A row that cannot be read is no header.
	s.skipped++
}

// again returns the same rows, to be read apart.
func (s sheet) again() sheet {
	second := newSheet(s.text, s.Comma)
	for range s.skipped {
		second.advance()
	}
	return second
}

// next returns a row that is not empty, with its cells trimmed.
func (s sheet) next() (cells []string, line int, err error) {
	for !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" }) {
		if cells, err = s.Read(); err != nil {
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

// findHeader takes the first row that names every metric, whichever separator
// makes it so. That passes over titles, and settles the separator.
func findHeader(text string, metrics []string) (sheet, error) {
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	var widest sheet
	for _, separator := range separators {
		for s := newSheet(text, separator); s.skipped < maxTitleRows; {
			s.advance()
			if len(s.header) > len(metrics) && !slices.ContainsFunc(metrics, func(name string) bool { return s.column(name) < 0 }) {
				return s, nil
			} else if len(s.header) > len(widest.header) {
				widest = s
			}
		}
	}
	if missing := slices.IndexFunc(metrics, func(name string) bool { return widest.column(name) < 0 }); missing >= 0 && len(widest.header) > 1 && !strings.ContainsAny(text, "\x00") {
		return widest, setting.Errorf("metrics", "the table has no column %q%s", metrics[missing], usage.Suggest(metrics[missing], widest.header))
	}
	return widest, errors.New("has no header that names the metrics and a parameter; save it as CSV in UTF-8, and end the name of a gzipped file with .gz")
}
