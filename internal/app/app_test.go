package app_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/attune/attune/core/problem"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/internal/app"
	_ "github.com/attune/attune/internal/builtin"
	"github.com/attune/attune/internal/need"
	"github.com/attune/attune/internal/winners"
)

// The commands start this program as their evaluator.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == app.ServeCommand {
		app.ServeEvaluator(os.Args[2])
		return
	}
	os.Exit(m.Run())
}

// tableProblem returns one whose best point has a tile of 8, and the options for a search in its folder.
func tableProblem(t *testing.T, objective string) (*problem.Problem, app.SearchOptions) {
	t.Helper()
	dir := need.Files(t, map[string]string{
		"times.csv": "tile,time\n2,9\n4,5\n8,3\n16,4\n",
		"p.toml": "[evaluator]\nuse = 'table'\nfile = 'times.csv'\nmetrics = ['time']\n" +
			"[objective]\nminimize = '" + objective + "'\n",
	})
	p, err := app.ReadProblem([]string{filepath.Join(dir, "p.toml")}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return p, app.SearchOptions{
		Store: filepath.Join(dir, "attune.db"), Budget: 4, Seed: 1, Jobs: 2, StrategyTimeout: time.Minute,
	}
}

// output returns what a command wrote as its result.
func output(t *testing.T, command func(app.Console) error) string {
	t.Helper()
	var out strings.Builder
	if err := command(app.Console{Out: &out, Err: t.Output()}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestARunIsShownAgainAndExported(t *testing.T) {
	p, options := tableProblem(t, "time")
	summary := output(t, func(console app.Console) error {
		return app.Run(t.Context(), t.Context(), console, p, app.RunOptions{SearchOptions: options, Strategy: "random"})
	})
	shown := output(t, func(console app.Console) error {
		return app.ShowRun(console, app.RunRef{Store: options.Store}, false)
	})
	for _, text := range []string{summary, shown} {
		if !strings.Contains(text, "parameters: tile=8\n  that is optimal") {
			t.Errorf("got:\n%s", text)
		}
	}

	dir := t.TempDir()
	output(t, func(console app.Console) error { return app.Export(t.Context(), console, p, options.Store, dir, "") })
	file, err := winners.Read(filepath.Join(dir, winners.Name))
	if err != nil || file.Winners[0].Params["tile"] != int64(8) {
		t.Errorf("got %+v and %v", file, err)
	}
}

func TestAComparisonKnowsTheOptimumOfATable(t *testing.T) {
	p, options := tableProblem(t, "time")
	options.Budget = 1
	options.JSON = true
	text := output(t, func(console app.Console) error {
		compared := app.CompareOptions{SearchOptions: options, Strategies: []string{"hill"}, Seeds: 2, RandomRuns: 1}
		return app.Compare(t.Context(), t.Context(), console, []app.NamedProblem{{Name: "tiles", Problem: p}}, compared)
	})
	var document struct {
		Summary []struct {
			Strategy  string
			BestKnown float64 `json:"best_known"`
			IsOptimum bool    `json:"best_known_is_optimum"`
		}
	}
	if err := json.Unmarshal([]byte(text), &document); err != nil {
		t.Fatal(err)
	}
	if s := document.Summary; len(s) != 1 || s[0].Strategy != "hill" || s[0].BestKnown != 3 || !s[0].IsOptimum {
		t.Errorf("got %+v", s)
	}
}

func TestAMistakeFoundInTheSearchHasItsLine(t *testing.T) {
	p, options := tableProblem(t, "tiem")
	console := app.Console{Out: t.Output(), Err: t.Output()}
	err := app.Run(t.Context(), t.Context(), console, p, app.RunOptions{SearchOptions: options, Strategy: "random"})
	if !usage.Is(err) || !strings.Contains(err.Error(), `p.toml:6: objective.minimize: there is no metric "tiem"`) {
		t.Errorf("got %v", err)
	}
}
