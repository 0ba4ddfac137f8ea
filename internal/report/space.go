package report

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"github.com/attune/attune/core"
)

// A SpaceCount is the size of one target's space, level by level.
type SpaceCount struct {
	Name         string `json:"name"`
	Combinations count  `json:"combinations"`
	Valid        count  `json:"valid"`
	Exact        bool   `json:"exact"`
	// Reals names the real parameters.
	Reals  []string     `json:"reals,omitempty"`
	Levels []levelCount `json:"levels"`
}

type levelCount struct {
	Name   string     `json:"name"`
	Params []string   `json:"params"`
	Nodes  count      `json:"nodes"`
	Cuts   []cutCount `json:"cuts"`
}

type cutCount struct {
	// Constraint is empty for combinations that have no row, and for those that differ only in the parameter Inactive.
	Constraint string `json:"constraint"`
	Inactive   string `json:"inactive,omitempty"`
	Removed    count  `json:"removed"`
}

// A count is exact up to 2^53, and stops at the largest double.
type count float64

func countOf(x float64) count {
	if math.IsNaN(x) {
		return math.MaxFloat64 // It came of counts that were too large themselves.
	}
	return count(min(math.Round(x), math.MaxFloat64))
}

func (c count) String() string {
	if c > 1<<53 {
		return fmt.Sprintf("%.3g", float64(c))
	}
	return humanize.Comma(int64(c))
}

// CountSpace may take some seconds on a large space.
func CountSpace(target string, s *core.Space) SpaceCount {
	census := s.Census()
	c := SpaceCount{
		Name:         target,
		Combinations: countOf(census.Combinations),
		Valid:        countOf(census.Valid),
		Exact:        census.Exact,
	}
	for _, level := range census.Levels {
		l := levelCount{Name: level.Name, Params: []string{}, Nodes: countOf(level.Nodes), Cuts: []cutCount{}}
		for _, p := range s.Params[level.First:level.End] {
			l.Params = append(l.Params, p.Name)
			if p.Real != nil {
				c.Reals = append(c.Reals, p.Name)
			}
		}
		for _, cut := range level.Cuts {
			l.Cuts = append(l.Cuts, cutCount{cut.Constraint, cut.Inactive, countOf(cut.Removed)})
		}
		c.Levels = append(c.Levels, l)
	}
	return c
}

// WriteSpaces shows the counts of a problem's targets. The JSON has the first of them at its top as well.
func WriteSpaces(out io.Writer, counts []SpaceCount, asJSON bool) error {
	if asJSON {
		return encodeJSON(out, struct {
			Format int `json:"format"`
			SpaceCount
			Targets []SpaceCount `json:"targets"`
		}{jsonFormat, counts[0], counts})
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	for i, c := range counts {
		if i > 0 {
			fmt.Fprintln(table)
		}
		c.write(table)
	}
	return table.Flush()
}

func (c SpaceCount) write(table *tabwriter.Writer) {
	fmt.Fprintln(table, "nodes\tcombinations removed\t  level, and the constraints checked there")
	for _, level := range c.Levels {
		name := strings.Join(level.Params, ", ")
		if level.Name != strings.Join(level.Params, "+") {
			name = strings.TrimSuffix(level.Name+": "+name, ": ")
		}
		fmt.Fprintf(table, "%v\t\t  %s\n", level.Nodes, name)
		for _, cut := range level.Cuts {
			onOneLine := strings.Join(strings.Fields(cut.Constraint), " ")
			if cut.Inactive != "" {
				onOneLine = "(differ only in " + cut.Inactive + ", where that is inactive)"
			}
			fmt.Fprintf(table, "\t%v\t    %s\n", cut.Removed, cmp.Or(onOneLine, "(no row in the table)"))
		}
	}
	percent := float64(c.Valid / c.Combinations * 100)
	fmt.Fprintf(table, "\n%s: %v of %v combinations are valid (%.3g%%).\n", c.Name, c.Valid, c.Combinations, percent)
	if c.Reals != nil {
		fmt.Fprintf(table, "Each real parameter counts as a billion steps: %s.\n", strings.Join(c.Reals, ", "))
	}
	if !c.Exact {
		fmt.Fprintln(table, "These are estimates from random descents: the constraints are too tangled to count.")
	}
}
