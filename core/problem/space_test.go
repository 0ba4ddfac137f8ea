package problem_test

import (
	"strings"
	"testing"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/problem"
)

const paramProblem = `[evaluator]
use = "command"
[objective]
minimize = "value"
[space]
constants = { R = 16 }
constraints = [
  "UI * 2 <= R",
  "TK % UI == 0",
]
[[param]]
name = "UI"
min = 1
max = 16
[[param]]
name = "TK"
values = [32, 64, 128]
[[param]]
name = "order"
values = ["ijk", "kij"]
`

func spaceOf(text string) (*core.Space, error) {
	p, err := problem.Parse("p.toml", []byte(text))
	if err != nil {
		return nil, err
	}
	space, err := core.NewSpace(p.Setup.Space)
	return space, p.Locate(err)
}

func TestConstraintsAsPeopleWriteThem(t *testing.T) {
	for constraint, want := range map[string]float64{
		"TK % UI == 0":                          24,
		"2 <= UI <= 3":                          12,
		"UI in 2..3 and order not in ['kij']":   6,
		"UI == 1 || TK % (UI - 1) == 0":         24,
		"TK % (UI - 1) == 0 or UI == 1":         24,
		"order == 'ijk' ? UI == 1 : TK == 32":   11,
		"(UI > 4) == (order != 'ijk')":          24,
		"floor(TK / 50) == 2 ** 1 && UI^2 < 10": 6,
	} {
		space, err := spaceOf(strings.Replace(paramProblem, "TK % UI == 0", constraint, 1))
		if err != nil {
			t.Errorf("%s: %v", constraint, err)
		} else if got, _ := space.Size(); got != want {
			t.Errorf("%s: got %v points, want %v", constraint, got, want)
		}
	}
}

func TestMistakesInASpaceNameThePlaceAndTheFix(t *testing.T) {
	const second = "TK % UI == 0"
	for _, c := range [][3]string{
		{second, "TK % UJ == 0", `p.toml:9: space.constraints.2: "TK % UJ == 0" names UJ, which is no parameter or constant; did you mean "UI"?`},
		{"min = 1", "min = 0", `p.toml:9: space.constraints.2: "TK % UI == 0" divides by zero at UI = 0, TK = 32; leave that value out`},
		{second, "TK / (R - 16) > 1", "divides by zero at TK = 32"},
		{second, "TK // 2 > UI", "write floor(a / b)"},
		{second, "TK = 32", "cannot be read; write a comparison"},
		{second, "TK % UI", "compare it, as in TK % UI != 0"},
		{second, "order == ijk", "which is a value of order; put it in quotes"},
		{second, "order == 'ikj'", `not among its values; did you mean "ijk"?`},
		{second, "order > 1", "use ==, != or in"},
		{second, "sqrt(TK) > 1", "calls sqrt, which is no function"},
		{second, strings.Repeat("(", 3000), "longer than the limit of 2000"},
		{second, strings.Repeat("(1 < ", 60) + "UI" + strings.Repeat(" < 9 ? 1 : 2)", 60) + " > 0", "too deeply nested"},
		{second, "UI > 8", `p.toml:7: space.constraints: no point satisfies "UI * 2 <= R" and "UI > 8"; loosen`},
		{"min = 1", "min = 17", "p.toml:13: param.UI.min: 17 is above max, 16, so the range is empty"},
		{"min = 1", "min = 1\nstep = 0", "p.toml:14: param.1.step: must be at least 1"},
		{"min = 1", "", "p.toml:11: param.1: UI needs both min and max"},
		{"min = 1", "min = 1\nstart = 9", `p.toml:14: param.UI.start: the starting point is outside the space: the constraint "UI * 2 <= R" does not hold at UI = 9`},
		{"min = 1", "min = 1\nstart = 20", "p.toml:14: param.UI.start: 20 must be one of the integers from 1 to 16"},
		{"max = 16", "max = 9000000000000000000", "within the limit"},
		{"[32, 64, 128]", "[]", "p.toml:15: param.TK: has no values"},
		{"[32, 64, 128]", "[32, 32]", "p.toml:17: param.TK.values: holds 32 twice"},
		{"[32, 64, 128]", "[{a = 1}]", "p.toml:17: param.2.values: must be a list in [brackets], each item a number, true, false or text in quotes"},
		{"values = [32", "valeus = [32", `p.toml:17: param.2.valeus: unknown key; did you mean "values"?`},
		{`"TK"` + "\n", `"UI"` + "\n", "p.toml:15: param.UI: each parameter needs a name of its own"},
		{"[space]", "[space]\ndependent = [['UI', 'ordre']]", `p.toml:6: space.dependent: there is no parameter "ordre"; did you mean "order"?`},
		{"[space]", "[space]\nstarts = [{ ui = 2 }]", `p.toml:6: space.starts: there is no parameter "ui"; did you mean "UI"?`},
	} {
		if _, err := spaceOf(strings.Replace(paramProblem, c[0], c[1], 1)); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%.40s: got %v\nwant %s", c[1], err, c[2])
		}
	}
}
