package scop

// This file makes products affine. One of sizes becomes a parameter, and a subscript
// such as i * n + j becomes two.

import (
	"cmp"
	"maps"
	"slices"

	"github.com/attune/attune/evaluators/loopnest/internal/expr"
)

// NotAffine is the reason to refuse a product.
const NotAffine = "is not affine: it multiplies a counter by what is not a constant"

// Affine returns an index with a new parameter for each product of parameters. If some
// other product is in the way, it returns that too.
func (r *Region) Affine(index *expr.Expr) (affine, product *expr.Expr) {
	affine = index.Rewrite(func(e *expr.Expr) *expr.Expr {
		switch {
		case e.Op != "*" || e.Args[0].Linear().IsConstant() || e.Args[1].Linear().IsConstant():
			return e
		case r.hasCounter(e):
			product = e
			return e
		}
		return r.derive(e)
	})
	return affine, product
}

func (r *Region) hasCounter(index *expr.Expr) bool {
	return index.Contains(func(e *expr.Expr) bool {
		return e.Op == expr.Symbol && !slices.ContainsFunc(r.Params, func(p *Param) bool { return p.Symbol == e.Name })
	})
}

func (r *Region) derive(definition *expr.Expr) *expr.Expr {
	at := slices.IndexFunc(r.Params, func(p *Param) bool { return p.Definition != nil && p.Definition.Equal(definition) })
	if at < 0 {
		at = len(r.Params)
		r.Params = append(r.Params, &Param{Symbol: r.Names.Fresh("product"), Definition: definition})
		r.Sizes[r.Params[at].Symbol] = definition.Eval(r.Sizes)
	}
	return expr.Named(r.Params[at].Symbol)
}

// Delinearize makes the subscripts of all arrays with one dimension affine. samples has an instance of each statement.
func (r *Region) Delinearize(samples []expr.Values) error {
	for _, v := range r.Variables {
		if len(v.Dims) != 1 {
			continue
		}
		f := &flatArray{Region: r, atoms: map[string]*expr.Expr{}}
		f.findStrides(v)
		var failure error
		for i, s := range r.Statements {
			sample := maps.Clone(samples[i])
			maps.Copy(sample, r.Sizes)
			r.Statements[i] = s.RewriteLoads(func(load *expr.Expr) *expr.Expr {
				if load.Name != v.Name {
					return load
				}
				subscripts, ok := f.split(load.Args[0], sample)
				if !ok && failure == nil {
					failure = &Error{Place: s.Place, Reason: NotAffine, Params: r.ParamsOf(load.Args[0])}
				}
				return &expr.Expr{Op: expr.Load, Name: v.Name, Args: subscripts, Type: v.Type}
			})
		}
		if failure != nil {
			return failure
		}
		if len(f.strides) > 0 {
			v.Dims = make([]*expr.Expr, len(f.strides)+1)
			for _, stride := range f.strides {
				v.Strides = append(v.Strides, f.index(stride))
			}
			v.Strides = append(v.Strides, expr.Const(1))
		}
	}
	return nil
}

// A flatArray finds the dimensions that lie in one array.
type flatArray struct {
	*Region
	// atoms has the indices that the polynomials name.
	atoms map[string]*expr.Expr
	// strides has the largest first, and leaves out the last, which is 1.
	strides []polynomial
}

// findStrides takes what the counters are multiplied by, the simplest first, unless others add up to it.
func (f *flatArray) findStrides(v *Variable) {
	var candidates []polynomial
	for _, s := range f.Statements {
		for _, a := range s.Accesses() {
			if a.Load.Name == v.Name {
				candidates = append(candidates, f.factorsOfCounters(f.expand(a.Load.Args[0]))...)
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b polynomial) int { return cmp.Or(a.degree()-b.degree(), len(a)-len(b)) })
	for _, candidate := range candidates {
		isSum := !slices.ContainsFunc(f.divide(candidate), func(p polynomial) bool { return p.degree() > 0 })
		if !isSum && !f.hasCounter(f.index(candidate)) {
			f.strides = append(f.strides, candidate.primitive())
			slices.SortStableFunc(f.strides, func(a, b polynomial) int {
				return cmp.Or(b.degree()-a.degree(), cmp.Compare(f.index(b).Eval(f.Sizes), f.index(a).Eval(f.Sizes)))
			})
		}
	}
}

func (f *flatArray) factorsOfCounters(p polynomial) (factors []polynomial) {
	for _, name := range slices.Sorted(maps.Keys(f.atoms)) {
		if f.hasCounter(f.atoms[name]) {
			factor, _ := p.divide(polynomial{monomial(name): 1}, maxDegree)
			factors = append(factors, factor)
		}
	}
	return factors
}

// divide returns a quotient for each stride, and then the remainder.
func (f *flatArray) divide(p polynomial) (parts []polynomial) {
	for _, stride := range f.strides {
		var quotient polynomial
		quotient, p = p.divide(stride, 1)
		parts = append(parts, quotient)
	}
	return append(parts, p)
}

// split returns the subscripts that one stands for. Any split is right, as long as the guards hold.
func (f *flatArray) split(subscript *expr.Expr, sample expr.Values) (subscripts []*expr.Expr, ok bool) {
	parts := f.divide(f.expand(subscript))
	strides := append(slices.Clone(f.strides), polynomial{"": 1})
	// Division takes i * n + n - 1 - j as the row i + 1, at a negative column.
	for dim := len(parts) - 1; dim > 0; dim-- {
		length, rest := strides[dim-1].divide(strides[dim], 1)
		if len(rest) == 0 && f.index(parts[dim]).Eval(sample) < 0 {
			parts[dim] = parts[dim].plus(1, length)
			parts[dim-1] = parts[dim-1].plus(-1, polynomial{"": 1})
		}
	}
	for _, part := range parts {
		affine, product := f.Affine(f.index(part))
		if product != nil {
			return []*expr.Expr{subscript}, false
		}
		subscripts = append(subscripts, affine)
	}
	return subscripts, true
}

func (f *flatArray) expand(e *expr.Expr) polynomial {
	switch e.Op {
	case expr.Number:
		return polynomial{}.plus(e.Int, polynomial{"": 1})
	case expr.Negate:
		return polynomial{}.plus(-1, f.expand(e.Args[0]))
	case "+":
		return f.expand(e.Args[0]).plus(1, f.expand(e.Args[1]))
	case "-":
		return f.expand(e.Args[0]).plus(-1, f.expand(e.Args[1]))
	case "*":
		return f.expand(e.Args[0]).times(f.expand(e.Args[1]))
	}
	name := e.C().Text
	f.atoms[name] = e
	return polynomial{monomial(name): 1}
}

// index is the reverse of expand.
func (f *flatArray) index(p polynomial) *expr.Expr {
	sum := expr.Const(0)
	for _, m := range p.monomials() {
		product := expr.Const(p[m])
		for _, name := range m.atoms() {
			product = expr.New("*", product, f.atoms[name])
		}
		sum = expr.New("+", sum, product)
	}
	return sum
}
