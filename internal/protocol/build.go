package protocol

import (
	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/protocol/wire"
)

func RequestToWire(r core.Request) *wire.Request {
	return &wire.Request{
		Target:   r.Target,
		Point:    PointToWire(r.Point),
		Fresh:    r.Fresh,
		Baseline: r.Baseline,
		Timing:   r.Timing,
	}
}

func RequestFromWire(r *wire.Request) core.Request {
	return core.Request{
		Target:   r.GetTarget(),
		Point:    PointFromWire(r.GetPoint()),
		Fresh:    r.GetFresh(),
		Baseline: r.GetBaseline(),
		Timing:   r.GetTiming(),
	}
}

func BuildToWire(b *core.Build) *wire.Built {
	return &wire.Built{
		Trace:     traceToWire(b.Trace),
		Code:      b.Code[:],
		Canonical: b.Canonical[:],
		Metrics:   b.Metrics,
		Inferred:  MetricsToWire(b.Inferred),
		Broken:    Text(b.Broken),
		Parts: each(b.Parts, func(p core.PartBuild) *wire.Part {
			return &wire.Part{Name: p.Name, Trace: traceToWire(p.Trace), Metrics: p.Metrics}
		}),
	}
}

func BuildFromWire(b *wire.Built) *core.Build {
	return &core.Build{
		Trace:     traceFromWire(b.GetTrace()),
		Code:      hashFromWire(b.GetCode()),
		Canonical: hashFromWire(b.GetCanonical()),
		Metrics:   b.GetMetrics(),
		Inferred:  MetricsFromWire(b.GetInferred()),
		Broken:    b.GetBroken(),
		Parts: each(b.GetParts(), func(p *wire.Part) core.PartBuild {
			return core.PartBuild{Name: p.GetName(), Trace: traceFromWire(p.GetTrace()), Metrics: p.GetMetrics()}
		}),
	}
}

// MetricsToWire gives no message for nil metrics.
func MetricsToWire(m core.Metrics) *wire.Metrics {
	if m == nil {
		return nil
	}
	return &wire.Metrics{Values: m}
}

func MetricsFromWire(m *wire.Metrics) core.Metrics { return m.GetValues() }

const hashSize = len(core.Hash{})

func traceToWire(trace core.Trace) []byte {
	out := make([]byte, 0, len(trace)*hashSize)
	for _, state := range trace {
		out = append(out, state[:]...)
	}
	return out
}

func traceFromWire(in []byte) core.Trace {
	if len(in) == 0 {
		return nil
	}
	out := make(core.Trace, (len(in)+hashSize-1)/hashSize)
	for i := range out {
		out[i] = hashFromWire(in[i*hashSize:])
	}
	return out
}
