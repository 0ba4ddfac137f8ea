// Package cell writes values for people, and for their spreadsheets.
package cell

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Text keeps a spreadsheet from taking a name for a formula.
func Text(name string) string {
	if strings.IndexAny(name, "=+-@\t\r") == 0 {
		return "'" + name
	}
	return name
}

// Exact gives all the digits, or nothing for what is no number.
func Exact(x float64) string {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return ""
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}

// Number gives a whole number in full, six digits of another, and a dash for what is none.
func Number(x float64) string {
	switch {
	case math.IsNaN(x) || math.IsInf(x, 0):
		return "-"
	case x == math.Trunc(x) && math.Abs(x) < 1e15:
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', 6, 64)
}

// Change is a percentage of the baseline. It is empty where that has no meaning.
func Change(baseline, best float64) string {
	percent := 100 * (best - baseline) / math.Abs(baseline)
	if math.IsNaN(percent) || math.IsInf(percent, 0) {
		return ""
	}
	return fmt.Sprintf("%+.1f%%", percent)
}
