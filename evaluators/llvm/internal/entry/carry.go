package entry

import (
	"maps"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject/symtab"
	"github.com/attune/attune/evaluators/llvm/internal/irtext"
	"github.com/attune/attune/evaluators/llvm/internal/phases"
	"github.com/attune/attune/internal/winners"
)

// Carried is a winner as it bears on a source that has changed.
type Carried struct {
	winner winners.Winner
	source winners.Source
	first  irtext.Stamps
	// calls has the callees of each function in the source, and inlined says which of those the baseline inlines.
	calls   map[string][]symtab.Call
	inlined phases.Inlined
	// entryOf gives the name of each function's entry, and nameOf is the reverse. A linker numbers the
	// static functions of one name anew after every edit.
	entryOf, nameOf map[string]string
}

// Carry takes the source as it is now: its stamps, its symbols, and what its baseline inlines.
func Carry(w winners.Winner, s winners.Source, first irtext.Stamps, symbols []symtab.Symbol, inlined phases.Inlined) *Carried {
	c := &Carried{
		winner: w, source: s, first: first, inlined: inlined,
		calls: map[string][]symtab.Call{}, entryOf: map[string]string{}, nameOf: map[string]string{},
	}
	for _, symbol := range symbols {
		c.calls[symbol.Name] = symbol.Calls
	}
	namesakes := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(s.Functions)) {
		namesakes[irtext.WithoutNumber(name)] = append(namesakes[irtext.WithoutNumber(name)], name)
	}
	// The best match has the same name and the same code, and the worst only a name that is alike.
	for _, fits := range []func(name, entry string) bool{
		func(name, entry string) bool { return name == entry && c.hasCodeOf(name, entry) },
		c.hasCodeOf,
		func(name, entry string) bool { return name == entry },
		func(string, string) bool { return true },
	} {
		for _, name := range slices.Sorted(maps.Keys(first.Functions)) {
			for _, entry := range namesakes[irtext.WithoutNumber(name)] {
				if c.entryOf[name] == "" && c.nameOf[entry] == "" && fits(name, entry) {
					c.entryOf[name] = entry
					c.nameOf[entry] = name
				}
			}
		}
	}
	c.matchRenamed()
	for entry, f := range s.Functions {
		if f.Code == "" && c.nameOf[entry] == "" && c.entryOf[entry] == "" {
			// A phase has made it, and may again.
			c.entryOf[entry] = entry
			c.nameOf[entry] = entry
		}
	}
	return c
}

// matchRenamed gives each function that has no entry one whose function is gone, and had the same code.
func (c *Carried) matchRenamed() {
	gone := slices.DeleteFunc(slices.Sorted(maps.Keys(c.source.Functions)), func(entry string) bool { return c.nameOf[entry] != "" })
	for _, name := range slices.Sorted(maps.Keys(c.first.Functions)) {
		for _, entry := range gone {
			if c.entryOf[name] == "" && c.nameOf[entry] == "" && c.hasCodeOf(name, entry) {
				c.entryOf[name] = entry
				c.nameOf[entry] = name
			}
		}
	}
}

func (c *Carried) hasCodeOf(name, entry string) bool {
	f := c.source.Functions[entry]
	return f.Code == codeStamp(c.winner, f, c.first.Functions[name])
}

// IsEdited reports whether a function is new, or its own code has changed.
func (c *Carried) IsEdited(name string) bool { return !c.hasCodeOf(name, c.entryOf[name]) }

func (c *Carried) entry(name string) winners.Function { return c.source.Functions[c.entryOf[name]] }

// Point returns the winner's under the functions' new names, with only the decisions whose callees allow one.
// A function that has had no code of its own gets a general sequence, if others have sequences.
func (c *Carried) Point(allowsDecision func(callee string) bool, general []string) core.Point {
	p := c.winner.Core()
	p.Parts = map[string][]string{}
	var decisions []string
	for _, name := range slices.Sorted(maps.Keys(c.entryOf)) {
		f := c.entry(name)
		if f.Phases != nil {
			p.Parts[name] = f.Phases
		}
		for _, phase := range f.Decisions {
			old, _ := phases.ParseDecision(phase)
			d := phases.Decision{Callee: name, Caller: c.nameOf[old.Caller], Inline: old.Inline}
			if allowsDecision(name) && (d.Caller == "") == (old.Caller == "") {
				decisions = append(decisions, d.Phase().Name)
			}
		}
	}
	p.Sequence = slices.DeleteFunc(p.Sequence, func(phase string) bool {
		d, isDecision := phases.ParseDecision(phase)
		return isDecision && !allowsDecision(d.Callee)
	})
	p.Sequence = append(decisions, p.Sequence...)
	if len(c.winner.Whole().Parts) > 0 && general != nil {
		for name := range c.first.Functions {
			if c.entry(name).Context == "" {
				p.Parts[name] = general
			}
		}
	}
	return p
}

