package main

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

	"github.com/agnivade/levenshtein"
	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	problemfile "github.com/attune/attune/core/problem"
	"github.com/attune/attune/core/settings"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/internal/host"
	"github.com/attune/attune/strategies"
)

// A choice is a strategy that the user has named, with its options.
type choice struct {
	// label is a built-in strategy's name, or a plugin's path.
	label   string
	plugin  bool
	problem *problemfile.Problem
	// table is the key of the problem file that gave fromFile.
	table           string
	fromFile, flags core.Settings
}

var trailingOption = regexp.MustCompile(`:(\w+=[^:]*)$`)

// splitOptions takes NAME:KEY=VALUE:KEY=VALUE apart.
func splitOptions(given string) (name string, options []string) {
	for {
		match := trailingOption.FindStringSubmatch(given)
		if match == nil {
			return given, options
		}
		given, options = strings.TrimSuffix(given, match[0]), slices.Insert(options, 0, match[1])
	}
}

// shortName is what options call a strategy: for a plugin, its file's name
// without an extension.
func shortName(name string) string {
	return strings.ToLower(strings.TrimSuffix(filepath.Base(name), filepath.Ext(name)))
}

// chooseStrategy takes the problem's options, then the command line's, then those
// after the name. It checks the problem's options for the other strategies too.
func chooseStrategy(flag, given string, problem *problemfile.Problem, options []string, rivals ...string) (*choice, error) {
	name, own := splitOptions(given)
	c := &choice{label: strings.ToLower(name), problem: problem, flags: core.Settings{}}
	if _, builtIn := strategies.Lookup(name); !builtIn {
		if _, err := os.Stat(name); err != nil && !strings.Contains(name, "/") {
			return nil, usage.Errorf("%s: there is no strategy or file %q%s", flag, name, usage.Suggest(name, strategies.Names()))
		}
		c.label, c.plugin = name, true
	}
	for _, table := range names(problem.Options) {
		if err := c.readTable(table, rivals); err != nil {
			return nil, problem.Locate(err)
		}
	}
	for _, option := range slices.Concat(options, own) {
		key, value, ok := strings.Cut(option, "=")
		if !ok {
			return nil, usage.Errorf("--option %s: must be KEY=VALUE", option)
		}
		text := []byte(value)
		if !json.Valid(text) {
			text, _ = json.Marshal(value) // A string always can be.
		}
		c.flags[strings.TrimPrefix(key, shortName(name)+".")] = text
	}
	if c.plugin {
		return c, nil
	}
	_, _, err := c.start(context.Background(), 0, nil)
	return c, err
}

// readTable lets a table of no known name be, for it may be a plugin's, unless it
// looks like a slip for the chosen strategy and no rival has that name.
func (c *choice) readTable(table string, rivals []string) error {
	name := strings.ToLower(table)
	owns := func(rival string) bool { rival, _ = splitOptions(rival); return shortName(rival) == name }
	definition, builtIn := strategies.Lookup(name)
	switch {
	case name == shortName(c.label) && (!c.plugin || !builtIn):
		c.table, c.fromFile = "strategy."+table, c.problem.Options[table]
	case builtIn:
		return within("strategy."+table, settings.Configure(definition.New(), c.problem.Options[table]))
	case !c.plugin && len(name) > 2 && len(name) <= len(c.label) && levenshtein.ComputeDistance(name, c.label) == 1 && !slices.ContainsFunc(rivals, owns):
		return &core.SettingError{Key: "strategy." + table, Message: "there is no such strategy" + usage.Suggest(table, strategies.Names())}
	}
	return nil
}

func within(table string, err error) error {
	if wrong, ok := usage.AsKeyError(err); ok {
		wrong.Key = table + "." + wrong.Key
	}
	return err
}

// start returns the strategy, and the way to stop its process if it has one.
func (c *choice) start(ctx context.Context, patience time.Duration, log hclog.Logger) (strategy core.Strategy, stop func(), err error) {
	options := core.Settings{}
	maps.Copy(options, c.fromFile)
	for key, value := range c.flags {
		maps.DeleteFunc(options, func(other string, _ json.RawMessage) bool { return strings.EqualFold(other, key) })
		options[key] = value
	}
	if c.plugin {
		var process *host.Strategy
		process, err = host.StartStrategy(ctx, c.label, options, patience, log)
		strategy, stop = process, func() { _ = process.Close() } // At worst a socket is left in the temporary folder.
	} else {
		definition, _ := strategies.Lookup(c.label)
		strategy, stop = definition.New(), func() {}
		err = settings.Configure(strategy, options)
	}
	if wrong, ok := usage.AsKeyError(err); ok && (c.flags[wrong.Key] != nil || c.fromFile == nil) {
		err = usage.Errorf("--option %v", err)
	} else if ok {
		err = c.problem.Locate(within(c.table, err))
	}
	return strategy, stop, err
}
