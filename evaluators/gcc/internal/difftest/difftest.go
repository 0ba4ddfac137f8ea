// Package difftest runs the machine code of a winner and of its baseline on the same generated inputs, and compares them.
//
// Random inputs often give a program undefined behaviour, and then any two builds may differ. So a third build, the
// reference, runs first. It has gcc's sanitizer, and stops at what that finds. An input counts only as far as the
// reference gets with it, and only if the baseline does just the same.
package difftest

import (
	"context"
	"errors"
	"fmt"
	"hash/crc64"
	"maps"
	"math/rand/v2"
	"slices"
)

// Objects are relocatable, and each has all of a target's code with the [Runtime]. The reference has debug information.
type Objects struct {
	Reference, Baseline, Winner []byte
	// Entries names the functions that the baseline and the winner must both have ready for any caller.
	Entries []string
	// Defined names the functions of C whose code the sources show. An inline one may yet be left to another object.
	Defined []string
	// IsHardFloat says that ARM's code passes floating-point numbers in their own registers.
	IsHardFloat bool
	// Builtins returns those of some functions of which the compiler knows what they do.
	Builtins func(names []string) ([]string, error)
}

// A Result is that of a comparison.
type Result struct {
	// Run has the winner's functions that were entered in runs that count.
	Run map[string]bool
	// Difference is nil if they agree.
	Difference *Difference
}

// A Difference is one in a call of an entry.
type Difference struct {
	Entry, Message string
	// Input tells the arguments, and the memory that they point to.
	Input string
}

// ErrCannotRun wraps the reason for which there is no comparison.
var ErrCannotRun = errors.New("it cannot run their code")

const (
	// Each entry gets leastInputs, and more while they reach new functions.
	leastInputs, mostInputs = 24, 200
	// mostEndless is how many runs of one entry may go on and on.
	mostEndless = 2
)

// A comparison has the three builds in their processors.
type comparison struct {
	reference, baseline, winner *build
	declared                    *declarations
	run                         map[string]bool
}

// Compare stops at the first difference. The inputs depend only on the entries' names and types.
func Compare(ctx context.Context, objects Objects) (*Result, error) {
	declared, err := readDeclarations(objects)
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", ErrCannotRun, err)
	}
	var builds []*build
	for i, content := range [][]byte{objects.Reference, objects.Baseline, objects.Winner} {
		b, err := load(content, i, declared, objects.IsHardFloat)
		if err != nil {
			return nil, fmt.Errorf("%w (%w)", ErrCannotRun, err)
		}
		defer b.Close()
		builds = append(builds, b)
	}
	keepCommonVariables(builds)
	builds[2].SetPatience(patienceWithWinner)
	c := &comparison{reference: builds[0], baseline: builds[1], winner: builds[2], declared: declared, run: map[string]bool{}}
	entries := objects.Entries
	// With -flto, firmware's main is known only to its start-up code. Without parameters, it can assume nothing of that.
	if main := declared.functions["main"]; main != nil && len(main.ParamType) == 0 && !slices.Contains(entries, "main") {
		entries = slices.Concat(entries, []string{"main"})
	}
	for _, entry := range entries {
		lacksIt := func(b *build) bool { return !b.canCall(entry) }
		if declared.functions[entry] == nil || slices.ContainsFunc(builds, lacksIt) {
			continue
		}
		if difference := c.compareEntry(ctx, entry); difference != nil {
			return &Result{Run: c.run, Difference: difference}, nil
		}
	}
	return &Result{Run: c.run}, ctx.Err()
}

func (c *comparison) compareEntry(ctx context.Context, entry string) *Difference {
	seed := crc64.Checksum([]byte(entry), crc64.MakeTable(crc64.ISO))
	wanted, endless := leastInputs, 0
	for i := 0; i < min(wanted, mostInputs) && endless < mostEndless && ctx.Err() == nil; i++ {
		inputs := newGenerator(rand.New(rand.NewPCG(seed, uint64(i))), c.declared, c.reference)
		t := c.reference.record(inputs, entry)
		if t.isEndless {
			endless++
		}
		reached := len(c.run)
		if message := c.compareRun(t); message != "" {
			return &Difference{Entry: entry, Message: message, Input: t.describeInput()}
		}
		if len(c.run) > reached {
			wanted = i + leastInputs
		}
		if inputs.isUnused() {
			break // Any other run would be the same.
		}
	}
	return nil
}

// compareRun returns how the winner differs from a trace, or "".
func (c *comparison) compareRun(t *trace) string {
	if len(t.calls) == 0 && t.end == nil || !c.baseline.replay(t, fills[1], nil).agrees {
		return ""
	}
	outcome := c.winner.replay(t, fills[2], c.run)
	if outcome.agrees {
		maps.Copy(c.run, outcome.entered)
	}
	if outcome.difference == "" {
		return ""
	}
	// A difference that depends on what the stack held before is the program's own fault.
	for _, fill := range fills {
		isSteady := c.reference.replay(t, fill, nil).agrees && c.baseline.replay(t, fill, nil).agrees
		if !isSteady || c.winner.replay(t, fill, nil).difference != outcome.difference {
			return ""
		}
	}
	return outcome.difference
}

// fills are the bytes that the stack holds at first.
var fills = []byte{0xa5, 0x00, 0x3c, 0xff}
