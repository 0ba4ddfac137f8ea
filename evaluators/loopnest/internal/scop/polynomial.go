package scop

import (
	"cmp"
	"maps"
	"math/big"
	"slices"
	"strings"
)

// maxDegree is more than that of any subscript.
const maxDegree = 100

// A monomial is the names of its atoms, in order, with a newline between them.
type monomial string

func monomialOf(atoms []string) monomial {
	return monomial(strings.Join(slices.Sorted(slices.Values(atoms)), "\n"))
}

func (m monomial) atoms() []string {
	return strings.FieldsFunc(string(m), func(r rune) bool { return r == '\n' })
}

func (m monomial) divide(by monomial) (quotient monomial, ok bool) {
	atoms := m.atoms()
	for _, atom := range by.atoms() {
		at := slices.Index(atoms, atom)
		if at < 0 {
			return "", false
		}
		atoms = slices.Delete(atoms, at, at+1)
	}
	return monomialOf(atoms), true
}

// A polynomial has no coefficient that is 0.
type polynomial map[monomial]int64

// monomials returns them with the highest degree first.
func (p polynomial) monomials() []monomial {
	return slices.SortedFunc(maps.Keys(p), func(a, b monomial) int {
		return cmp.Or(len(b.atoms())-len(a.atoms()), cmp.Compare(a, b))
	})
}

func (p polynomial) degree() int {
	if len(p) == 0 {
		return 0
	}
	return len(p.monomials()[0].atoms())
}

func (p polynomial) plus(factor int64, q polynomial) polynomial {
	sum := maps.Clone(p)
	for m, coefficient := range q {
		sum[m] += factor * coefficient
	}
	maps.DeleteFunc(sum, func(_ monomial, coefficient int64) bool { return coefficient == 0 })
	return sum
}

func (p polynomial) times(q polynomial) polynomial {
	product := polynomial{}
	for a, x := range p {
		for b, y := range q {
			product = product.plus(x, polynomial{monomialOf(append(a.atoms(), b.atoms()...)): y})
		}
	}
	return product
}

// divide takes out all multiples of a divisor by terms of up to some degree.
func (p polynomial) divide(by polynomial, degree int) (quotient, rest polynomial) {
	lead := by.monomials()[0]
	quotient, rest = polynomial{}, p
	for {
		var term polynomial
		for _, m := range rest.monomials() {
			if q, ok := m.divide(lead); ok && len(q.atoms()) <= degree && rest[m]%by[lead] == 0 {
				term = polynomial{q: rest[m] / by[lead]}
				break
			}
		}
		if term == nil {
			return quotient, rest
		}
		quotient = quotient.plus(1, term)
		rest = rest.plus(-1, term.times(by))
	}
}

// primitive divides by the common factor of the coefficients, and makes the first positive.
func (p polynomial) primitive() polynomial {
	common := new(big.Int)
	for _, coefficient := range p {
		common.GCD(nil, nil, common, big.NewInt(coefficient))
	}
	if p[p.monomials()[0]] < 0 {
		common.Neg(common)
	}
	quotient, _ := p.divide(polynomial{"": common.Int64()}, maxDegree)
	return quotient
}
