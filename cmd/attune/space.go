package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/attune/attune/core"
	problemfile "github.com/attune/attune/core/problem"
	"github.com/attune/attune/evaluators"
)

func spaceCommand() *cobra.Command {
	var (
		f      problemFlags
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "space " + problemUsage,
		Short: "Count the points, and show what each level and constraint removes",
		RunE: func(cmd *cobra.Command, args []string) error {
			problem, err := readProblem(cmd, args)
			if err != nil {
				return err
			}
			counts, err := f.count(cmd.Context(), problem)
			if err != nil {
				return problem.Locate(err)
			}
			if asJSON {
				return writeJSON(os.Stdout, struct {
					Format int `json:"format"`
					spaceCount
					Targets []spaceCount `json:"targets"`
				}{jsonFormat, counts[0], counts})
			}
			return writeCounts(os.Stdout, counts)
		},
	}
	f.register(cmd)
	cobra.CheckErr(cmd.Flags().MarkHidden("store"))
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the counts as JSON")
	return cmd
}

type spaceCount struct {
	Name         string       `json:"name"`
	Combinations count        `json:"combinations"`
	Valid        count        `json:"valid"`
	Exact        bool         `json:"exact"`
	Levels       []levelCount `json:"levels"`
}

type levelCount struct {
	Name   string     `json:"name"`
	Params []string   `json:"params"`
	Nodes  count      `json:"nodes"`
	Cuts   []cutCount `json:"cuts"`
}

type cutCount struct {
	// Constraint is empty for combinations that have no row.
	Constraint string `json:"constraint"`
	Removed    count  `json:"removed"`
}

// A count is exact up to 2^53, and stops at the largest double.
type count float64

func countOf(x float64) count { return count(min(math.Round(x), math.MaxFloat64)) }

func (c count) String() string {
	if c > 1<<53 {
		return fmt.Sprintf("%.3g", float64(c))
	}
	return humanize.Comma(int64(c))
}

func (f *problemFlags) count(ctx context.Context, problem *problemfile.Problem) (counts []spaceCount, err error) {
	definition, _ := evaluators.Lookup(problem.Use)
	targets := []core.Target{{Name: definition.Name, Space: problem.Setup.Space}}
	// If the file has the whole space, the program to tune need not exist yet.
	if !definition.SpaceInProblem || len(problem.Setup.Space.Params) == 0 {
		o, failure := f.open(ctx, problem)
		if failure != nil {
			return nil, failure
		}
		defer func() { err = errors.Join(err, o.host.Close()) }()
		targets = o.description.Targets
	}
	for _, target := range targets {
		space, err := core.NewSpace(target.Space)
		if err != nil {
			return nil, err
		}
		census := space.Census()
		c := spaceCount{Name: target.Name, Combinations: countOf(census.Combinations), Valid: countOf(census.Valid), Exact: census.Exact}
		for _, level := range census.Levels {
			l := levelCount{Name: level.Name, Params: []string{}, Nodes: countOf(level.Nodes), Cuts: []cutCount{}}
			for _, p := range space.Params[level.First:level.End] {
				l.Params = append(l.Params, p.Name)
			}
			for _, cut := range level.Cuts {
				l.Cuts = append(l.Cuts, cutCount{cut.Constraint, countOf(cut.Removed)})
			}
			c.Levels = append(c.Levels, l)
		}
		counts = append(counts, c)
	}
	return counts, nil
}

func writeCounts(out io.Writer, counts []spaceCount) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	for i, c := range counts {
		if i > 0 {
			fmt.Fprintln(table)
		}
		fmt.Fprintln(table, "nodes\tcombinations removed\t  level, and the constraints checked there")
		for _, level := range c.Levels {
			name := strings.Join(level.Params, ", ")
			if level.Name != strings.Join(level.Params, "+") {
				name = strings.TrimSuffix(level.Name+": "+name, ": ")
			}
			fmt.Fprintf(table, "%v\t\t  %s\n", level.Nodes, name)
			for _, cut := range level.Cuts {
				fmt.Fprintf(table, "\t%v\t    %s\n", cut.Removed, cmp.Or(strings.Join(strings.Fields(cut.Constraint), " "), "(no row in the table)"))
			}
		}
		fmt.Fprintf(table, "\n%s: %v of %v combinations are valid (%.3g%%).\n", c.Name, c.Valid, c.Combinations, float64(c.Valid/c.Combinations*100))
		if !c.Exact {
			fmt.Fprintln(table, "These are estimates from random descents: the constraints are too tangled to count.")
		}
	}
	return table.Flush()
}
