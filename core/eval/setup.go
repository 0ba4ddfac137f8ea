package eval

import (
	"fmt"
	"strings"
	"time"

	"github.com/attune/attune/core/settings"
	"github.com/attune/attune/core/space"
	"github.com/attune/attune/core/usage"
)

// A Setup is what an evaluator is started with.
type Setup struct {
	// Dir is the folder that the settings' paths are relative to.
	Dir string
	// Settings is the [evaluator] table.
	Settings settings.Table
	// Space is what [space] and the [[param]] tables say. It is not yet checked.
	Space space.SpaceDef
	// Targets are the [[target]] tables. If there are any, the evaluator describes
	// exactly those.
	Targets []TargetSetup
	// Needs names the metrics that the objective uses.
	Needs []string
	// Timeout limits one build or one measurement, and Memory the bytes that
	// one evaluator holds. The host enforces both.
	Timeout time.Duration
	Memory  int64
	// Scratch is a folder that the run's evaluators share, and that is removed
	// after it.
	Scratch string
}

// HostSettings are the keys of [evaluator] that mean the same for every evaluator.
type HostSettings struct {
	Use     string `json:"use"`
	Timeout string `json:"timeout"`
	Memory  string `json:"memory"`
}

// Decode fills an evaluator's own settings, as [settings.Table.Decode] does.
func (s Setup) Decode(into any) error { return s.Settings.Decode("evaluator", into, &HostSettings{}) }

// For returns the setup of one target, as if it were the whole problem.
func (s Setup) For(t TargetSetup) Setup {
	s.Settings = t.Settings
	s.Targets = nil
	return s
}

// A TargetSetup is one [[target]] table.
type TargetSetup struct {
	Name string `json:"name"`
	// Group and HeldOut become those of the [Target].
	Group   string `json:"group"`
	HeldOut bool   `json:"held_out"`
	// Settings is the [evaluator] table with the target's own keys laid over it.
	Settings settings.Table
}

// WrapError names the target in an error that came of its setup.
func (t TargetSetup) WrapError(err error) error {
	if err == nil || t.Name == "" {
		return err
	}
	if keyErr, ok := usage.AsKeyError(err); ok {
		if rest, ok := strings.CutPrefix(keyErr.Key, "evaluator"); ok {
			return &usage.Error{Key: "target." + t.Name + rest, Message: keyErr.Message}
		}
	}
	return fmt.Errorf("%s: %w", t.Name, err)
}
