package isl_test

import (
	"errors"
	"testing"

	"github.com/attune/attune/evaluators/loopnest/internal/isl"
)

func TestAQuotaMayEndAtAnyStep(t *testing.T) {
	c, err := isl.NewContext()
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	for quota := 1; ; quota += 1 + quota/16 {
		c.Begin(quota)
		instances := c.Set("[n] -> { S[i, j] : 0 <= j <= i < n }")
		order := c.Map("{ S[i, j] -> S[i + 1, j - 1] }").From(instances).Coalesce()
		isl.Plan(instances, order, order, true)
		last := instances.Range(1).High
		loops := isl.Leaf(instances).InLoop("wave", c.Map("{ S[i, j] -> [i + j] }"), isl.Separated).Loops(instances)
		if errors.Is(c.Err(), isl.ErrTooHard) {
			continue
		}
		if c.Err() != nil || quota < 100 || last.C().Text != "n - 1" || len(loops) != 1 || loops[0].(*isl.For).Label != "wave" {
			t.Errorf("with a quota of %d, got %v, %s and %d loops", quota, c.Err(), last.C().Text, len(loops))
		}
		return
	}
}
