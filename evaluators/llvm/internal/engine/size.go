package engine

import (
	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/llvm/internal/capi"
	"github.com/attune/attune/evaluators/llvm/internal/guard"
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
// misses what the assembler gains between functions: short jumps to near ones.
func (e *Engine) SizeByFunction(m *Module, flags []string) (*Sizes, error) {
	sizes := &Sizes{Functions: make([]object.Size, len(m.functions))}
	codes := make([]*code, len(m.functions))
	key := core.HashOf(flags...)
	live, err := m.rest.Live(func(i int) (uses []string, err error) {
		f := m.functions[i]
		if m.rest.Functions[i].Borrowed {
			return nil, nil
		}
		compile := func() (*code, error) { return e.compileFunction(f, flags) }
		codes[i], err = e.compiled.getOrCompute(step{f.hash, key}, compile)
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
	text := m.rest.Data(live)
	data, err := e.compiled.getOrCompute(step{from: core.HashOf(text)}, func() (*code, error) {
		return e.compileData(text)
	})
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

// SizeTogether is [Engine.SizeByFunction] with the total of the whole object,
// for code generators that share code and data among functions.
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

// SizeAtOnce is [Engine.SizeTogether] from the whole object alone, which takes half the time. A function's
// share then depends a little on the others, but shows what it gains where ARM's code generator reaches
// several variables from one address. The share is its code, and the tables that passes have made for it.
func (e *Engine) SizeAtOnce(m *Module, flags []string) (*Sizes, error) {
	whole, err := e.compileWhole(m, flags)
	if err != nil {
		return nil, err
	}
	emitted := map[string]int64{}
	for _, f := range whole.functions {
		emitted[f.Name] = f.Size
	}
	sizes := &Sizes{Total: whole.size, Code: whole.hash, Emitted: whole.functions}
	for _, f := range m.functions {
		tables, err := e.compiled.getOrCompute(step{from: f.hash}, func() (*code, error) { return e.measureTables(f) })
		if err != nil {
			return nil, err
		}
		sizes.Functions = append(sizes.Functions, object.Size{Text: emitted[f.name] + tables.size.Text})
	}
	return sizes, nil
}

func (e *Engine) measureTables(f *function) (*code, error) {
	bitcode, err := e.load(f)
	if err != nil {
		return nil, err
	}
	c := &code{}
	err = e.open(bitcode, func(m *capi.Module) error {
		c.size.Text = m.PrivateBytes()
		// The join needs the text, and the module is open now.
		return e.keepText(f, m)
	})
	return c, err
}

func (e *Engine) compileWhole(m *Module, flags []string) (*code, error) {
	return e.compiled.getOrCompute(step{m.hash, core.HashOf(flags...)}, func() (*code, error) {
		o, err := e.Object(m, flags)
		if err != nil {
			return nil, err
		}
		return &code{hash: core.HashOf(o.Data), size: o.Size, functions: o.Functions}, nil
	})
}
