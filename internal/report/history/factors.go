package history

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/store"
	"github.com/attune/attune/internal/report/cell"
)

const (
	// A parameter with more values than maxGroups is groupValues by ranges of them.
	maxGroups    = 12
	shownFactors = 15
	// minShare is the least that does not round to 0%.
	minShare = 0.005
)

// A rankSum sums the ranks of trials: 0 for the best of a target, and 1 for the worst.
type rankSum struct{ n, sum, squares float64 }

func (s rankSum) plus(other rankSum) rankSum {
	return rankSum{n: s.n + other.n, sum: s.sum + other.sum, squares: s.squares + other.squares}
}

func (s rankSum) mean() float64 { return s.sum / s.n }

// rankStats sums the ranks of a target's successful trials: of all, by parameter value, and by active phase.
type rankStats struct {
	all    rankSum
	params map[string]map[core.Value]rankSum
	phases map[string]rankSum
}

func (t *rankStats) add(trial store.Trial, rank float64) {
	if t.params == nil {
		t.params = map[string]map[core.Value]rankSum{}
		t.phases = map[string]rankSum{}
	}
	one := rankSum{n: 1, sum: rank, squares: rank * rank}
	t.all = t.all.plus(one)
	for name, value := range trial.Point.Params {
		if t.params[name] == nil {
			t.params[name] = map[core.Value]rankSum{}
		}
		t.params[name][value] = t.params[name][value].plus(one)
	}
	for _, name := range trial.Active {
		t.phases[name] = t.phases[name].plus(one)
	}
}

// A factor is a parameter or a phase, and how much of the order of the trials it explains.
type factor struct {
	Name, Best string
	Share      float64
}

type group struct {
	label string
	rankSum
}

// Factors returns those that explain most, the greatest first.
func (t *rankStats) Factors() (all []factor) {
	for name, values := range t.params {
		all = append(all, t.effectSize(name, groupValues(values)))
	}
	for name, on := range t.phases {
		off := rankSum{n: t.all.n - on.n, sum: t.all.sum - on.sum}
		all = append(all, t.effectSize(name, []group{{"active", on}, {"absent or dormant", off}}))
	}
	all = slices.DeleteFunc(all, func(f factor) bool { return !(f.Share >= minShare) })
	slices.SortFunc(all, func(a, b factor) int {
		return cmp.Or(cmp.Compare(b.Share, a.Share), cmp.Compare(a.Name, b.Name))
	})
	return all[:min(len(all), shownFactors)]
}

// effectSize gives epsilon squared: the share of the ranks' variance that lies between the groups,
// less what so many groups would get by chance.
func (t *rankStats) effectSize(name string, groups []group) factor {
	groups = slices.DeleteFunc(groups, func(g group) bool { return g.n == 0 })
	total := t.all.squares - t.all.sum*t.all.mean()
	between := 0.0
	k := float64(len(groups))
	if k < 2 || t.all.n <= k || total < 1e-9 {
		return factor{}
	}
	for _, g := range groups {
		between += g.n * (g.mean() - t.all.mean()) * (g.mean() - t.all.mean())
	}
	best := slices.MinFunc(groups, func(a, b group) int { return cmp.Compare(a.mean(), b.mean()) })
	byChance := (k - 1) * (total - between) / (t.all.n - k)
	return factor{Name: name, Best: best.label, Share: (between - byChance) / total}
}

func groupValues(sums map[core.Value]rankSum) (groups []group) {
	values := slices.SortedFunc(maps.Keys(sums), func(a, b core.Value) int {
		return cmp.Or(cmp.Compare(a.Number(), b.Number()), cmp.Compare(a.Name, b.Name))
	})
	size := 1
	if !math.IsNaN(values[0].Number()) {
		size = (len(values) + maxGroups - 1) / maxGroups
	}
	for span := range slices.Chunk(values, size) {
		g := group{label: cmp.Or(span[0].String(), "left out")}
		if len(span) > 1 {
			g.label = cell.Number(span[0].Number()) + " to " + cell.Number(span[len(span)-1].Number())
		}
		for _, value := range span {
			g.rankSum = g.plus(sums[value])
		}
		groups = append(groups, g)
	}
	return groups
}
