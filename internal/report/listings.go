package report

import (
	"fmt"
	"io"
	"text/tabwriter"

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

// WriteStrategies lists the built-in strategies, with their options.
func WriteStrategies(out io.Writer, asJSON bool) error {
	var listings []listing
	for _, d := range strategies.All() {
		listings = append(listings, listing{Name: d.Name, Doc: d.Doc, Options: settings.Options(d.New())})
	}
	if asJSON {
		return encodeJSON(out, map[string]any{"format": jsonFormat, "strategies": listings})
	}
	const hint = "Set an option with --option KEY=VALUE, or under [strategy.NAME] in the problem file."
	return writeListings(out, listings, hint)
}

// WriteEvaluators lists the built-in evaluators, with their keys.
func WriteEvaluators(out io.Writer, asJSON bool) error {
	var listings []listing
	for _, d := range evaluators.All() {
		options := settings.Options(d.Settings)
		listings = append(listings, listing{Name: d.Name, Doc: d.Doc, Options: options, Export: d.Export})
	}
	if asJSON {
		return encodeJSON(out, map[string]any{"format": jsonFormat, "evaluators": listings})
	}
	const hint = "Set these keys under [evaluator] in the problem file. Each evaluator also takes timeout and memory."
	return writeListings(out, listings, hint)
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
