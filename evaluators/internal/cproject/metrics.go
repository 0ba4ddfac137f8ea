package cproject

import (
	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject/object"
)

// SizeMetrics are the columns that the program size prints.
func SizeMetrics(size object.Size) core.Metrics {
	return core.Metrics{
		"size": float64(size.Stored()),
		"text": float64(size.Text),
		"data": float64(size.Data),
		"bss":  float64(size.BSS),
	}
}

// ImageMetrics adds to them the two figures that firmware must fit.
func ImageMetrics(size object.Size, ram int64) core.Metrics {
	metrics := SizeMetrics(size)
	metrics["flash"] = float64(size.Stored())
	metrics["ram"] = float64(ram)
	return metrics
}
