package llvm

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/internal/cproject"

	"github.com/attune/attune/core"
)

// Show follows each function through the point's sequence, and then through its own.
func (e *evaluator) Show(_ context.Context, request core.Request) ([]core.View, error) {
	t, err := e.target(request.Target)
	if err != nil {
		return nil, err
	}
	b := viewBuilder{
		point: request.Point, indexes: map[string]int{}, states: map[string]string{}, present: map[string]bool{},
	}
	longest := 0
	for _, sequence := range b.point.Parts {
		longest = max(longest, len(sequence))
	}
	for n := range len(b.point.Sequence) + longest + 1 {
		request.Point = firstPhases(b.point, n)
		sources, err := e.apply(t, request)
		if err != nil {
			return nil, err
		}
		for _, a := range sources {
			if err := b.addStep(a, n); err != nil {
				return nil, err
			}
		}
		b.endRemoved(n)
	}
	return b.views, nil
}

// firstPhases cuts a point off after n phases, counting the whole's and then each function's own.
func firstPhases(p core.Point, n int) core.Point {
	own := max(0, n-len(p.Sequence))
	first := p.Clone()
	first.Sequence = first.Sequence[:n-own]
	for name, sequence := range first.Parts {
		first.Parts[name] = sequence[:min(own, len(sequence))]
	}
	return first
}

// A viewBuilder collects the steps of a point's functions.
type viewBuilder struct {
	point core.Point
	views []core.View
	// indexes has each function's place in views, and states its latest size and code, by source and name.
	indexes map[string]int
	states  map[string]string
	// present has those that the phase at hand has left.
	present map[string]bool
}

// phasesOf returns that of each step of a function. The first step has none.
func (b *viewBuilder) phasesOf(function string) []string {
	return slices.Concat([]string{""}, b.point.Sequence, b.point.Parts[function])
}

// addStep adds the functions of a source that has been through the first n phases.
func (b *viewBuilder) addStep(a *appliedSource, n int) error {
	// Before the last phase, the code may well call what it is to inline.
	sizes, err := a.engine.SizeByFunction(a.module, a.options)
	if err != nil {
		return generationFailed(err)
	}
	for i, f := range a.module.Functions() {
		sequence := b.phasesOf(f.Name)
		if n >= len(sequence) || f.Borrowed {
			continue
		}
		key := a.Name + ":" + f.Name
		b.present[key] = true
		if _, seen := b.indexes[key]; !seen {
			b.indexes[key] = len(b.views)
			b.views = append(b.views, core.View{Name: f.Name, Baseline: core.Metrics{"size": float64(a.Shares[f.Name])}})
		}
		text, err := a.engine.Text(a.module, i)
		if err != nil {
			return err
		}
		step := core.Step{Phase: sequence[n]}
		// A function that loses its last use keeps its code, but takes no more room.
		size := cproject.SizeMetrics(sizes.Functions[i])["size"]
		if state := fmt.Sprint(size, "\n", text); state != b.states[key] {
			b.states[key] = state
			step.Blocks = blocksOf(text)
			step.Metrics = core.Metrics{"size": size}
		}
		view := &b.views[b.indexes[key]]
		view.Steps = append(view.Steps, step)
	}
	return nil
}

// endRemoved gives a last step to each function that the nth phase has removed.
func (b *viewBuilder) endRemoved(n int) {
	for key, i := range b.indexes {
		view := &b.views[i]
		if b.present[key] || b.states[key] == "" {
			continue
		}
		if sequence := b.phasesOf(view.Name); n < len(sequence) {
			b.states[key] = ""
			removed := []core.Block{{Label: "removed", Runs: -1}}
			view.Steps = append(view.Steps, core.Step{Phase: sequence[n], Blocks: removed, Metrics: core.Metrics{"size": 0}})
		}
	}
	clear(b.present)
}

var (
	blockLabel = regexp.MustCompile(`^([\w.]+):`)
	labelUse   = regexp.MustCompile(`label %([\w.]+)`)
)

// blocksOf takes the text of a function's body apart.
func blocksOf(text string) []core.Block {
	blocks := []core.Block{{Label: "entry", Runs: -1}}
	for _, line := range strings.Split(text, "\n") {
		last := &blocks[len(blocks)-1]
		if found := blockLabel.FindStringSubmatch(line); found != nil {
			blocks = append(blocks, core.Block{Label: found[1], Runs: -1})
		} else if strings.HasPrefix(line, " ") {
			last.Lines = append(last.Lines, strings.TrimSpace(line))
			for _, found := range labelUse.FindAllStringSubmatch(line, -1) {
				last.Successors = append(last.Successors, found[1])
			}
		}
	}
	return blocks
}
