package table

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// A numberReader reads numbers with either decimal mark, and with or without
// groups of thousands.
type numberReader struct {
	// mark is the decimal mark, if it is known.
	mark string
	// expectsPoint says that the separator goes with a decimal point.
	expectsPoint bool
	// ambiguous describes the first number that either mark could have written.
	ambiguous string
}

var (
	spaces = strings.NewReplacer("\u00a0", "", "\u202f", "", "\u2009", "", "\u2212", "-")
	forms  = map[string]*regexp.Regexp{
		".": regexp.MustCompile(`^[-+]?(\d*|[1-9]\d{0,2}([,' ]\d{3})+)(\.\d*)?([eE][-+]?\d+)?$`),
		",": regexp.MustCompile(`^[-+]?(\d*|[1-9]\d{0,2}([.' ]\d{3})+)(,\d*)?([eE][-+]?\d+)?$`),
	}
	normalisers = map[string]*strings.Replacer{
		".": strings.NewReplacer(",", "", "'", "", " ", ""),
		",": strings.NewReplacer(".", "", "'", "", " ", "", ",", "."),
	}
)

// newNumberReader takes the mark from the first cell that only one mark fits.
func newNumberReader(mark string, s sheet) numberReader {
	for s = s.reread(); mark == ""; {
		cells, _, err := s.next()
		if err != nil {
			break
		}
		for _, cell := range cells {
			if !strings.ContainsAny(cell, ".,") {
				continue
			}
			_, point := parseNumber(cell, ".")
			if _, comma := parseNumber(cell, ","); point && !comma {
				mark = "."
			} else if comma && !point {
				mark = ","
			}
		}
	}
	return numberReader{mark: mark, expectsPoint: s.Comma != ';'}
}

func parseNumber(cell, mark string) (float64, bool) {
	// Nearly every cell is this simple.
	rest := strings.TrimFunc(cell, func(r rune) bool { return '0' <= r && r <= '9' })
	if rest == mark || rest == "" {
		x, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
		return x, err == nil
	}
	cell = spaces.Replace(cell)
	x, err := strconv.ParseFloat(normalisers[mark].Replace(cell), 64)
	return x, err == nil && !math.IsInf(x, 0) && forms[mark].MatchString(cell)
}

func (n *numberReader) read(cell string, line int) (float64, bool) {
	if n.mark != "" {
		return parseNumber(cell, n.mark)
	}
	x, ok := parseNumber(cell, ".")
	if !strings.ContainsAny(cell, ".,") {
		return x, ok
	}
	other, _ := parseNumber(cell, ",")
	if ok && other != x && n.ambiguous == "" && (!n.expectsPoint || strings.Contains(cell, ",")) {
		n.ambiguous = fmt.Sprintf("line %d: %s may be %v or %v", line, cell, x, other)
	}
	return x, ok
}

// checkUnambiguous refuses a table whose numbers are in doubt.
func (n *numberReader) checkUnambiguous() error {
	if n.ambiguous == "" {
		return nil
	}
	return fmt.Errorf(`%s; set decimal = "." or decimal = "," in [evaluator]`, n.ambiguous)
}
