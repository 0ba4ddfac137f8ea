package search_test

import (
	"testing"
	"time"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/toy"
	"github.com/attune/attune/strategies/random"
)

// No case depends on the machine's speed: each limit is either past, or an hour away.
func TestTimeCoversPreparationAndWinners(t *testing.T) {
	const budget = 5000
	run := func(spent, exportTime time.Duration) core.TargetResult {
		config := (&toy.Compiler{}).Config(&random.Strategy{}, budget, 1)
		config.Description.Targets = config.Description.Targets[:1]
		config.Description.Targets[0].ExportTime = exportTime
		config.Time = time.Hour
		config.Started = time.Now().Add(-spent)
		result, err := core.Tune(t.Context(), config)
		if err != nil {
			t.Fatal(err)
		}
		return result.Targets[0]
	}
	if got := run(0, 0); got.Stop != core.StopBudget {
		t.Errorf("with time to spare, the search ended by %s", got.Stop)
	}
	if got := run(2*time.Hour, 0); got.Stop != core.StopTime || got.Trials > 0 {
		t.Errorf("after a long preparation, the search ended by %s, after %d trials", got.Stop, got.Trials)
	}
	if got := run(0, 2*time.Hour); got.Stop != core.StopTime || got.Best.Point == nil {
		t.Errorf("with a slow export, the search ended by %s, with %+v", got.Stop, got.Best)
	}
}
