package core

import (
	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/settings"
	"github.com/attune/attune/core/usage"
)

// An evaluator, and what else it may be able to do.
type (
	// An Evaluator describes a problem, and builds and measures its points.
	Evaluator = eval.Evaluator
	// An Estimator is an evaluator with a model.
	Estimator = eval.Estimator
	// A Checker is an evaluator with a test that is too slow for every trial.
	Checker = eval.Checker
	// An Exporter is an evaluator whose points a user can build without attune.
	Exporter = eval.Exporter
	// A Sizer is an exporter that can say which functions a gain in size has come from.
	Sizer = eval.Sizer
	// An Imager is an evaluator whose targets end up in one image, such as a linked program.
	Imager = eval.Imager
	// An Examiner is an evaluator that runs finalists on inputs of its own making.
	Examiner = eval.Examiner
	// An Examination says how much of a finalist's code has been run, and what was found.
	Examination = eval.Examination
	// A Fault is a difference in behaviour that an examination has found.
	Fault = eval.Fault
	// A Shower is an evaluator that can show people what each phase does.
	Shower = eval.Shower
)

// What an evaluator is started with, and says of its problem.
type (
	// A Setup is what the problem file says to the evaluator.
	Setup = eval.Setup
	// A TargetSetup is one [[target]] table.
	TargetSetup = eval.TargetSetup
	// Settings are the keys of one table.
	Settings = settings.Table
	// A SettingError is the user's mistake. With a Key, it is reported at that line of the problem file.
	SettingError = usage.Error
	// A Description says what an evaluator offers for one problem.
	Description = eval.Description
	// A Target is one thing to tune.
	Target = eval.Target
	// A Recording is what was measured of a target before, at every point.
	Recording = eval.Recording
)

// What an evaluator is asked, and answers.
type (
	// A Request names a point of a target.
	Request = eval.Request
	// A Build is what applying a point gave.
	Build = eval.Build
	// A PartBuild is the share of one part in a build.
	PartBuild = eval.PartBuild
	// A Trace holds the state before a sequence, then the state after each phase.
	Trace = eval.Trace
	// An Image is what the user ships.
	Image = eval.Image
	// Metrics are measurements by name.
	Metrics = eval.Metrics
	// A Failure is the fault of one point. As an error, it fails a trial and not the run.
	Failure = eval.Failure
	// A Cause is a kind of failure.
	Cause = eval.Cause
	// A Choice is the point to ship for a target.
	Choice = eval.Choice
	// An Export is a folder of files, and the way to build it.
	Export = eval.Export
	// A View follows one function through the phases of a point.
	View = eval.View
	// A Step is a function after a phase.
	Step = eval.Step
	// A Block is a node of a control-flow graph.
	Block = eval.Block
)

// The causes that attune's own code reports. Evaluators may add their own.
const (
	CauseBuild       = eval.CauseBuild
	CauseCrash       = eval.CauseCrash
	CauseTimeout     = eval.CauseTimeout
	CauseMemory      = eval.CauseMemory
	CauseOutput      = eval.CauseOutput
	CauseUnstable    = eval.CauseUnstable
	CauseObjective   = eval.CauseObjective
	CauseRequirement = eval.CauseRequirement
	CauseGuard       = eval.CauseGuard
	CauseMiscompile  = eval.CauseMiscompile
	CauseRun         = eval.CauseRun
	CauseLimit       = eval.CauseLimit
	CausePruned      = eval.CausePruned
)

// PartMetric returns the name under which Measure gives one part's share of a metric.
func PartMetric(metric, part string) string { return eval.PartMetric(metric, part) }
