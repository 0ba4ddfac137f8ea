package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/llvm"
	"github.com/attune/attune/plugins"
	"github.com/attune/attune/strategies/auto"
	"github.com/attune/attune/strategies/ga"
	"github.com/attune/attune/strategies/random"
)

var evaluators = map[string]plugins.OpenFunc{
	"llvm": llvm.Open,
}

// Each strategy is a pointer to its options, set to their defaults.
var strategies = map[string]func() core.Strategy{
	"auto":   func() core.Strategy { return auto.New() },
	"ga":     func() core.Strategy { return ga.New() },
	"random": func() core.Strategy { return &random.Strategy{} },
}

func names[T any](table map[string]T) []string { return slices.Sorted(maps.Keys(table)) }

// serveCommand is how attune starts itself as a built-in evaluator.
func serveCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "serve EVALUATOR",
		Hidden:    true,
		ValidArgs: names(evaluators),
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		Run:       func(_ *cobra.Command, args []string) { plugins.Serve(evaluators[args[0]]) },
	}
}

// chooseStrategy returns the named strategy with the problem's options, and then
// those of the command line. It checks the options of the other strategies too.
func chooseStrategy(name string, problem *core.Problem, options []string) (core.Strategy, error) {
	name = strings.ToLower(name)
	if strategies[name] == nil {
		return nil, mistake("--strategy: there is no strategy %q%s", name, core.Suggest(name, names(strategies)))
	}
	chosen := strategies[name]()
	for _, table := range names(problem.Options) {
		create := strategies[strings.ToLower(table)]
		if create == nil {
			return nil, problem.Locate(&core.SettingError{Key: "strategy." + table, Message: "there is no such strategy" + core.Suggest(table, names(strategies))})
		}
		strategy := create()
		if strings.EqualFold(table, name) {
			strategy = chosen
		}
		if err := configure(strategy, "strategy."+table, problem.Options[table]); err != nil {
			return nil, problem.Locate(err)
		}
	}
	flags := core.Settings{}
	for _, option := range options {
		key, value, ok := strings.Cut(option, "=")
		if !ok || !json.Valid([]byte(value)) {
			return nil, mistake("--option %s: must be KEY=VALUE, with a number, true or false as the value", option)
		}
		flags[key] = json.RawMessage(value)
	}
	if err := configure(chosen, "", flags); err != nil {
		return nil, mistake("--option %v", err)
	}
	return chosen, nil
}

func configure(strategy core.Strategy, table string, options core.Settings) error {
	if err := options.Decode(table, strategy); err != nil {
		return err
	}
	checked, ok := strategy.(interface{ Validate() error })
	if !ok {
		return nil
	}
	err := checked.Validate()
	if wrong, ok := errors.AsType[*core.SettingError](err); ok && table != "" {
		wrong.Key = fmt.Sprintf("%s.%s", table, wrong.Key)
	}
	return err
}
