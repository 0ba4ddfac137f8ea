package app

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/problem"
	"github.com/attune/attune/core/search"
	"github.com/attune/attune/core/settings"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/internal/host"
	"github.com/attune/attune/internal/version"
	"github.com/attune/attune/strategies"
)

// DefaultStrategy is the one that a run has unless it is given another.
const DefaultStrategy = "auto"

// A strategyChoice is a strategy that the user has named, with its options.
type strategyChoice struct {
	// label is a built-in strategy's name, or a plugin's path.
	label    string
	isPlugin bool
	problem  *problem.Problem
	// fileOptions are those of the problem file's table fileKey. flagOptions go before them.
	fileKey                  string
	fileOptions, flagOptions core.Settings
}

var trailingOption = regexp.MustCompile(`:(\w+=[^:]*)$`)

// splitOptions takes NAME:KEY=VALUE:KEY=VALUE apart.
func splitOptions(given string) (name string, options []string) {
	for {
		match := trailingOption.FindStringSubmatch(given)
		if match == nil {
			return given, options
		}
		given = strings.TrimSuffix(given, match[0])
		options = slices.Insert(options, 0, match[1])
	}
}

// shortName is what options call a strategy: for a plugin, its file's name without an extension.
func shortName(name string) string {
	return strings.ToLower(strings.TrimSuffix(filepath.Base(name), filepath.Ext(name)))
}

// chooseStrategy takes what a flag gave as the strategy. Its options are the problem's, then those
// of --option, then those after its name. compared names the other strategies of a comparison.
func chooseStrategy(flag, given string, p *problem.Problem, options, compared []string) (*strategyChoice, error) {
	name, trailing := splitOptions(given)
	c := &strategyChoice{label: strings.ToLower(name), problem: p, flagOptions: core.Settings{}}
	if _, isBuiltIn := strategies.Lookup(name); !isBuiltIn {
		if _, err := os.Stat(name); err != nil && !strings.Contains(name, "/") {
			suggestion := usage.Suggest(name, strategies.Names())
			return nil, usage.Errorf("%s: there is no strategy or file %q%s", flag, name, suggestion)
		}
		c.label = name
		c.isPlugin = true
	}
	for _, table := range slices.Sorted(maps.Keys(p.Options)) {
		if err := c.readTable(table, compared); err != nil {
			return nil, p.Locate(err)
		}
	}
	for _, option := range slices.Concat(options, trailing) {
		if err := c.addFlagOption(option); err != nil {
			return nil, err
		}
	}
	if c.isPlugin {
		return c, nil
	}
	// A built-in strategy can check its options before anything is started.
	_, err := c.newBuiltIn()
	return c, err
}

// readTable keeps the strategy's own table, and checks those of the other built-in ones. A table of
// an unknown name may be a plugin's, so it is refused only if it looks like a slip for this strategy.
func (c *strategyChoice) readTable(table string, compared []string) error {
	key := "strategy." + table
	name := strings.ToLower(table)
	definition, isBuiltIn := strategies.Lookup(name)
	switch {
	case name == shortName(c.label) && (!c.isPlugin || !isBuiltIn):
		c.fileKey = key
		c.fileOptions = c.problem.Options[table]
	case isBuiltIn:
		return withinTable(key, settings.Configure(definition.New(), c.problem.Options[table]))
	case c.isMisspelt(name, compared):
		return usage.KeyErrorf(key, "there is no such strategy%s", usage.Suggest(table, strategies.Names()))
	}
	return nil
}

func (c *strategyChoice) isMisspelt(table string, compared []string) bool {
	for _, other := range compared {
		if name, _ := splitOptions(other); shortName(name) == table {
			return false
		}
	}
	return !c.isPlugin && len(table) > 2 && len(table) <= len(c.label) && usage.Distance(table, c.label) == 1
}

// addFlagOption takes KEY=VALUE. A value that is no JSON is text.
func (c *strategyChoice) addFlagOption(option string) error {
	key, value, ok := strings.Cut(option, "=")
	if !ok {
		return usage.Errorf("--option %s: must be KEY=VALUE", option)
	}
	encoded := []byte(value)
	if !json.Valid(encoded) {
		encoded, _ = json.Marshal(value) // A string always can be.
	}
	c.flagOptions[strings.TrimPrefix(key, shortName(c.label)+".")] = encoded
	return nil
}

func (c *strategyChoice) options() core.Settings {
	all := core.Settings{}
	maps.Copy(all, c.fileOptions)
	for key, value := range c.flagOptions {
		maps.DeleteFunc(all, func(other string, _ json.RawMessage) bool { return strings.EqualFold(other, key) })
		all[key] = value
	}
	return all
}

// start returns the strategy, and the way to stop its process if it has one.
func (c *strategyChoice) start(
	ctx context.Context, timeout time.Duration, log hclog.Logger,
) (strategy core.Strategy, stop func(), err error) {
	if !c.isPlugin {
		strategy, err = c.newBuiltIn()
		return strategy, func() {}, err
	}
	plugin, err := host.StartStrategy(ctx, c.label, c.options(), timeout, log)
	if err != nil {
		return nil, nil, c.locate(err)
	}
	stop = func() { _ = plugin.Close() } // At worst a socket is left in the temporary folder.
	return plugin, stop, nil
}

// startCompared is like start, and also finds out what the strategy's runs depend on.
func (c *strategyChoice) startCompared(
	ctx context.Context, o SearchOptions, log hclog.Logger,
) (named search.NamedStrategy, stop func(), err error) {
	if !c.isPlugin || o.NoCache {
		named.Identity = c.identity()
		named.Strategy, stop, err = c.start(ctx, o.StrategyTimeout, log)
		return named, stop, err
	}
	plugin, err := host.StartWatchedStrategy(ctx, c.label, c.options(), o.StrategyTimeout, log, o.Store)
	if err != nil {
		return named, nil, c.locate(err)
	}
	stop = func() { _ = plugin.Close() } // At worst a socket is left in the temporary folder.
	return search.NamedStrategy{Strategy: plugin, Identity: c.identity(), Inputs: plugin.Inputs()}, stop, nil
}

// identity covers all that its trials depend on, but for the files that a plugin reads.
func (c *strategyChoice) identity() core.Hash {
	options, _ := json.Marshal(c.options()) // They came from JSON.
	dir := ""
	if c.isPlugin {
		dir, _ = os.Getwd() // Without one, the plugin does not start.
	}
	return core.HashOf(version.Exact(), dir, c.label, string(options))
}

func (c *strategyChoice) newBuiltIn() (core.Strategy, error) {
	definition, _ := strategies.Lookup(c.label)
	strategy := definition.New()
	return strategy, c.locate(settings.Configure(strategy, c.options()))
}

// locate says where an option that is at fault was given: by a flag, or at a line of the problem file.
func (c *strategyChoice) locate(err error) error {
	keyErr, ok := usage.AsKeyError(err)
	if !ok {
		return err
	}
	if c.flagOptions[keyErr.Key] != nil || c.fileOptions == nil {
		return usage.Errorf("--option %v", err)
	}
	return c.problem.Locate(withinTable(c.fileKey, err))
}

// withinTable makes the key of an error one of a table's.
func withinTable(table string, err error) error {
	if keyErr, ok := usage.AsKeyError(err); ok {
		return usage.KeyErrorf(table+"."+keyErr.Key, "%s", keyErr.Message)
	}
	return err
}
