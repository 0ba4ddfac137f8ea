package engine

import (
	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/guard"
	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/internal/cproject/symtab"
	"github.com/attune/attune/evaluators/llvm/internal/capi"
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

// An Object is the code of a whole module.
type Object struct {
	Data      []byte
	Size      object.Size
	Functions []*guard.Function
}

func (o *Object) weight() int { return len(o.Data) + (&code{functions: o.Functions}).weight() }

// Object returns the object of the whole module.
func (e *Engine) Object(m *Module, flags []string) (*Object, error) {
	return e.objects.getOrCompute(step{m.hash, m.codeKey(flags)}, func() (*Object, error) {
		var made *capi.Object
		err := e.openLast(m, func(last *capi.Module) (err error) {
			if m.orders != nil {
				if err := restoreOrders(last, m.orders); err != nil {
					return err
				}
			}
			made, err = last.Object(e.withFlags(flags))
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

// LastIR returns the IR that the object of the whole module is made from.
func (e *Engine) LastIR(m *Module) (ir []byte, err error) {
	err = e.openLast(m, func(last *capi.Module) error {
		if m.orders == nil {
			ir = last.Bitcode()
		} else {
			ir = []byte(m.orders.Restore(last.Text()))
		}
		return nil
	})
	return ir, err
}

// openLast opens the whole module, after the epilogue.
func (e *Engine) openLast(m *Module, use func(*capi.Module) error) error {
	return e.openJoined(m, func(joined *capi.Module) error {
		if err := joined.Run(phases.Epilogue, e.flags); err != nil {
			return err
		}
		return use(joined)
	})
}

func restoreOrders(m *capi.Module, orders *irtext.UseOrders) error {
	return m.Replace([]byte(orders.Restore(m.Text())))
}

// describe reads the object of some functions.
func (e *Engine) describe(made *capi.Object, functions ...*function) (*object.File, []*guard.Function, error) {
	file, err := object.Parse(made.Data)
	if err != nil {
		return nil, nil, err
	}
	symbols := make([]symtab.Symbol, len(functions))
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

// ARM's code generator reaches the variables of fewer bytes than this from one address, if the object defines them.
const mergedBelow = 127

func (e *Engine) compileFunction(f *function, orders *irtext.UseOrders, flags []string) (*code, error) {
	bitcode, err := e.load(f)
	if err != nil {
		return nil, err
	}
	c := &code{}
	err = e.open(bitcode, func(m *capi.Module) error {
		c.imports = m.Imports()
		// The code generator changes the IR, so its text is taken first.
		piece, err := e.keepText(f, m)
		if err != nil {
			return err
		}
		if orders.AppliesTo(piece.Definition()) {
			if err := restoreOrders(m, orders); err != nil {
				return err
			}
		}
		mergesVariables := cproject.IsBareARM(m.Triple())
		if mergesVariables {
			m.DefineVariables(mergedBelow)
		}
		made, err := m.Object(e.withFlags(flags))
		if err != nil {
			return err
		}
		file, functions, err := e.describe(made, f)
		if err != nil {
			return err
		}
		c.hash = core.HashOf(made.Data)
		c.functions = functions
		c.size, c.common = file.Share()
		if mergesVariables {
			c.size.Data, c.size.BSS = 0, 0 // They count with the module's data.
		}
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
