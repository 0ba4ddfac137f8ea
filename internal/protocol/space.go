package protocol

import (
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/space"
	"github.com/attune/attune/internal/protocol/wire"
)

func paramToWire(p core.Param) *wire.Param {
	out := &wire.Param{Name: p.Name, Level: p.Level, Values: each(p.Values, valueToWire)}
	if r := p.Range; r != nil {
		out.Range = &wire.Range{Min: r.Min, Max: r.Max, Step: r.Step}
	}
	if r := p.Real; r != nil {
		out.Real = &wire.Real{Min: r.Min, Max: r.Max}
	}
	out.Permutation = p.Permutation
	out.Log = p.Log
	out.When = p.When
	return out
}

func paramFromWire(p *wire.Param) core.Param {
	out := core.Param{Name: p.GetName(), Level: p.GetLevel(), Values: each(p.GetValues(), valueFromWire)}
	if r := p.GetRange(); r != nil {
		out.Range = &core.Range{Min: r.GetMin(), Max: r.GetMax(), Step: r.GetStep()}
	}
	if r := p.GetReal(); r != nil {
		out.Real = &core.Real{Min: r.GetMin(), Max: r.GetMax()}
	}
	out.Permutation = p.GetPermutation()
	out.Log = p.GetLog()
	out.When = p.GetWhen()
	return out
}

func pairToWire(p [2]string) *wire.Pair   { return &wire.Pair{First: p[0], Second: p[1]} }
func pairFromWire(p *wire.Pair) [2]string { return [2]string{p.GetFirst(), p.GetSecond()} }

func phaseToWire(p core.Phase) *wire.Phase {
	return &wire.Phase{Name: p.Name, WholeOnly: p.WholeOnly, Part: p.Part}
}

func phaseFromWire(p *wire.Phase) core.Phase {
	return core.Phase{Name: p.GetName(), WholeOnly: p.GetWholeOnly(), Part: p.GetPart()}
}

func decisionToWire(d core.Decision) *wire.Decision {
	return &wire.Decision{Phase: d.Phase, Parts: d.Parts}
}

func decisionFromWire(d *wire.Decision) core.Decision {
	return core.Decision{Phase: d.GetPhase(), Parts: d.GetParts()}
}

func kindToWire(k core.PartKind) *wire.PartKind {
	return &wire.PartKind{Name: k.Name, Switches: k.Switches}
}

func kindFromWire(k *wire.PartKind) core.PartKind {
	return core.PartKind{Name: k.GetName(), Switches: k.GetSwitches()}
}

func SpaceToWire(s core.SpaceDef) *wire.Space {
	return &wire.Space{
		Phases:      each(s.Phases, phaseToWire),
		MaxLength:   int32(s.MaxLength),
		HasParts:    s.HasParts,
		Decisions:   each(s.Decisions, decisionToWire),
		PartKinds:   each(s.PartKinds, kindToWire),
		Revision:    revisionToWire(s.Revision),
		Independent: each(s.Independent, pairToWire),
		Enables:     each(s.Enables, pairToWire),
		Impossible:  s.Impossible,
		Params:      each(s.Params, paramToWire),
		Constraints: s.Constraints,
		Constants:   s.Constants,
		Dependent:   each(s.Dependent, func(names []string) *wire.Names { return &wire.Names{Names: names} }),
		Rows:        rowsToWire(s.Rows),
		Starts:      each(s.Starts, PointToWire),
	}
}

// rowsToWire makes one copy and no garbage, since a table may take much of the memory cap.
func rowsToWire(rows [][]int) []int64 {
	if len(rows) == 0 {
		return nil
	}
	cells := make([]int64, 0, len(rows)*len(rows[0]))
	for _, row := range rows {
		for _, index := range row {
			cells = append(cells, int64(index))
		}
	}
	return cells
}

func SpaceFromWire(s *wire.Space) core.SpaceDef {
	cells := each(s.GetRows(), func(i int64) int { return int(i) })
	return core.SpaceDef{
		Phases:      each(s.GetPhases(), phaseFromWire),
		MaxLength:   int(s.GetMaxLength()),
		HasParts:    s.GetHasParts(),
		Decisions:   each(s.GetDecisions(), decisionFromWire),
		PartKinds:   each(s.GetPartKinds(), kindFromWire),
		Revision:    revisionFromWire(s.GetRevision()),
		Independent: each(s.GetIndependent(), pairFromWire),
		Enables:     each(s.GetEnables(), pairFromWire),
		Impossible:  s.GetImpossible(),
		Params:      each(s.GetParams(), paramFromWire),
		Constraints: s.GetConstraints(),
		Constants:   s.GetConstants(),
		Dependent:   each(s.GetDependent(), (*wire.Names).GetNames),
		Rows:        slices.Collect(slices.Chunk(cells, max(1, len(s.GetParams())))),
		Starts:      each(s.GetStarts(), PointFromWire),
	}
}

func revisionToWire(r *space.Revision) *wire.Revision {
	if r == nil {
		return nil
	}
	return &wire.Revision{Winner: PointToWire(r.Winner), Parts: r.Parts}
}

func revisionFromWire(r *wire.Revision) *space.Revision {
	if r == nil {
		return nil
	}
	return &space.Revision{Winner: PointFromWire(r.GetWinner()), Parts: r.GetParts()}
}
