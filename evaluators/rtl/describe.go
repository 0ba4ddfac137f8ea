package rtl

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/rtl/internal/phases"
)

func (e *evaluator) Describe(context.Context) (*core.Description, error) {
	d := &core.Description{
		Metrics: []string{size, instructions, cycles},
		Runs:    true,
		Tools:   "attune's RTL compiler, on its " + strings.ToLower(cmp.Or(e.Model, "sa-110")),
	}
	d.Files = slices.Concat(e.program.files, e.check.Paths())
	if e.Stdin != "" {
		d.Files = append(d.Files, e.Stdin)
	}
	for _, t := range e.targets {
		if e.Functions != nil && !slices.Contains(e.Functions, t.start.Name) {
			continue
		}
		start := t.start.Hash()
		fingerprint := core.HashOf(e.fingerprint[:], start[:], []byte(t.start.String()))
		described := core.Target{Name: t.start.Name, Space: e.space(t), Baseline: t.metrics, Fingerprint: fingerprint}
		if t.neverRuns() {
			described.StandIns = map[string]string{instructions: size, cycles: size}
		}
		d.Targets = append(d.Targets, described)
	}
	return d, nil
}

func letters(text string) []string { return strings.Split(text, "") }

func pairs(table map[byte]string) (all [][2]string) {
	for _, first := range letters(phases.Letters) {
		for _, second := range letters(table[first[0]]) {
			all = append(all, [2]string{first, second})
		}
	}
	return all
}

func (e *evaluator) space(t *target) core.SpaceDef {
	// The paper's length, and its least.
	length := cmp.Or(e.MaxLength, max(3, (5*len(t.batch)+3)/4))
	space := core.SpaceDef{
		MaxLength:   length,
		Starts:      []core.Point{{Sequence: letters(t.batch[:min(length, len(t.batch))])}},
		Independent: pairs(phases.Independent),
		Enables:     pairs(phases.Enables),
		Impossible:  letters(phases.Impossible(t.start)),
	}
	for _, letter := range letters(phases.Letters) {
		space.Phases = append(space.Phases, core.Phase{Name: letter})
	}
	return space
}
