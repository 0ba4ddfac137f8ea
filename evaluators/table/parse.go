package table

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/attune/attune/core"
)

// measurements are the content of a table.
type measurements struct {
	columns []*column
	rows    []row
	// byKey finds a row by its indices.
	byKey       map[string]int
	fingerprint core.Hash
}

// A column is a parameter, with its values as they first appear.
type column struct {
	core.Param
	cell    int
	indices map[core.Value]int
}

type row struct {
	line int
	at   []int
	// metrics is nil if one was empty.
	metrics []float64
}

func key(at []int) string {
	var key []byte
	for _, i := range at {
		key = binary.AppendUvarint(key, uint64(i))
	}
	return string(key)
}

func (m *measurements) find(p core.Point) (row, bool) {
	at := make([]int, len(m.columns))
	for k, c := range m.columns {
		var ok bool
		if at[k], ok = c.indices[p.Params[c.Name]]; !ok {
			return row{}, false
		}
	}
	r, ok := m.byKey[key(at)]
	return m.rows[r], ok
}

type parser struct {
	sheet
	*measurements
	numbers     numberReader
	metricCells []int
}

func (s settings) parse(text string) (*measurements, error) {
	sheet, err := findHeader(text, s.Metrics)
	if err != nil {
		return nil, err
	}
	p := &parser{sheet: sheet, measurements: &measurements{byKey: map[string]int{}}, numbers: newNumberReader(s.Decimal, sheet)}
	if err := p.readHeader(s); err != nil {
		return nil, err
	}
	for {
		cells, line, err := p.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("%w; mend the quotes there", err)
		}
		if err := p.readRow(cells, line); err != nil {
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
	}
	if len(p.rows) == 0 {
		return nil, errors.New("has no rows below its header")
	}
	p.fingerprint = core.HashOf(text, fmt.Sprintf("%q %q %q", s.Metrics, s.Ignore, s.Decimal))
	return p.measurements, p.numbers.settle()
}

func (p *parser) readHeader(s settings) error {
	taken := make([]bool, len(p.header))
	for i, name := range slices.Concat(s.Metrics, s.Ignore) {
		cell := p.column(name)
		if cell < 0 {
			return wrong("ignore", "the table has no column %q%s", name, core.Suggest(name, p.header))
		}
		if taken[cell] = true; i < len(s.Metrics) {
			p.metricCells = append(p.metricCells, cell)
		}
	}
	for cell, name := range p.header {
		switch {
		case name == "":
		case slices.Index(p.header, name) < cell:
			return fmt.Errorf("has two columns named %q; rename one", name)
		case !taken[cell]:
			p.columns = append(p.columns, &column{core.Param{Name: name}, cell, map[core.Value]int{}})
		}
	}
	if len(p.columns) == 0 {
		return errors.New("has no column left for a parameter")
	}
	return nil
}

func (p *parser) readRow(cells []string, line int) error {
	for cell, text := range cells {
		if text != "" && (cell >= len(p.header) || p.header[cell] == "") {
			return fmt.Errorf("%.40q is in column %d, which has no name in the header; name the column, or quote a cell that holds the separator", text, cell+1)
		}
	}
	// Some programs leave out the empty cells at the end of a row.
	cells = append(cells, make([]string, max(0, len(p.header)-len(cells)))...)
	r := row{line: line, at: make([]int, len(p.columns)), metrics: make([]float64, len(p.metricCells))}
	for k, c := range p.columns {
		if cells[c.cell] == "" {
			return fmt.Errorf("the parameter %s is empty; fill it in, remove the line, or list the column in ignore", c.Name)
		}
		value := p.value(cells[c.cell], line)
		if _, known := c.indices[value]; !known {
			c.indices[value], c.Values = len(c.Values), append(c.Values, value)
		}
		r.at[k] = c.indices[value]
	}
	for i, cell := range p.metricCells {
		var ok bool
		if r.metrics[i], ok = p.numbers.read(cells[cell], line); !ok && cells[cell] != "" {
			return fmt.Errorf("%s is %.40q, which is not a finite number; leave the cell empty for a failed trial", p.header[cell], cells[cell])
		}
	}
	if slices.ContainsFunc(p.metricCells, func(cell int) bool { return cells[cell] == "" }) {
		r.metrics = nil
	}
	if first, repeated := p.byKey[key(r.at)]; repeated {
		return fmt.Errorf("repeats the parameters of line %d; keep one row for each point", p.rows[first].line)
	}
	p.byKey[key(r.at)], p.rows = len(p.rows), append(p.rows, r)
	return nil
}

// value takes 16.0 for 16, and keeps a fraction as a name.
func (p *parser) value(cell string, line int) core.Value {
	switch x, ok := p.numbers.read(cell, line); {
	case !ok && (strings.EqualFold(cell, "true") || strings.EqualFold(cell, "false")): // Spreadsheets change their case.
		return core.Value{Name: strings.ToLower(cell)}
	case !ok || math.Abs(x) > 1<<53:
		return core.Value{Name: cell}
	case x == math.Trunc(x):
		return core.Value{Int: int64(x)}
	default:
		return core.Value{Name: strconv.FormatFloat(x, 'g', -1, 64)}
	}
}
