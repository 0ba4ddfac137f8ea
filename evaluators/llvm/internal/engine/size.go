package engine

import (
	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/llvm/internal/capi"
	"github.com/attune/attune/evaluators/llvm/internal/guard"
	"github.com/attune/attune/evaluators/llvm/internal/irtext"
	"github.com/attune/attune/evaluators/llvm/internal/phases"
)

// code is what is kept of the object of one function, or of a module's data.
type code struct {
	hash    core.Hash
	size    object.Size
	common  int64
	imports []capi.Import
	// functions is what the guards read.
	functions []*guard.Function
}

func (c *code) weight() int {
	weight := entryWeight + 48*len(c.imports)
	for _, f := range c.functions {
		weight += 4*entryWeight + 48*(len(f.Calls)+len(f.Addresses)+len(f.References))
	}
	return weight
}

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
	codes, key := make([]*code, len(m.functions)), core.HashOf(flags...)
	live, err := m.rest.Live(func(i int) (uses []string, err error) {
		f := m.functions[i]
		if m.rest.Functions[i].Borrowed {
			return nil, nil
		}
		if codes[i], err = e.compiled.do(step{f.hash, key}, func() (*code, error) { return e.compileFunction(f, flags) }); err != nil {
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
	data, err := e.compiled.do(step{from: core.HashOf(text)}, func() (*code, error) { return e.compileData(text) })
	if err != nil {
		return nil, err
	}

	sizes.Total = data.size
	hashes, common := [][]byte{data.hash[:]}, int64(0)
	for i, c := range codes {
		if c == nil {
			continue
		}
		hashes, common = append(hashes, c.hash[:]), max(common, c.common)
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
	whole, err := e.compiled.do(step{m.hash, core.HashOf(flags...)}, func() (*code, error) {
		o, err := e.Object(m, flags)
		if err != nil {
			return nil, err
		}
		return &code{hash: core.HashOf(o.Data), size: o.Size, functions: o.Functions}, nil
	})
	if err != nil {
		return nil, err
	}
	sizes.Total, sizes.Code, sizes.Emitted = whole.size, whole.hash, whole.functions
	return sizes, nil
}

// An Object is the code of a whole module.
type Object struct {
	Data      []byte
	Size      object.Size
	Functions []*guard.Function
}

func (o *Object) weight() int { return len(o.Data) + (&code{functions: o.Functions}).weight() }

// Object returns the object of the whole module.
func (e *Engine) Object(m *Module, flags []string) (*Object, error) {
	return e.objects.do(step{m.hash, core.HashOf(flags...)}, func() (*Object, error) {
		var made *capi.Object
		err := e.openJoined(m, func(joined *capi.Module) (err error) {
			if err = joined.Run(phases.Epilogue, e.flags); err == nil {
				made, err = joined.Object(e.withFlags(flags))
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		file, functions, err := e.describe(made, m.functions...)
		if err != nil {
			return nil, err
		}
		return &Object{made.Data, file.Size(), functions}, nil
	})
}

// describe reads the object of some functions.
func (e *Engine) describe(made *capi.Object, functions ...*function) (*object.File, []*guard.Function, error) {
	file, err := object.Parse(made.Data)
	if err != nil {
		return nil, nil, err
	}
	symbols := make([]irtext.Symbol, len(functions))
	for i, f := range functions {
		piece, err := e.text(f)
		if err != nil {
			return nil, nil, err
		}
		symbols[i] = piece.OwnFunction()
	}
	described, err := guard.Functions(symbols, file, made.Frames)
	return file, described, err
}

func (e *Engine) compileFunction(f *function, flags []string) (*code, error) {
	bitcode, err := e.load(f)
	if err != nil {
		return nil, err
	}
	c := &code{}
	err = e.open(bitcode, func(m *capi.Module) error {
		c.imports = m.Imports()
		// The code generator changes the IR, so its text is taken first.
		_, err := e.texts.do(f.hash, func() (*irtext.Module, error) { return irtext.Parse(m.Text()) })
		if err != nil {
			return err
		}
		made, err := m.Object(e.withFlags(flags))
		if err != nil {
			return err
		}
		file, functions, err := e.describe(made, f)
		if err != nil {
			return err
		}
		c.hash, c.functions = core.HashOf(made.Data), functions
		c.size, c.common = file.Share()
		return nil
	})
	return c, err
}

func (e *Engine) compileData(text string) (c *code, err error) {
	err = e.open([]byte(text), func(m *capi.Module) error {
		if err := m.Run(phases.Epilogue, e.flags); err != nil {
			return err
		}
		made, err := m.Object(e.flags)
		if err == nil {
			c, err = measure(made.Data)
		}
		return err
	})
	return c, err
}

func measure(data []byte) (*code, error) {
	file, err := object.Parse(data)
	if err != nil {
		return nil, err
	}
	return &code{hash: core.HashOf(data), size: file.Size()}, nil
}
