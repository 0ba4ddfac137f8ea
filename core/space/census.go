package space

import "slices"

// A Census counts a space, level by level.
type Census struct {
	// Combinations and Valid count the points before and after the constraints.
	Combinations, Valid float64
	// Exact is false if Valid and the counts below are estimates.
	Exact  bool
	Levels []LevelCensus
}

// A LevelCensus is what one level adds to the tree, and what it removes.
type LevelCensus struct {
	Level
	// Nodes are those that pass the constraints checked so far.
	Nodes float64
	Cuts  []Cut
}

// A Cut is the combinations that one constraint removes and no earlier one did.
type Cut struct {
	// Constraint is empty for combinations that have no row, and for those that differ
	// from another only in the parameter Inactive.
	Constraint, Inactive string
	Removed              float64
}

// Census may take some seconds on a large space. It leaves parts out, and counts the indices of a real parameter.
func (s *Space) Census() Census {
	cuts, exact := s.Grid.counter().Census()
	sequences := s.countSequences()
	left := countCombinations(s.Params)
	census := Census{Combinations: left * sequences, Exact: exact}
	for _, level := range s.Levels {
		counted := LevelCensus{Level: level}
		withoutRow := 0.0
		for len(cuts) > 0 && cuts[0].Variable < level.End {
			cut := cuts[0]
			cuts = cuts[1:]
			left = cut.Left
			switch removed := cut.Removed * sequences; {
			case cut.Constraint < 0:
				withoutRow += cut.Removed
			case cut.Constraint < len(s.Constraints):
				counted.Cuts = append(counted.Cuts, Cut{Constraint: s.Constraints[cut.Constraint], Removed: removed})
			default:
				counted.Cuts = append(counted.Cuts, Cut{Inactive: s.Params[cut.Variable].Name, Removed: removed})
			}
		}
		if withoutRow > 0 {
			counted.Cuts = slices.Insert(counted.Cuts, 0, Cut{Removed: withoutRow * sequences})
		}
		counted.Nodes = left / countCombinations(s.Params[level.End:])
		if level.First == level.End {
			counted.Nodes *= sequences
		}
		census.Levels = append(census.Levels, counted)
	}
	census.Valid = left * sequences
	return census
}

func countCombinations(params []Param) float64 {
	product := 1.0
	for _, p := range params {
		product *= float64(p.Len())
	}
	return product
}
