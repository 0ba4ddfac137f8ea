package host_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/search"
	"github.com/attune/attune/core/settings"
	"github.com/attune/attune/internal/host"
	"github.com/attune/attune/internal/toy"
)

type sampler struct {
	Batch int `json:"batch"`
}

func (s *sampler) Search(ctx context.Context, run core.Run) (err error) {
	for points := make([]core.Point, s.Batch); err == nil; _, err = run.Evaluate(ctx, points...) {
		for i := range points {
			points[i] = run.Space().Sample(run.Rand())
		}
	}
	return err
}

// An operation is one new trial of a function of six parameters that costs nothing.
func BenchmarkStrategy(b *testing.B) {
	self, err := os.Executable()
	path := filepath.Join(b.TempDir(), "sampler")
	if err != nil || os.Symlink(self, path) != nil {
		b.Fatal(err)
	}
	for _, batch := range []string{"1", "256"} {
		options := core.Settings{"batch": []byte(batch)}
		local := &sampler{}
		served, err := host.StartStrategy(b.Context(), path, options, time.Minute, hclog.NewNullLogger())
		if err != nil || settings.Configure(local, options) != nil {
			b.Fatal(err)
		}
		defer served.Close()
		both := []search.NamedStrategy{{Name: "in process", Strategy: local}, {Name: "plugin", Strategy: served}}
		for _, c := range both {
			b.Run("batch "+batch+"/"+c.Name, func(b *testing.B) {
				result, err := core.Tune(b.Context(), toy.Bowl(6, 100).Config(c.Strategy, b.N))
				if err != nil || result.Targets[0].Trials != b.N {
					b.Fatal(result, err)
				}
				b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "trials/s")
			})
		}
	}
}
