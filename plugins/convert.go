package plugins

import (
	"errors"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/plugins/internal/wire"
)

func each[A, B any](in []A, convert func(A) B) (out []B) {
	for _, a := range in {
		out = append(out, convert(a))
	}
	return out
}

func eachValue[A, B any](in map[string]A, convert func(A) B) map[string]B {
	if len(in) == 0 {
		return nil
	}
	out := make(map[string]B, len(in))
	for name, a := range in {
		out[name] = convert(a)
	}
	return out
}

func hashFromWire(in []byte) (h core.Hash) {
	copy(h[:], in)
	return h
}

func traceToWire(trace core.Trace) (out []byte) {
	for _, state := range trace {
		out = append(out, state[:]...)
	}
	return out
}

func traceFromWire(in []byte) core.Trace {
	return each(slices.Collect(slices.Chunk(in, len(core.Hash{}))), hashFromWire)
}

func valueToWire(v core.Value) *wire.Value   { return &wire.Value{Int: v.Int, Name: v.Name} }
func valueFromWire(v *wire.Value) core.Value { return core.Value{Int: v.GetInt(), Name: v.GetName()} }

func metricsToWire(m core.Metrics) *wire.Metrics {
	if m == nil {
		return nil
	}
	return &wire.Metrics{Values: m}
}

func metricsFromWire(m *wire.Metrics) core.Metrics { return m.GetValues() }

func pointToWire(p core.Point) *wire.Point {
	return &wire.Point{
		Sequence: p.Sequence,
		Parts:    eachValue(p.Parts, func(phases []string) *wire.Sequence { return &wire.Sequence{Phases: phases} }),
		Params:   eachValue(p.Params, valueToWire),
	}
}

func pointFromWire(p *wire.Point) core.Point {
	return core.Point{
		Sequence: p.GetSequence(),
		Parts:    eachValue(p.GetParts(), (*wire.Sequence).GetPhases),
		Params:   eachValue(p.GetParams(), valueFromWire),
	}
}

func requestToWire(r core.Request) *wire.Request {
	return &wire.Request{
		Target: r.Target, Point: pointToWire(r.Point), Fresh: r.Fresh, Baseline: r.Baseline, Timing: r.Timing,
	}
}

func requestFromWire(r *wire.Request) core.Request {
	return core.Request{
		Target: r.GetTarget(), Point: pointFromWire(r.GetPoint()),
		Fresh: r.GetFresh(), Baseline: r.GetBaseline(), Timing: r.GetTiming(),
	}
}

func choiceToWire(c core.Choice) *wire.Choice {
	out := &wire.Choice{Target: c.Target}
	if c.Point != nil {
		out.Point = pointToWire(*c.Point)
	}
	return out
}

func choiceFromWire(c *wire.Choice) core.Choice {
	out := core.Choice{Target: c.GetTarget()}
	if c.GetPoint() != nil {
		out.Point = new(pointFromWire(c.GetPoint()))
	}
	return out
}

func buildToWire(b *core.Build) *wire.Built {
	return &wire.Built{
		Trace: traceToWire(b.Trace), Code: b.Code[:], Canonical: b.Canonical[:], Metrics: b.Metrics, Inferred: metricsToWire(b.Inferred),
		Broken: text(b.Broken),
		Parts: each(b.Parts, func(p core.PartBuild) *wire.Part {
			return &wire.Part{Name: p.Name, Trace: traceToWire(p.Trace), Metrics: p.Metrics}
		}),
	}
}

func buildFromWire(b *wire.Built) *core.Build {
	return &core.Build{
		Trace: traceFromWire(b.GetTrace()), Code: hashFromWire(b.GetCode()), Canonical: hashFromWire(b.GetCanonical()), Metrics: b.GetMetrics(), Inferred: metricsFromWire(b.GetInferred()),
		Broken: b.GetBroken(),
		Parts: each(b.GetParts(), func(p *wire.Part) core.PartBuild {
			return core.PartBuild{Name: p.GetName(), Trace: traceFromWire(p.GetTrace()), Metrics: p.GetMetrics()}
		}),
	}
}

