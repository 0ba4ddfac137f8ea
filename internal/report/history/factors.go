package history

import (
	"cmp"
	"maps"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/store"
	"github.com/attune/attune/internal/report/cell"
)

// A parameter with more values than maxGroups is judged on ranges of them.
const maxGroups, shownFactors = 12, 15

// A tally sums the ranks of trials: 0 for the best of a target, and 1 for the worst.
type tally struct{ n, sum, squares float64 }

func (t *tally) add(other tally) {
	t.n, t.sum, t.squares = t.n+other.n, t.sum+other.sum, t.squares+other.squares
}

func (t tally) mean() float64 { return t.sum / t.n }

// tallies has those of a target's trials that succeeded.
type tallies struct {
	all    tally
	params map[string]map[core.Value]tally
	phases map[string]tally
}

func (t *tallies) add(trial store.Trial, rank float64) {
	if t.params == nil {
		t.params, t.phases = map[string]map[core.Value]tally{}, map[string]tally{}
	}
	one := tally{1, rank, rank * rank}
	with := func(sum tally) tally { sum.add(one); return sum }
	t.all.add(one)
	for name, value := range trial.Point.Params {
		if t.params[name] == nil {
			t.params[name] = map[core.Value]tally{}
		}
		t.params[name][value] = with(t.params[name][value])
	}
	for _, name := range trial.Active {
		t.phases[name] = with(t.phases[name])
	}
}

// A factor is a parameter or a phase, and how much of the order of the trials it explains.
type factor struct {
	Name, Best string
	Share      float64
}

type group struct {
	label string
	tally
}

// factors returns those that explain most, the greatest first.
func (t *tallies) factors() (all []factor) {
	for name, values := range t.params {
		all = append(all, t.judge(name, grouped(values)))
	}
	for name, on := range t.phases {
		all = append(all, t.judge(name, []group{{"active", on}, {"absent or dormant", tally{n: t.all.n - on.n, sum: t.all.sum - on.sum}}}))
	}
	all = slices.DeleteFunc(all, func(f factor) bool { return !(f.Share >= 0.005) })
	slices.SortFunc(all, func(a, b factor) int { return cmp.Or(cmp.Compare(b.Share, a.Share), cmp.Compare(a.Name, b.Name)) })
	return all[:min(len(all), shownFactors)]
}

// judge gives epsilon squared: the share of the ranks' variance that lies between the groups,
// less what so many groups would get by chance.
func (t *tallies) judge(name string, groups []group) factor {
	groups = slices.DeleteFunc(groups, func(g group) bool { return g.n == 0 })
	total, between, k := t.all.squares-t.all.sum*t.all.mean(), 0.0, float64(len(groups))
	if k < 2 || t.all.n <= k || total < 1e-9 {
		return factor{}
	}
	for _, g := range groups {
		between += g.n * (g.mean() - t.all.mean()) * (g.mean() - t.all.mean())
	}
	best := slices.MinFunc(groups, func(a, b group) int { return cmp.Compare(a.mean(), b.mean()) })
	return factor{name, best.label, (between - (k-1)*(total-between)/(t.all.n-k)) / total}
}

func grouped(tallies map[core.Value]tally) (groups []group) {
	values := slices.SortedFunc(maps.Keys(tallies), func(a, b core.Value) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Int, b.Int)) })
	size := 1
	if values[len(values)-1].Name == "" {
		size = (len(values) + maxGroups - 1) / maxGroups
	}
	for span := range slices.Chunk(values, size) {
		g := group{label: cmp.Or(span[0].String(), "left out")}
		if len(span) > 1 {
			g.label += " to " + cell.Number(float64(span[len(span)-1].Int))
		}
		for _, value := range span {
			g.add(tallies[value])
		}
		groups = append(groups, g)
	}
	return groups
}
