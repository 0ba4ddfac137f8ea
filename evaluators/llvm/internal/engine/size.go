package engine

import (
	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject/guard"
	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/llvm/internal/irtext"
)

// Sizes is what a module compiles to.
type Sizes struct {
	Total object.Size
	// Functions holds each function's share: its code, its unwind entry, and the
	// constants that only it uses. A function that nothing uses has none.
	Functions []object.Size
	// Emitted describes the functions that the object holds.
	Emitted []*guard.Function
	Code    core.Hash
}

// SizeByFunction generates code only for functions whose state is new. The total
// misses what is gained between functions: short jumps to near ones, and outlined code that they share.
func (e *Engine) SizeByFunction(m *Module, flags []string) (*Sizes, error) {
	sizes := &Sizes{Functions: make([]object.Size, len(m.functions))}
	codes := make([]*code, len(m.functions))
	key := m.codeKey(flags)
	live, err := m.rest.Live(func(i int) (uses []string, err error) {
		f := m.functions[i]
		if m.rest.Functions[i].Borrowed {
			return nil, nil
		}
		codes[i], err = e.codeOf(f, m.orders, flags, key)
		if err != nil {
			return nil, err
		}
		for _, imported := range codes[i].imports {
			uses = append(uses, imported.Name)
		}
		return uses, nil
	})
	if err != nil {
		return nil, err
	}
	variables := step{m.restHash, core.HashOf(m.rest.LiveVariables(live)...)}
	data, err := e.compiled.getOrCompute(variables, func() (*code, error) { return e.compileData(m.rest.Data(live)) })
	if err != nil {
		return nil, err
	}

	sizes.Total = data.size
	hashes := [][]byte{data.hash[:]}
	common := int64(0)
	for i, c := range codes {
		if c == nil {
			continue
		}
		hashes = append(hashes, c.hash[:])
		common = max(common, c.common)
		sizes.Total = sizes.Total.Plus(c.size)
		sizes.Functions[i] = c.size
		sizes.Emitted = append(sizes.Emitted, c.functions...)
		for _, imported := range c.imports {
			if live[imported.Name] == 1 {
				sizes.Functions[i].Text += imported.Size
			}
		}
	}
	sizes.Total.Text += common
	sizes.Code = core.HashOf(hashes...)
	return sizes, nil
}

// codeOf takes the [Module.codeKey] of the orders and the flags.
func (e *Engine) codeOf(f *function, orders *irtext.UseOrders, flags []string, key core.Hash) (*code, error) {
	s := step{f.hash, key}
	return e.compiled.getOrCompute(s, func() (c *code, err error) {
		err = e.take(s, "the code generator on "+f.name, func() (err error) {
			c, err = e.compileFunction(f, orders, flags)
			return err
		})
		return c, err
	})
}

// SizeTogether is [Engine.SizeByFunction] with the total of the whole object.
func (e *Engine) SizeTogether(m *Module, flags []string) (*Sizes, error) {
	sizes, err := e.SizeByFunction(m, flags)
	if err != nil {
		return nil, err
	}
	whole, err := e.compileWhole(m, flags)
	if err != nil {
		return nil, err
	}
	sizes.Total = whole.size
	sizes.Code = whole.hash
	sizes.Emitted = whole.functions
	return sizes, nil
}

func (e *Engine) compileWhole(m *Module, flags []string) (*code, error) {
	return e.compiled.getOrCompute(step{m.hash, m.codeKey(flags)}, func() (*code, error) {
		o, err := e.Object(m, flags)
		if err != nil {
			return nil, err
		}
		return &code{hash: core.HashOf(o.Data), size: o.Size, functions: o.Functions}, nil
	})
}
