package ir

import "strings"

// call reads one, or an invoke.
func (p *parser) call(in *Instruction) {
	site := &CallSite{}
	in.Call = site
	site.Result.Attributes = p.attributes(isType)
	site.Result.Type = p.typ()
	site.Result.Type.Lanes()
	in.Type = site.Result.Type
	in.Flags = site.Result.Flags & (NoNaNs | NoInfinities | NoSignedZeros | Inexact)
	if p.accept("(") {
		p.list(")", func() { p.parameterType(site) })
	}
	callee := p.callee(site)
	p.expect("(")
	p.list(")", func() { p.argument(in) })
	if !site.IsVariadic {
		site.Fixed = len(site.Parameters)
	}
	in.Operands = append(in.Operands, callee)
	site.Attributes = p.attributes(func(token string) bool { return token == "to" })
	site.Convention = site.Result.Convention
	if p.accept("[") {
		p.skipTo("[", "]") // Bundles only tell the passes more.
	}
	if in.Op == Invoke {
		p.expect("to")
		p.label(in)
		p.expect("unwind")
		p.label(in)
	}
	if site.Callee != nil {
		site.Signature = site.With(site.Callee)
	}
}

func (p *parser) parameterType(site *CallSite) {
	if p.accept("...") {
		site.IsVariadic = true
		return
	}
	p.typ()
	site.Fixed++
}

func (p *parser) callee(site *CallSite) Operand {
	pointer := p.module.Pointer()
	if p.accept("asm") {
		for p.peek() != "(" {
			site.Assembly += " " + p.next()
		}
		site.Assembly = "asm" + site.Assembly
		return Operand{Type: pointer, Constant: p.module.newConstant(pointer, Zero)}
	}
	var holder Instruction
	p.value(&holder, pointer)
	if c := holder.Operands[0].Constant; c != nil && c.Form == Address {
		site.Callee = c.Global.Function
	}
	return holder.Operands[0]
}

func (p *parser) argument(in *Instruction) {
	isMetadata := p.peek() == "metadata"
	t := p.typ()
	if isMetadata {
		for !strings.Contains(",)", p.peek()) {
			p.next()
		}
		in.Operands = append(in.Operands, Operand{Type: t, Constant: p.module.newConstant(t, Zero)})
		in.Call.Parameters = append(in.Call.Parameters, Parameter{Type: t})
		return
	}
	in.Call.Parameters = append(in.Call.Parameters, Parameter{t, p.attributes(isValue)})
	p.value(in, t)
}

// With returns the signature of a call together with the attributes of its callee.
func (s Signature) With(callee *Function) Signature {
	s.Attributes = s.with(callee.Attributes)
	if s.Result.Type.Kind == callee.Result.Type.Kind && s.Result.Type.Bits == callee.Result.Type.Bits {
		s.Result.Attributes = s.Result.with(callee.Result.Attributes)
	}
	s.Parameters = append([]Parameter(nil), s.Parameters...)
	for i := range min(len(s.Parameters), len(callee.Parameters)) {
		if s.Parameters[i].Type == callee.Parameters[i].Type {
			s.Parameters[i].Attributes = s.Parameters[i].with(callee.Parameters[i].Attributes)
		}
	}
	return s
}
