// Package model derives the variants of a nest, and bounds their parameters by
// the machine's registers, caches and TLB.
package model

import (
	"github.com/attune/attune/evaluators/loopnest/internal/nest"
)

// A Model is a nest on a machine.
type Model struct {
	*nest.Nest
	Machine
	Dependences []nest.Dependence
	Variants    []*Variant
	// Rejected says, for each order that gave no variant, why.
	Rejected []string
	// Unconstrained leaves out the rules of registers, caches and TLB.
	Unconstrained bool

	// keepsOrder forbids regrouping the terms of a sum.
	keepsOrder bool
	// unrollings holds every node of the level unroll, once Space has been called.
	unrollings []unrolling
}

// New finds the variants. There is always one.
func New(n *nest.Nest, machine Machine, keepsOrder bool) (*Model, error) {
	dependences, err := n.Dependences()
	if err != nil {
		return nil, err
	}
	m := &Model{Nest: n, Machine: machine, Dependences: dependences, keepsOrder: keepsOrder}
	orders := permutations(len(n.Loops))
	for _, order := range orders {
		if why := m.derive(order); why != "" {
			m.Rejected = append(m.Rejected, m.name(order)+": "+why)
		}
	}
	if m.Variants == nil {
		m.Variants = []*Variant{{
			Name:        m.name(orders[0]) + "-scalar",
			Order:       orders[0],
			Vector:      -1,
			Tiled:       m.permutable(),
			Accumulates: m.accumulates(len(n.Loops) - 1),
		}}
	}
	return m, nil
}
