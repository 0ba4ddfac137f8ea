package app

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/internal/outfile"
	"github.com/attune/attune/internal/report/comparison"
	"github.com/attune/attune/strategies"
)

// maxComparedTrials bounds the trials of a comparison, whose curves are in memory.
const maxComparedTrials = 50_000_000

// CompareOptions are those of [Compare]. Each of its StrategyOptions begins with a strategy's name and a dot.
type CompareOptions struct {
	SearchOptions
	// Strategies are each as [RunOptions.Strategy].
	Strategies []string
	Seeds      int
	// HTML and CSV are files for those reports. Each may be empty.
	HTML, CSV string
}

// GeneralStrategies returns the names of the built-in strategies that suit any problem.
func GeneralStrategies() []string {
	var names []string
	for _, d := range strategies.All() {
		if !d.Specialized {
			names = append(names, d.Name)
		}
	}
	return names
}

// Validate refuses options that do not suit a comparison on the named problems.
func (o CompareOptions) Validate(problems []string) error {
	switch {
	case o.Seeds < 1 || o.Budget < 1:
		return usage.Errorf("--seeds and --budget must be at least 1")
	case len(o.Strategies) == 0:
		return usage.Errorf("--strategies must name some of %s", strings.Join(strategies.Names(), ", "))
	case float64(o.Seeds)*float64(o.Budget)*float64(len(o.Strategies)*len(problems)) > maxComparedTrials:
		const format = "this comparison passes the limit of %d trials in all; lower --seeds or --budget"
		return usage.Errorf(format, maxComparedTrials)
	}
	for _, list := range [][]string{o.Strategies, problems} {
		for i, name := range list {
			if slices.Index(list, name) < i {
				return usage.Errorf("%s is named twice; keep one", name)
			}
		}
	}
	for _, option := range o.StrategyOptions {
		takesIt := func(strategy string) bool { return strings.HasPrefix(option, optionPrefix(strategy)) }
		if !slices.ContainsFunc(o.Strategies, takesIt) {
			const format = "--option %s: must begin with one of the strategies compared, as in ga.population=10"
			return usage.Errorf(format, option)
		}
	}
	if err := o.checkReportFiles(); err != nil {
		return err
	}
	return o.SearchOptions.Validate()
}

func (o CompareOptions) checkReportFiles() error {
	if o.HTML != "" && filepath.Clean(o.HTML) == filepath.Clean(o.CSV) {
		return usage.Errorf("--html and --csv both name %s; give each its own file", o.HTML)
	}
	if err := outfile.CheckOutput("--html", o.HTML, comparison.IsReport); err != nil {
		return err
	}
	return outfile.CheckOutput("--csv", o.CSV, comparison.IsReport)
}

// optionsOf returns the options that are for a strategy, without its name.
func (o CompareOptions) optionsOf(strategy string) []string {
	var own []string
	for _, option := range o.StrategyOptions {
		if rest, ok := strings.CutPrefix(option, optionPrefix(strategy)); ok {
			own = append(own, rest)
		}
	}
	return own
}

func optionPrefix(strategy string) string {
	name, _ := splitOptions(strategy)
	return shortName(name) + "."
}
