// Package evaluators lists the built-in evaluators. Each is a package below this one, which
// registers a [Definition] when it is imported.
//
// To add one, write a package whose init function calls [Register], and import it in
// internal/builtin/builtin.go. Problem files can then use it, and it appears in the help, in
// 'attune evaluators' and in 'attune doctor'.
package evaluators

import (
	"context"

	"github.com/hashicorp/go-hclog"
	"github.com/spf13/cobra"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/registry"
	"github.com/attune/attune/internal/winners"
)

// A Definition describes an evaluator. Name, Doc and Open are required.
type Definition struct {
	// Name is what a problem file gives as 'use', in lower case.
	Name string
	// Doc is one sentence for 'attune evaluators'.
	Doc string
	// Open starts the evaluator. attune calls it in a process of its own.
	Open func(ctx context.Context, setup core.Setup, log hclog.Logger) (core.Evaluator, error)

	// Settings is the struct into which Open decodes [evaluator], with its defaults. Each key
	// is a field with a json tag and a doc tag.
	Settings any
	// Export says what 'attune export' writes beside the winners file, if anything.
	Export string

	// SeveralTargets says that one call of Open serves all of a problem's targets. Otherwise
	// the evaluator describes one target, and is opened once for each [[target]] table.
	SeveralTargets bool
	// KeepsLinks says that Setup.Dir must be the folder as the user named it. Otherwise the
	// symbolic links in it are resolved, since a program takes ".." from where it really is.
	KeepsLinks bool
	// SpaceInProblem says that the problem file has the whole space, so that 'attune space'
	// need not open the evaluator.
	SpaceInProblem bool
	// ShowsSteps says that the evaluator is a [core.Shower], whose steps 'attune view' shows.
	ShowsSteps bool
	// Editor, if set, lets the user of 'attune view' also edit steps, and search from any of them.
	Editor *Editor

	// SerialAdvice tells the user how to get trials at once, if a description says that it is Serial.
	SerialAdvice string

	// Shorthand, if set, lets a command line such as 'attune run a.c -- -DN=1' stand for a problem.
	Shorthand *Shorthand
	// Shrinker is set by the one evaluator that 'attune shrink' uses.
	Shrinker *Shrinker
	// Status, if set, says what has become of the winners in the file at a full path, now that the code may have
	// changed. 'attune status' and 'attune update' call it in their own process.
	Status func(ctx context.Context, setup core.Setup, winnersFile string) ([]winners.Status, error)
	// Probes are what 'attune doctor' tries.
	Probes []Probe
	// Templates are what 'attune init' can write.
	Templates []Template
	// Commands, if set, returns further subcommands of attune. The GroupID of each is the heading
	// under which the help lists it: [TuneGroup], or one of the evaluator's own.
	Commands func() []*cobra.Command
}

// ProgressPrefix begins a line that an evaluator logs, at the level Info, for people who wait for it to open.
const ProgressPrefix = "preparing: "

// TuneGroup is the heading of the help under which 'attune run' is listed.
const TuneGroup = "Tune:"

// An Editor knows how the settings make targets take steps before any point.
type Editor struct {
	// Steps returns the steps that the settings give, by target, or nil if they give none.
	Steps func(settings core.Settings) map[string][]string
	// StartAfter returns the settings for a search of one target, which begins after some steps.
	StartAfter func(settings core.Settings, target string, steps []string) core.Settings
}

// A Shorthand makes a problem of files and flags.
type Shorthand struct {
	// Expand returns the tables of a problem file, or nil if the files are not for this evaluator.
	Expand func(files, flags []string) (map[string]any, error)
	// GoesByContent says that it looks into the files. It is asked before those that go by their names.
	GoesByContent bool
	// Files names the files that it takes, for the user who gave others. It is "" if another evaluator names the same.
	Files string
	// FlagsAdvice is for the user who gave flags with a problem file. It may be empty.
	FlagsAdvice string
}

// A Shrinker is an evaluator's side of 'attune shrink'.
type Shrinker struct {
	// Settings returns the table [evaluator]. check is a line for the shell, or empty.
	Settings func(image, check string, build []string) map[string]any
	// BuildKey is the key of that table for the build, and EarlierKey that for a winners file whose
	// winners stand for the targets that get none.
	BuildKey, EarlierKey string
	// Objective is what to minimise.
	Objective string
	// Measure returns the objective of the build with the winners file at a full path. It is infinite
	// if that build or its check fails.
	Measure func(ctx context.Context, setup core.Setup, winners string) (float64, error)
	// Finish is called once the winners file is in place. It builds as the user will, and returns
	// an error unless that gives the image that was reported.
	Finish func(ctx context.Context, setup core.Setup, reported core.Hash) error
}

// A Probe is the smallest problem that needs all the tools for one use of an evaluator.
type Probe struct {
	// Use says what works if the probe does, such as "matrix multiply and loop nests".
	Use string
	// Problem is the text of a problem file.
	Problem string
	// Files holds the files that it names.
	Files map[string]string
	// Essential says that it needs no tool but attune, so its failure is a fault in attune.
	Essential bool
}

var registered = registry.Registry[Definition]{}

// Register adds an evaluator. Call it from an init function. It panics if the name is taken.
func Register(d Definition) { registered.Add(d.Name, d) }

// Lookup returns the evaluator of a name, in any letter case. For any other name, such as a
// plugin's path, it returns the zero Definition, which has no capability.
func Lookup(name string) (Definition, bool) { return registered.Lookup(name) }

// All returns the evaluators, sorted by name.
func All() []Definition { return registered.All() }

// Names returns the names of [All].
func Names() []string { return registered.Names() }

// NamesWhere returns the names of the evaluators that have a capability.
func NamesWhere(have func(Definition) bool) []string {
	var names []string
	for _, d := range All() {
		if have(d) {
			names = append(names, d.Name)
		}
	}
	return names
}
