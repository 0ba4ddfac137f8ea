package table

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/space"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/evaluators/internal/setting"
)

// A parser reads a CSV file.
type parser struct {
	settings
	sheet
	*measurements
	numbers     numberReader
	metricCells []int
	// These are -1 if the table has no such column.
	buildTimeCell, runTimeCell int
}

func (s settings) parse(text string) (*measurements, error) {
	sheet, err := findHeader(text, s.Metrics)
	if err != nil {
		return nil, err
	}
	p := &parser{settings: s, sheet: sheet, measurements: &measurements{}, numbers: newNumberReader(s.Decimal, sheet)}
	if err := p.readHeader(); err != nil {
		return nil, err
	}
	p.rows.params = len(p.columns)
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
	if s.hasTimes() {
		p.fingerprint = core.HashOf(p.fingerprint.String(), s.BuildTime, s.RunTime, s.TimeUnit)
	}
	return p.measurements, p.numbers.checkUnambiguous()
}

func (p *parser) readHeader() error {
	taken := make([]bool, len(p.header))
	for i, name := range slices.Concat(p.Metrics, p.Ignore) {
		cell := p.column(name)
		if cell < 0 {
			return setting.Errorf("ignore", "the table has no column %q%s", name, usage.Suggest(name, p.header))
		}
		taken[cell] = true
		if i < len(p.Metrics) {
			p.metricCells = append(p.metricCells, cell)
		}
	}
	var err error
	p.buildTimeCell, err = p.findTimeColumn("build_time", p.BuildTime, taken)
	if err != nil {
		return err
	}
	p.runTimeCell, err = p.findTimeColumn("run_time", p.RunTime, taken)
	if err != nil {
		return err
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

// findTimeColumn returns the cell of the column that a key names, and marks it as taken. It is -1 for no name.
func (p *parser) findTimeColumn(key, name string, taken []bool) (int, error) {
	if name == "" {
		return -1, nil
	}
	cell := p.column(name)
	if cell < 0 {
		return 0, setting.Errorf(key, "the table has no column %q%s", name, usage.Suggest(name, p.header))
	}
	taken[cell] = true
	return cell, nil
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
	for k, c := range p.columns {
		if cells[c.cell] == "" {
			return fmt.Errorf("the parameter %s is empty; fill it in, remove the line, or list the column in ignore", c.Name)
		}
		at[k] = c.add(p.value(cells[c.cell], line))
	}
	result, err := p.readResult(cells, line)
	if err != nil {
		return err
	}
	if first, repeated := p.rows.find(at); repeated && !p.Repeats {
		return fmt.Errorf("repeats the parameters of line %d; keep one row for each point, "+
			"or set repeats = true if they are repeated measurements", p.rows.lines[first])
	}
	p.add(line, at, result)
	return nil
}

func (p *parser) readResult(cells []string, line int) (result, error) {
	var r result
	for i, cell := range p.metricCells {
		number, ok := p.numbers.read(cells[cell], line)
		if cells[cell] == "" {
			r.outcome = emptyMetric
		} else if !ok {
			const advice = "leave the cell empty for a failed trial"
			return r, fmt.Errorf("%s is %.40q, which is not a finite number; %s", p.header[cell], cells[cell], advice)
		}
		r.metrics = append(r.metrics, metric{name: p.Metrics[i], value: number})
	}
	var err error
	r.buildSeconds, err = p.readSeconds(cells, p.buildTimeCell, line)
	if err != nil {
		return r, err
	}
	r.runSeconds, err = p.readSeconds(cells, p.runTimeCell, line)
	return r, err
}

// readSeconds takes an empty cell, and a column that the table lacks, for no time.
func (p *parser) readSeconds(cells []string, cell, line int) (float64, error) {
	if cell < 0 || cells[cell] == "" {
		return 0, nil
	}
	number, ok := p.numbers.read(cells[cell], line)
	if !ok || number < 0 {
		return 0, fmt.Errorf("%s is %.40q, which is no time; give a number, or leave it empty", p.header[cell], cells[cell])
	}
	return number * secondsPerUnit[p.TimeUnit], nil
}

// value takes 16.0 for 16, and keeps a fraction as a name.
func (p *parser) value(cell string, line int) core.Value {
	switch x, ok := p.numbers.read(cell, line); {
	case !ok && (strings.EqualFold(cell, "true") || strings.EqualFold(cell, "false")):
		// Spreadsheets change their case.
		return core.Value{Name: strings.ToLower(cell)}
	case !ok || math.Abs(x) > 1<<53:
		return core.Value{Name: cell}
	default:
		return space.NumberValue(x)
	}
}
