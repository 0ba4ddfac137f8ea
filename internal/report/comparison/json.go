package comparison

import (
	"encoding/json"
	"io"

	"github.com/attune/attune/core/cache"
)

// WriteJSON writes one document. Adding a key does not change its format.
func (r *Report) WriteJSON(out io.Writer) error {
	document := struct {
		Format  int               `json:"format"`
		Budget  int               `json:"budget"`
		Runs    []run             `json:"runs"`
		Summary []*Standing       `json:"summary"`
		Pairs   []Pair            `json:"pairs"`
		Faults  map[string]string `json:"faults,omitempty"`
		Counts  cache.Counts      `json:"counts"`
	}{Format: 1, Budget: r.Budget, Runs: r.runs(), Pairs: []Pair{}, Faults: r.Faults, Counts: r.Counts}
	for _, t := range r.Tables {
		document.Summary = append(document.Summary, t.Standings...)
		document.Pairs = append(document.Pairs, t.Pairs...)
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}
