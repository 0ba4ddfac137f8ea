package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/attune/attune/core"
)

// describeExaminations sums up the built-in check of all winners. It returns "" if there was none.
func (r Run) describeExaminations() string {
	var all core.Examination
	var unchecked, faults []string
	var ofMachineCode []core.TargetResult
	for _, t := range r.Targets {
		faults = append(faults, describeFaults(t)...)
		x := t.Examination
		if x == nil {
			continue
		}
		if x.AgainstBaseline {
			ofMachineCode = append(ofMachineCode, t)
			continue
		}
		all.Parts += x.Parts
		all.PartsAsMachineCode += x.PartsAsMachineCode
		all.Blocks += x.Blocks
		all.BlocksRun += x.BlocksRun
		all.BlocksRunInWhole += x.BlocksRunInWhole
		for _, name := range slices.Sorted(maps.Keys(x.Unchecked)) {
			unchecked = append(unchecked, fmt.Sprintf("  %s, in %s: %s\n", name, t.Name, x.Unchecked[name]))
		}
	}
	var text strings.Builder
	if faults != nil {
		text.WriteString("The built-in check found WRONG CODE from the compiler, and the winners leave that out:\n")
		text.WriteString(strings.Join(faults, ""))
	}
	if all.Blocks > 0 && all.BlocksRun == 0 {
		text.WriteString("The built-in check could not run any of the changed code.\n")
	} else if all.Parts > 0 {
		fmt.Fprintf(&text, "The built-in check compared %s with the source, on generated inputs, and the winners agree.\n",
			english.Plural(all.Parts, "changed function", ""))
		text.WriteString(describeCoverage(all))
	}
	switch {
	case unchecked != nil && r.Checked:
		text.WriteString("These are not checked by it, and so rely on your own check:\n")
	case unchecked != nil:
		text.WriteString("These are not checked by it, and so have no unusual passes of their own:\n")
	}
	const mostListed = 10
	text.WriteString(strings.Join(unchecked[:min(len(unchecked), mostListed)], ""))
	if len(unchecked) > mostListed {
		fmt.Fprintf(&text, "  and %d more (--json has them all)\n", len(unchecked)-mostListed)
	}
	return text.String() + describeMachineCode(ofMachineCode)
}

// describeMachineCode sums up the winners that were compared with their baselines' machine code.
func describeMachineCode(targets []core.TargetResult) string {
	const mostListed = 5
	compared := 0
	byReason := map[string][]string{}
	for _, t := range targets {
		compared += t.Examination.Parts
		for _, name := range slices.Sorted(maps.Keys(t.Examination.Unchecked)) {
			reason := t.Examination.Unchecked[name]
			byReason[reason] = append(byReason[reason], name+" in "+t.Name)
		}
	}
	var text strings.Builder
	if compared > 0 {
		fmt.Fprintf(&text, "The built-in check ran the machine code of %s against the baseline's, on generated inputs.\n",
			english.Plural(compared, "changed function", ""))
		text.WriteString("The winners agree, which is no proof.\n")
	}
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		names := byReason[reason]
		if len(names) > mostListed {
			names = append(names[:mostListed], fmt.Sprintf("%d more (--json has them all)", len(names)-mostListed))
		}
		fmt.Fprintf(&text, "The built-in check has not run these, as %s:\n  %s\n", reason, strings.Join(names, "\n  "))
	}
	return text.String()
}

func describeCoverage(x core.Examination) string {
	if x.Blocks == 0 {
		return "It ran them as machine code, since only that has changed. That is no proof.\n"
	}
	return fmt.Sprintf("It ran %d%% of their %s, %d%% from entry points, and %d of the functions as machine code too. "+
		"That is no proof.\n", 100*x.BlocksRun/x.Blocks, english.Plural(x.Blocks, "block", ""),
		100*x.BlocksRunInWhole/x.Blocks, x.PartsAsMachineCode)
}

func describeFaults(t core.TargetResult) (lines []string) {
	for _, group := range t.Failures {
		for _, example := range group.Examples {
			if group.Cause != core.CauseMiscompile {
				continue
			}
			lines = append(lines, fmt.Sprintf("  in %s, %s\n", t.Name, example.Message))
			if example.Report != "" {
				lines = append(lines, fmt.Sprintf("    a report for its developers is in %s\n", example.Report))
			}
		}
	}
	return lines
}
