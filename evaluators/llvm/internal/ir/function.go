package ir

import (
	"slices"
	"strconv"
	"strings"
)

// A Function is one that a module defines or declares.
type Function struct {
	*Global
	Signature

	module *Module
	// parameters has their names, and text is that of the body.
	parameters []string
	text       string
	body       *Body
	fault      error
}

// A Signature has the types and attributes of a function, or of one call.
type Signature struct {
	Attributes
	Result     Parameter
	Parameters []Parameter
	// Fixed counts the parameters that are not variadic.
	Fixed      int
	IsVariadic bool
}

// A Parameter is also what a function returns.
type Parameter struct {
	Type *Type
	Attributes
}

// A Body is the code of a function. Its values are in numbered registers, one for each lane. The parameters come first.
type Body struct {
	Blocks    []*Block
	Registers int
	// Instructions counts them, and so bounds their IDs.
	Instructions int
	// Numbers holds the integers and floating-point numbers that it names.
	Numbers []*Constant
	// AssumesNoAliasing says that it promises more of its pointers than their types do.
	AssumesNoAliasing bool
}

// A Block is a basic block.
type Block struct {
	// Name has its sigil.
	Name  string
	Index int
	Phis  []*Instruction
	Code  []*Instruction
}

// IsDefined reports whether it has a body.
func (f *Function) IsDefined() bool { return f.text != "" }

// Text returns that of the body.
func (f *Function) Text() string { return f.text }

func (f *Function) readHeader(item string) {
	var header string
	header, f.text, _ = strings.Cut(item, "\n")
	p := f.module.newParser(header)
	p.next()
	for strings.HasPrefix(p.peek(), "!") {
		p.next() // A declaration has its metadata here.
	}
	if slices.Contains(linkages, p.peek()) {
		f.Linkage = p.next()
	}
	f.Result.Attributes = p.attributes(isType)
	f.Result.Type = p.typ()
	p.next()
	p.expect("(")
	isName := func(token string) bool { return token[0] == '%' }
	p.list(")", func() {
		if p.accept("...") {
			f.IsVariadic = true
			return
		}
		t := p.typ()
		f.Parameters = append(f.Parameters, Parameter{t, p.attributes(isName)})
		if f.IsDefined() {
			f.parameters = append(f.parameters, p.next())
		}
	})
	f.Fixed = len(f.Parameters)
	f.Attributes = p.attributes(func(token string) bool { return token == "personality" || token == "prefix" || token == "prologue" })
	f.Convention = f.Result.Convention
}

// Body reads the function's code, once. The error names what this package cannot read.
func (f *Function) Body() (*Body, error) {
	if f.body == nil && f.fault == nil {
		f.body, f.fault = f.readBody()
	}
	return f.body, f.fault
}

// A bodyReader numbers the values and blocks of a function, which may be named before they are defined.
type bodyReader struct {
	*Body
	registers map[string]int
	blocks    map[string]*Block
}

func (f *Function) readBody() (_ *Body, err error) {
	defer catch(&err)
	r := &bodyReader{Body: &Body{}, registers: map[string]int{}, blocks: map[string]*Block{}}
	unnamed := 0
	f.Result.Type.Lanes()
	for i, name := range f.parameters {
		r.register(name, f.Parameters[i].Type)
		if _, err := strconv.Atoi(name[1:]); err == nil {
			unnamed++
		}
		r.AssumesNoAliasing = r.AssumesNoAliasing || f.Parameters[i].Flags.Has(NoAlias)
	}
	for _, line := range statements(f.text) {
		p := f.module.newParser(line)
		p.body = r
		if line[0] != ' ' {
			r.begin("%" + p.next())
			continue
		}
		if r.Blocks == nil {
			r.begin("%" + strconv.Itoa(unnamed)) // The first block has no label unless it has a name.
		}
		r.add(p.instruction())
	}
	for name, block := range r.blocks {
		if len(block.Code) == 0 || !block.Code[len(block.Code)-1].Op.endsBlock() {
			fail("the block %s has no end", name)
		}
	}
	f.module.promoteVariables(r.Body)
	return r.Body, nil
}

// statements returns the labels and the instructions of a body. Some instructions have several lines.
func statements(text string) (all []string) {
	for line := range strings.SplitSeq(text, "\n") {
		code := strings.TrimSpace(line)
		switch {
		case code == "", code[0] == ';', code[0] == '#', strings.HasPrefix(code, "uselistorder"):
		case all != nil && (strings.HasPrefix(line, "   ") || code[0] == ']'):
			all[len(all)-1] += line
		default:
			all = append(all, line)
		}
	}
	return all
}

func (r *bodyReader) register(name string, t *Type) int {
	if _, known := r.registers[name]; !known {
		r.registers[name] = r.newRegisters(t)
	}
	return r.registers[name]
}

// newRegisters returns the first of those for a value.
func (b *Body) newRegisters(t *Type) int {
	first := b.Registers
	b.Registers += max(1, len(t.Lanes()))
	return first
}

func (r *bodyReader) block(name string) *Block {
	if r.blocks[name] == nil {
		r.blocks[name] = &Block{Name: name}
	}
	return r.blocks[name]
}

func (r *bodyReader) begin(name string) {
	block := r.block(name)
	block.Index = len(r.Blocks)
	r.Blocks = append(r.Blocks, block)
}

func (r *bodyReader) add(in *Instruction) {
	in.ID = r.Instructions
	r.Instructions++
	block := r.Blocks[len(r.Blocks)-1]
	if in.Op == Phi {
		block.Phis = append(block.Phis, in)
	} else {
		block.Code = append(block.Code, in)
	}
}
