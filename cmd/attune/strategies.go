package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/attune/attune/core"
)

type strategyListing struct {
	Name    string        `json:"name"`
	Doc     string        `json:"doc"`
	Options []core.Option `json:"options"`
}

func strategiesCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "strategies",
		Short: "List the strategies and their options",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			var listings []strategyListing
			for _, name := range names(strategies) {
				listings = append(listings, strategyListing{name, strategies[name].doc, core.OptionsOf(strategies[name].create())})
			}
			if asJSON {
				return writeJSON(os.Stdout, map[string]any{"format": jsonFormat, "strategies": listings})
			}
			return writeListings(os.Stdout, listings)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the list as JSON")
	return cmd
}

func writeListings(out io.Writer, listings []strategyListing) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, s := range listings {
		fmt.Fprintf(table, "%s: %s\n", s.Name, s.Doc)
		for _, option := range s.Options {
			fmt.Fprintf(table, "  %s\t%s\n", strings.TrimSuffix(fmt.Sprintf("%s = %s", option.Name, option.Default), " = null"), option.Doc)
		}
		fmt.Fprintln(table)
	}
	fmt.Fprintln(table, "Set an option with --option KEY=VALUE, or under [strategy.NAME] in the problem file.")
	return table.Flush()
}

// chooseStrategy returns the strategy that a flag names, as NAME:KEY=VALUE:...,
// with the problem's options, then the command line's, then those after its
// name. It checks the problem's options for the other strategies too.
func chooseStrategy(flag, given string, problem *core.Problem, options []string) (core.Strategy, error) {
	words := strings.Split(given, ":")
	name := strings.ToLower(words[0])
	if strategies[name].create == nil {
		return nil, mistake("%s: there is no strategy %q%s", flag, name, core.Suggest(name, names(strategies)))
	}
	chosen := strategies[name].create()
	for _, table := range names(problem.Options) {
		create := strategies[strings.ToLower(table)].create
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
	for _, option := range slices.Concat(options, words[1:]) {
		key, value, ok := strings.Cut(option, "=")
		if !ok || !json.Valid([]byte(value)) {
			return nil, mistake("--option %s: must be KEY=VALUE, with a number, true or false as the value", option)
		}
		flags[strings.TrimPrefix(key, name+".")] = json.RawMessage(value)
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
