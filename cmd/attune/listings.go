package main

import (
	"fmt"
	"io"
	"os"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/attune/attune/core/settings"
	"github.com/attune/attune/evaluators"
	"github.com/attune/attune/strategies"
)

// A listing describes a strategy or an evaluator.
type listing struct {
	Name    string            `json:"name"`
	Doc     string            `json:"doc"`
	Options []settings.Option `json:"options"`
	Export  string            `json:"export,omitempty"`
}

func strategiesCommand() *cobra.Command {
	const hint = "Set an option with --option KEY=VALUE, or under [strategy.NAME] in the problem file."
	return listCommand("strategies", "List the strategies and their options", hint, listStrategies)
}

func evaluatorsCommand() *cobra.Command {
	const hint = "Set these keys under [evaluator] in the problem file. Each evaluator also takes timeout and memory."
	return listCommand("evaluators", "List the evaluators and their keys", hint, listEvaluators)
}

func listStrategies() []listing {
	var listings []listing
	for _, d := range strategies.All() {
		listings = append(listings, listing{Name: d.Name, Doc: d.Doc, Options: settings.Options(d.New())})
	}
	return listings
}

func listEvaluators() []listing {
	var listings []listing
	for _, d := range evaluators.All() {
		options := settings.Options(d.Settings)
		listings = append(listings, listing{Name: d.Name, Doc: d.Doc, Options: options, Export: d.Export})
	}
	return listings
}

// evaluatorNames returns the names of the evaluators that have a capability.
func evaluatorNames(has func(evaluators.Definition) bool) []string {
	var names []string
	for _, d := range evaluators.All() {
		if has(d) {
			names = append(names, d.Name)
		}
	}
	return names
}

func listCommand(name, short, hint string, list func() []listing) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   name,
		Short: short,
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if asJSON {
				return writeJSON(os.Stdout, map[string]any{"format": jsonFormat, name: list()})
			}
			return writeListings(os.Stdout, list(), hint)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the list as JSON")
	return cmd
}

func writeListings(out io.Writer, listings []listing, hint string) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, l := range listings {
		fmt.Fprintf(table, "%s: %s\n", l.Name, l.Doc)
		for _, option := range l.Options {
			key := option.Name
			if value := string(option.Default); value != "null" && value != `""` {
				key += " = " + value
			}
			fmt.Fprintf(table, "  %s\t%s\n", key, option.Doc)
		}
		if l.Export != "" {
			fmt.Fprintf(table, "  Its export has %s.\n", l.Export)
		}
		fmt.Fprintln(table)
	}
	fmt.Fprintln(table, hint)
	return table.Flush()
}
