package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/attune/attune/core/settings"
)

type strategyListing struct {
	Name    string            `json:"name"`
	Doc     string            `json:"doc"`
	Options []settings.Option `json:"options"`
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
				listings = append(listings, strategyListing{name, strategies[name].doc, settings.Options(strategies[name].create())})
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
