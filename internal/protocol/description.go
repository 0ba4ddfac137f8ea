package protocol

import (
	"time"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/protocol/wire"
)

func DescriptionToWire(d *core.Description) *wire.Description {
	return &wire.Description{
		Targets:          each(d.Targets, targetToWire),
		Metrics:          d.Metrics,
		MoreMetrics:      d.MoreMetrics,
		Timed:            d.Timed,
		Runs:             d.Runs,
		OnlyRuns:         d.OnlyRuns,
		Estimates:        d.Estimates,
		Checks:           d.Checks,
		HasImage:         d.HasImage,
		Memory:           d.Memory,
		CheckNanoseconds: int64(d.CheckTime),
		Serial:           d.Serial,
		Free:             d.Free,
		Tools:            d.Tools,
		Explanation:      d.Explanation,
		Files:            each(d.Files, Text),
		Versions:         eachValue(d.Versions, Text),
	}
}

func DescriptionFromWire(d *wire.Description) *core.Description {
	return &core.Description{
		Targets:     each(d.GetTargets(), targetFromWire),
		Metrics:     d.GetMetrics(),
		MoreMetrics: d.GetMoreMetrics(),
		Timed:       d.GetTimed(),
		Runs:        d.GetRuns(),
		OnlyRuns:    d.GetOnlyRuns(),
		Estimates:   d.GetEstimates(),
		Checks:      d.GetChecks(),
		HasImage:    d.GetHasImage(),
		Memory:      d.GetMemory(),
		CheckTime:   time.Duration(d.GetCheckNanoseconds()),
		Serial:      d.GetSerial(),
		Free:        d.GetFree(),
		Tools:       d.GetTools(),
		Explanation: d.GetExplanation(),
		Files:       d.GetFiles(),
		Versions:    d.GetVersions(),
	}
}

func targetToWire(t core.Target) *wire.Target {
	return &wire.Target{
		Name:               t.Name,
		Space:              SpaceToWire(t.Space),
		Goal:               MetricsToWire(t.Goal),
		StandIns:           t.StandIns,
		Baseline:           MetricsToWire(t.Baseline),
		RunsBaseline:       t.RunsBaseline,
		Fingerprint:        t.Fingerprint[:],
		Recipe:             t.Recipe[:],
		Rules:              t.Rules[:],
		ExportNanoseconds:  int64(t.ExportTime),
		ExamineNanoseconds: int64(t.ExamineTime),
		Weight:             t.Weight,
		Recording:          recordingToWire(t.Recording),
	}
}

func targetFromWire(t *wire.Target) core.Target {
	return core.Target{
		Name:         t.GetName(),
		Space:        SpaceFromWire(t.GetSpace()),
		Goal:         MetricsFromWire(t.GetGoal()),
		StandIns:     t.GetStandIns(),
		Baseline:     MetricsFromWire(t.GetBaseline()),
		RunsBaseline: t.GetRunsBaseline(),
		Fingerprint:  hashFromWire(t.GetFingerprint()),
		Recipe:       hashFromWire(t.GetRecipe()),
		Rules:        hashFromWire(t.GetRules()),
		ExportTime:   time.Duration(t.GetExportNanoseconds()),
		ExamineTime:  time.Duration(t.GetExamineNanoseconds()),
		Weight:       t.GetWeight(),
		Recording:    recordingFromWire(t.GetRecording()),
	}
}