// HasChanged reports whether a function is edited, or holds the code of one that is. It takes the stamps after the
// phases on the whole module. The others keep their entries, even if the passes now know more or less of their callees.
func (c *Carried) HasChanged(name string, middle irtext.Stamps) bool {
	if f := c.entry(name); f.Context == contextStamp(c.winner, f, middle.Functions[name]) {
		return false
	}
	held := []string{name}
	for i := 0; i < len(held); i++ {
		if _, isInSource := c.first.Functions[held[i]]; isInSource && c.IsEdited(held[i]) {
			return true
		}
		for _, call := range c.calls[held[i]] {
			_, remains := middle.Functions[call.Callee]
			mayBeInlined := !remains || slices.Contains(c.inlined.Calls[name], call.Callee) || c.entry(call.Callee).Decisions != nil
			if mayBeInlined && !slices.Contains(held, call.Callee) {
				held = append(held, call.Callee)
			}
		}
	}
	return false
}

// IsChecked takes a function's stamp after the phases on the whole module, and the phases that it is given. It reports
// whether those have been checked on just that IR.
func (c *Carried) IsChecked(name string, middle core.Hash, given []string) bool {
	f := c.entry(name)
	return f.Context == contextStamp(c.winner, f, middle) && slices.Equal(given, f.Phases)
}

// Status takes the point that the source is built with, the stamps after its phases on the whole, and what each
// function now saves.
func (c *Carried) Status(p core.Point, middle irtext.Stamps, saves map[string]int64) winners.Status {
	status := winners.Status{Target: c.winner.Target, Path: c.source.Path, IsRechecked: true}
	for _, name := range slices.Sorted(maps.Keys(middle.Functions)) {
		switch {
		case c.entry(name).Context == "":
			status.New = append(status.New, name)
		case c.HasChanged(name, middle) || !slices.Equal(p.Parts[name], c.entry(name).Phases):
			status.Changed = append(status.Changed, name)
		case c.entry(name).Unsearched:
			status.Unsearched = append(status.Unsearched, name)
			status.Applying++
		default:
			status.Applying++
		}
	}
	for _, entry := range slices.Sorted(maps.Keys(c.source.Functions)) {
		f, name := c.source.Functions[entry], c.nameOf[entry]
		if _, remains := middle.Functions[name]; !remains && f.Context != "" {
			status.Gone = append(status.Gone, entry)
		}
		if name != "" && f.Saves != 0 {
			status.Lost += f.Saves - saves[name]
		}
	}
	if status.Applies() || status.Lost < 0 {
		status.Lost = 0
	}
	return status
}

// Refresh returns the winner of one source with new entries. It takes the point that the source is built with, its
// description, and its status.
func (c *Carried) Refresh(p core.Point, s winners.Source, t Tuned, status winners.Status) *winners.Winner {
	w := &winners.Winner{Target: c.winner.Target, Sources: []winners.Source{s}}
	w.Point = winners.Point{Sequence: p.Sequence, Parts: p.Parts, Params: c.winner.Params}
	maps.DeleteFunc(t.Saves, func(name string, _ int64) bool {
		// The linker may drop a function that has saved nothing.
		return c.entry(name).Code != "" && c.entry(name).Saves == 0 && !c.IsEdited(name)
	})
	Write(w, []Tuned{t})
	w.MarkUnsearched(slices.Concat(status.Changed, status.New, status.Unsearched))
	return w
}

// AsTuned returns the status of a source that has not changed.
func AsTuned(w winners.Winner, s winners.Source) winners.Status {
	status := winners.Status{Target: w.Target, Path: s.Path}
	for _, name := range slices.Sorted(maps.Keys(s.Functions)) {
		if s.Functions[name].Context != "" {
			status.Applying++
		}
		if s.Functions[name].Unsearched {
			status.Unsearched = append(status.Unsearched, name)
		}
	}
	return status
}

// Saves returns by how much each function's share of one object is smaller than that of the baseline's.
func Saves(baseline, tuned map[string]int64) map[string]int64 {
	saves := map[string]int64{}
	maps.Copy(saves, baseline)
	for name, share := range tuned {
		saves[name] -= share
	}
	return saves
}
