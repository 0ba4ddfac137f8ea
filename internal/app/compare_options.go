package app

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/internal/ranking"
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
	// Time limits each run, beside Budget. A Cutoff with an End stands for both.
	Time   time.Duration
	Cutoff ranking.Cutoff
	// RandomRuns is the number of budgets' worth of random points that stand for a space which is no table.
	RandomRuns int
	// Means is that of a [search.Plan], and FinalOnly that of a [ranking.Study].
	Means, FinalOnly bool
	Files            ComparisonFiles
}

// UsualStrategies returns the names of the built-in strategies that suit any problem. If some
// problem has several objectives, it adds those that are made for that.
func UsualStrategies(problems []NamedProblem) []string {
	hasFront := slices.ContainsFunc(problems, func(p NamedProblem) bool { return p.Problem.Objective.HasSeveral() })
	var names []string
	for _, d := range strategies.All() {
		if !d.Specialized || hasFront && d.ForFronts {
			names = append(names, d.Name)
		}
	}
	return names
}

// Validate refuses options that do not suit a comparison on the named problems.
func (o CompareOptions) Validate(problems []string) error {
	if err := o.checkBudget(); err != nil {
		return err
	}
	runs := float64(o.Seeds)*float64(len(o.Strategies)) + float64(o.RandomRuns)
	switch {
	case len(o.Strategies) == 0:
		return usage.Errorf("--strategies must name some of %s", strings.Join(strategies.Names(), ", "))
	case runs*float64(max(1, o.Budget))*float64(len(problems)) > maxComparedTrials:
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
	if err := o.Files.check(problems); err != nil {
		return err
	}
	return o.SearchOptions.Validate()
}

func (o CompareOptions) checkBudget() error {
	switch {
	case o.Seeds < 1 || o.Budget < 0 || o.Budget == 0 && o.Time == 0 && o.Cutoff.End == 0:
		return usage.Errorf("--seeds and --budget must be at least 1")
	case o.Time < 0:
		return usage.Errorf("--time must be more than 0, such as 10m")
	case o.RandomRuns < 1:
		return usage.Errorf("--random-runs must be at least 1")
	case o.Cutoff.End == 0:
		return nil
	case o.Budget > 0 || o.Time > 0:
		return usage.Errorf("--cutoff sets the budget itself; leave out --budget and --time")
	case !(0 <= o.Cutoff.Start && o.Cutoff.Start < o.Cutoff.End && o.Cutoff.End <= 1):
		return usage.Errorf("--cutoff must be a share of at most 1, such as 0.95, and --cutoff-start one below it")
	}
	return nil
}

// cutSeed takes the option seed off a built-in strategy, and returns the first of its seeds.
func cutSeed(given string, usual int64) (rest string, first int64) {
	name, options := splitOptions(given)
	if _, isBuiltIn := strategies.Lookup(name); !isBuiltIn {
		return given, usual
	}
	for i, option := range options {
		text, isSeed := strings.CutPrefix(option, "seed=")
		if seed, err := strconv.ParseInt(text, 10, 64); isSeed && err == nil {
			return strings.Join(slices.Concat([]string{name}, options[:i], options[i+1:]), ":"), seed
		}
	}
	return given, usual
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
