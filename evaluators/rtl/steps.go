package rtl

import (
	"fmt"
	"regexp"
	"strconv"

	"github.com/attune/attune/evaluators/rtl/internal/ir"
	"github.com/attune/attune/evaluators/rtl/internal/phases"
)

// A step is a phase's letter, or an edit. "L2.0: r0 = 1" replaces the first RTL of block
// L2, and "L2.0:" removes it.
var editStep = regexp.MustCompile(`^L(\d{1,6})\.(\d{1,6}): *(.*)$`)

func replay(f *ir.Function, steps []string) (_ *ir.Function, err error) {
	for i, step := range steps {
		name := f.Name
		f, err = applyStep(f, step)
		if err != nil {
			return nil, fmt.Errorf("step %d of %s: %w", i+1, name, err)
		}
	}
	return f, nil
}

func applyStep(f *ir.Function, step string) (*ir.Function, error) {
	found := editStep.FindStringSubmatch(step)
	if found == nil && (len(step) != 1 || phases.Check(step) != nil) {
		return nil, fmt.Errorf("%.80q is neither one of the phases %s, nor an edit such as \"L0.1: r0 = 1\"",
			step, phases.Letters)
	}
	if found == nil {
		return phases.Apply(f, step[0]), nil
	}
	b, _ := strconv.Atoi(found[1]) // The pattern has checked both.
	i, _ := strconv.Atoi(found[2])
	f = f.Clone()
	if b >= len(f.Blocks) || i >= len(f.Blocks[b].Code) {
		return nil, fmt.Errorf("there is no RTL L%d.%d; the source may have changed since the edit", b, i)
	}
	block, in := &f.Blocks[b], ir.Inst{}
	if found[3] != "" {
		var err error
		in, err = f.ParseInst(block, found[3], f.Symbols.Find)
		if err != nil {
			return nil, err
		}
	}
	if in.Op == ir.Branch {
		// Its decision is no longer one of the source's.
		in.Sym = -2 * ir.Sym(1+b)
	}
	block.Code[i] = in
	f.Compact()
	if block.Last().Op != ir.Table {
		block.Targets = nil
	}
	return f, f.Verify()
}