func descriptionToWire(d *core.Description) *wire.Description {
	return &wire.Description{
		Metrics: d.Metrics, Runs: d.Runs, Tools: d.Tools,
		MoreMetrics: d.MoreMetrics, Timed: d.Timed, Estimates: d.Estimates, Checks: d.Checks, Serial: d.Serial, Free: d.Free, Explanation: d.Explanation,
		OnlyRuns: d.OnlyRuns, Files: each(d.Files, text), Versions: eachValue(d.Versions, text),
		Targets: each(d.Targets, func(t core.Target) *wire.Target {
			return &wire.Target{
				Name: t.Name, Space: spaceToWire(t.Space), Goal: metricsToWire(t.Goal), StandIns: t.StandIns,
				Baseline: metricsToWire(t.Baseline), RunsBaseline: t.RunsBaseline,
				Fingerprint: t.Fingerprint[:], Recipe: t.Recipe[:], Rules: t.Rules[:],
			}
		}),
	}
}

func descriptionFromWire(d *wire.Description) *core.Description {
	return &core.Description{
		Metrics: d.GetMetrics(), Runs: d.GetRuns(), Tools: d.GetTools(),
		MoreMetrics: d.GetMoreMetrics(), Timed: d.GetTimed(), Estimates: d.GetEstimates(), Checks: d.GetChecks(), Serial: d.GetSerial(), Free: d.GetFree(), Explanation: d.GetExplanation(),
		OnlyRuns: d.GetOnlyRuns(), Files: d.GetFiles(), Versions: d.GetVersions(),
		Targets: each(d.GetTargets(), func(t *wire.Target) core.Target {
			return core.Target{
				Name: t.GetName(), Space: spaceFromWire(t.GetSpace()),
				Goal: metricsFromWire(t.GetGoal()), StandIns: t.GetStandIns(),
				Baseline: metricsFromWire(t.GetBaseline()), RunsBaseline: t.GetRunsBaseline(),
				Fingerprint: hashFromWire(t.GetFingerprint()), Recipe: hashFromWire(t.GetRecipe()), Rules: hashFromWire(t.GetRules()),
			}
		}),
	}
}

// text makes a string fit for protobuf, which takes only UTF-8; what a broken
// program prints can be any bytes.
func text(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }

func failureToWire(f *core.Failure) *wire.Failure {
	return &wire.Failure{Cause: string(f.Cause), Message: text(f.Message), Command: each(f.Command, text), Output: text(f.Output), Limit: f.Limit}
}

func failureFromWire(f *wire.Failure) *core.Failure {
	return &core.Failure{Cause: core.Cause(f.GetCause()), Message: f.GetMessage(), Command: f.GetCommand(), Output: f.GetOutput(), Limit: f.GetLimit()}
}

func errorToWire(err error) error {
	var detailed *status.Status
	if f, ok := errors.AsType[*core.Failure](err); ok {
		detailed, err = status.New(codes.Aborted, string(f.Cause)).WithDetails(
			failureToWire(f))
	} else if e, ok := usage.AsKeyError(err); ok {
		detailed, err = status.New(codes.InvalidArgument, e.Key).WithDetails(&wire.SettingError{Key: e.Key, Message: text(e.Message)})
	}
	switch {
	case errors.Is(err, errors.ErrUnsupported):
		return status.Error(codes.Unimplemented, err.Error())
	case err != nil:
		return status.Error(codes.Unknown, text(err.Error()))
	}
	return detailed.Err()
}

func errorFromWire(err error) error {
	s := status.Convert(err)
	for _, detail := range s.Details() {
		switch d := detail.(type) {
		case *wire.Failure:
			return failureFromWire(d)
		case *wire.SettingError:
			return &core.SettingError{Key: d.GetKey(), Message: d.GetMessage()}
		}
	}
	if s.Code() == codes.Unimplemented {
		return errors.ErrUnsupported
	}
	return errors.New(s.Message())
}
