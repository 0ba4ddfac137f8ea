package table

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/evaluators/internal/setting"
)

// measurements are the content of a table.
type measurements struct {
	columns     []*column
	rows        rows
	fingerprint core.Hash
}

// find returns the number of a point's row.
func (m *measurements) find(p core.Point) (int, bool) {
	at := make([]int32, len(m.columns))
	for k, c := range m.columns {
		index, ok := c.find(p.Params[c.Name])
		if !ok {
			return 0, false
		}
		at[k] = index
	}
	return m.rows.find(at)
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
	p := &parser{sheet: sheet, measurements: &measurements{}, numbers: newNumberReader(s.Decimal, sheet)}
	if err := p.readHeader(s); err != nil {
		return nil, err
	}
	p.rows = rows{params: len(p.columns), metrics: len(p.metricCells)}
	for {
		cells, line, err := p.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, fmt.Errorf("%w; mend the quotes there", err)
		}
		if err := p.readRow(cells, line); err != nil {
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
	}
	if p.rows.len() == 0 {
		return nil, errors.New("has no rows below its header")
	}
	p.fingerprint = core.HashOf(text, fmt.Sprintf("%q %q %q", s.Metrics, s.Ignore, s.Decimal))
	return p.measurements, p.numbers.checkUnambiguous()
}

func (p *parser) readHeader(s settings) error {
	taken := make([]bool, len(p.header))
	for i, name := range slices.Concat(s.Metrics, s.Ignore) {
		cell := p.column(name)
		if cell < 0 {
			return setting.Errorf("ignore", "the table has no column %q%s", name, usage.Suggest(name, p.header))
		}
		taken[cell] = true
		if i < len(s.Metrics) {
			p.metricCells = append(p.metricCells, cell)
		}
	}
	for cell, name := range p.header {
		switch {
		case name == "":
		case slices.Index(p.header, name) < cell:
			return fmt.Errorf("has two columns named %q; rename one", name)
		case !taken[cell]:
			p.columns = append(p.columns, &column{Param: core.Param{Name: name}, cell: cell})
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
			return fmt.Errorf("%.40q is in column %d, which has no name in the header; "+
				"name the column, or quote a cell that holds the separator", text, cell+1)
		}
	}
	// Some programs leave out the empty cells at the end of a row.
	cells = append(cells, make([]string, max(0, len(p.header)-len(cells)))...)
	at := make([]int32, len(p.columns))
	metrics := make([]float64, len(p.metricCells))
	for k, c := range p.columns {
		if cells[c.cell] == "" {
			return fmt.Errorf("the parameter %s is empty; fill it in, remove the line, or list the column in ignore", c.Name)
		}
		at[k] = c.add(p.value(cells[c.cell], line))
	}
	for i, cell := range p.metricCells {
		number, ok := p.numbers.read(cells[cell], line)
		if cells[cell] == "" {
			number = math.NaN()
		} else if !ok {
			const advice = "leave the cell empty for a failed trial"
			return fmt.Errorf("%s is %.40q, which is not a finite number; %s", p.header[cell], cells[cell], advice)
		}
		metrics[i] = number
	}
	if first, repeated := p.rows.find(at); repeated {
		return fmt.Errorf("repeats the parameters of line %d; keep one row for each point", p.rows.lines[first])
	}
	p.rows.add(line, at, metrics)
	return nil
}

// value takes 16.0 for 16, and keeps a fraction as a name.
func (p *parser) value(cell string, line int) core.Value {
	switch x, ok := p.numbers.read(cell, line); {
	case !ok && (strings.EqualFold(cell, "true") || strings.EqualFold(cell, "false")):
		// Spreadsheets change their case.
		return core.Value{Name: strings.ToLower(cell)}
	case !ok || math.Abs(x) > 1<<53:
		return core.Value{Name: cell}
	case x == math.Trunc(x):
		return core.Value{Int: int64(x)}
	default:
		return core.Value{Name: strconv.FormatFloat(x, 'g', -1, 64)}
	}
}
