package model

import (
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/loopnest/internal/nest"
)

// binding returns the dependences that must be kept. Those of a sum need not be,
// if each element that it writes is told apart by the loops that it has.
func (m *Model) binding() []nest.Dependence {
	if m.IsSum() && !m.keepsOrder && !slices.ContainsFunc(m.Dependences, func(d nest.Dependence) bool {
		for loop := range d {
			if d[loop] != '=' && m.Write.Has(loop) {
				return true
			}
		}
		return false
	}) {
		return nil
	}
	return m.Dependences
}

// Reorders reports whether the nest is a sum whose terms may be regrouped.
func (m *Model) Reorders() bool { return m.IsSum() && !m.keepsOrder && m.binding() == nil }

func (m *Model) permutable() bool {
	return !slices.ContainsFunc(m.binding(), func(d nest.Dependence) bool { return strings.Contains(string(d), ">") })
}

func (m *Model) accumulates(inner int) bool { return m.Reorders() && !m.Write.Has(inner) }

// Legal returns the dependence that forbids an order, if one does.
func (m *Model) Legal(order []int) (forbidding nest.Dependence, ok bool) {
	for _, d := range m.binding() {
		if _, kept := d.Carrier(order); !kept {
			return d, false
		}
	}
	return "", true
}
