package survey

import (
	"cmp"
	"maps"
	"slices"

	"github.com/attune/attune/evaluators/internal/cproject/symtab"
	"github.com/attune/attune/evaluators/llvm/internal/phases"
	"github.com/attune/attune/evaluators/llvm/internal/recipe"
)

const (
	// A function of fewer lines of untouched IR than this is smaller than its call.
	fewestLinesToKeep = 16
	// Only a function of at most this many bytes is tried in one caller, while it keeps its copy.
	largestToInlineOnce = 100
	// Inlining all calls of a function is tried if its copies add at most this many bytes before any pass.
	mostAddedBytes = 400
	// It is tried at any size if there are at most this many calls. Their constants may leave little of each copy.
	fewSites = 3
)

// An Alternative is a decision that differs from the baseline's, and is worth a trial.
type Alternative struct {
	phases.Decision
	// Affects names the functions whose sizes it changes.
	Affects []string
}

// Alternatives returns those for the callees that may be decided on, the likeliest to gain first. They are
// for all calls of a function, or for those in one caller, as in Theodoridis, Grosser and Su (ASPLOS 2022).
func (s *Survey) Alternatives(inlined phases.Inlined, callees []string) []Alternative {
	g := s.newCallGraph(inlined)
	var forAll, forOne []Alternative
	for _, callee := range callees {
		size, remains := g.sizes[callee]
		callers := slices.Sorted(maps.Keys(g.sites[callee]))
		if g.sites[callee][callee] > 0 || g.isPinned[callee] {
			continue
		}
		if g.isInlined[callee] && g.lines[callee] >= fewestLinesToKeep {
			forAll = append(forAll, g.alternative(phases.Decision{Callee: callee}, callers))
		}
		sites := g.countSites(callee)
		if remains && !g.isExported[callee] && (sites <= fewSites || size*int64(sites-1) <= mostAddedBytes) {
			forAll = append(forAll, g.alternative(phases.Decision{Callee: callee, Inline: true}, callers))
		}
		for _, caller := range callers {
			if remains && size <= largestToInlineOnce && recipe.Nameable(caller) {
				isInlined := slices.Contains(inlined.Calls[caller], callee)
				decision := phases.Decision{Callee: callee, Caller: caller, Inline: !isInlined}
				forOne = append(forOne, g.alternative(decision, []string{caller}))
			}
		}
	}
	bySize := func(a, b Alternative) int { return cmp.Compare(g.sizes[a.Callee], g.sizes[b.Callee]) }
	slices.SortStableFunc(forAll, bySize)
	slices.SortStableFunc(forOne, bySize)
	return slices.DeleteFunc(slices.Concat(forAll, forOne), func(a Alternative) bool { return a.Affects == nil })
}

// A callGraph has the calls of the source, and what the baseline makes of its functions.
type callGraph struct {
	// sites counts the calls by callee and caller.
	sites map[string]map[string]int
	lines map[string]int
	// sizes has the functions that the baseline keeps.
	sizes map[string]int64
	// isPinned holds those whose calls the guards keep.
	isInlined, isExported, isPinned map[string]bool
}

func (s *Survey) newCallGraph(inlined phases.Inlined) *callGraph {
	g := &callGraph{
		sites: map[string]map[string]int{}, lines: map[string]int{}, sizes: s.Baseline.FunctionSizes(),
		isInlined: map[string]bool{}, isExported: map[string]bool{}, isPinned: map[string]bool{},
	}
	symbols := s.Symbols
	if s.Guards.Settled != "" {
		symbols = s.Baseline.Symbols
	}
	for _, symbol := range symbols {
		g.addCalls(symbol)
		g.isExported[symbol.Name] = symbol.Exported
	}
	for _, f := range s.Definitions {
		g.lines[f.Name] = f.Lines
	}
	for _, name := range inlined.Functions {
		g.isInlined[name] = true
	}
	for _, f := range s.Guards.Functions {
		g.isPinned[f.Name] = f.MustStayApart()
	}
	return g
}

func (g *callGraph) addCalls(caller symtab.Symbol) {
	for _, call := range caller.Calls {
		if g.sites[call.Callee] == nil {
			g.sites[call.Callee] = map[string]int{}
		}
		g.sites[call.Callee][caller.Name]++
	}
}

func (g *callGraph) countSites(callee string) (count int) {
	for _, sites := range g.sites[callee] {
		count += sites
	}
	return count
}

// alternative follows the callers that are inlined themselves up to the functions that hold their code.
// It affects none if there are no such functions, and the calls are dead.
func (g *callGraph) alternative(d phases.Decision, callers []string) Alternative {
	affected := map[string]bool{}
	isLive := false
	for queue := slices.Clone(callers); len(queue) > 0; queue = queue[1:] {
		name := queue[0]
		if _, remains := g.sizes[name]; remains {
			isLive = true
		} else if !affected[name] {
			queue = slices.AppendSeq(queue, maps.Keys(g.sites[name]))
		}
		affected[name] = true
	}
	if !isLive {
		return Alternative{Decision: d}
	}
	if d.Caller == "" {
		affected[d.Callee] = true
	}
	return Alternative{d, slices.Sorted(maps.Keys(affected))}
}
