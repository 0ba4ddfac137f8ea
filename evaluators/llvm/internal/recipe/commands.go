package recipe

import (
	"maps"
	"slices"

	"github.com/attune/attune/evaluators/llvm/internal/phases"
	"github.com/attune/attune/internal/makefile"
)

// This file writes the lines of an object's rule that run its phases. The template explains their variables.

// maxLine bounds the bytes of the words on a line. Linux lets make give the shell 128 KiB.
const maxLine = 16 << 10

// SequenceCommands returns the lines that run the phases of the whole.
func (o Object) SequenceCommands() []string {
	whole, rest := o.Steps().Split()
	lines := o.commandsOf(whole)
	if o.Inspect {
		lines = append(lines, "cp $(IR) ./"+makefile.Quote(o.Stem)+".middle")
	}
	return append(lines, o.commandsOf(rest)...)
}

func (o Object) commandsOf(sequence []*phases.Phase) (lines []string) {
	for _, phase := range sequence {
		if phase.Attribute != nil {
			lines = append(lines, "$(FUNCTIONS) | sed -e ''"+o.WithoutFrozen()+" > $(IR).list", setAttribute(*phase.Attribute))
		}
		for i, run := range phase.Runs {
			if run.Calls != nil && i == 0 {
				lines = append(lines, writeList(callList(run.Calls), "$(IR).calls")...)
			}
			if run.Calls != nil {
				lines = append(lines, "$(MARK_CALLS)")
			}
			lines = append(lines, runOpt("$(PHASE)", run.Pipeline, run.Flags)...)
		}
	}
	return lines
}

// PartCommands returns the lines that run the functions' own phases, once all functions are hidden.
func (o Object) PartCommands() (lines []string) {
	for _, step := range o.PartSteps() {
		if step.Attribute != nil {
			lines = append(lines, writeList(step.Functions, "$(IR).list")...)
			lines = append(lines, setAttribute(*step.Attribute))
		}
		for _, run := range step.Runs {
			lines = append(lines, writeList(step.Functions, "$(IR).list")...)
			lines = append(lines, runOpt("$(PART)", "forceattrs,"+run.Pipeline, run.Flags)...)
		}
	}
	return lines
}

// WithoutFrozen returns the flags with which sed drops the functions that the source marks optnone.
func (o Object) WithoutFrozen() (flags string) {
	for _, name := range o.Frozen {
		flags += " -e " + makefile.Quote("/^"+name+"$/d")
	}
	return flags
}

func runOpt(opt, pipeline string, flags []string) []string {
	line := opt + " -passes=" + makefile.Quote(pipeline)
	switch chunks := chunk(flags); len(chunks) {
	case 0:
		return []string{line + " && $(NEXT)"}
	case 1:
		return []string{line + " " + makefile.Quote(flags...) + " && $(NEXT)"}
	}
	return append(writeList(flags, "$(IR).flags"), line+` @"$$PWD"/$(IR).flags && $(NEXT)`)
}

// setAttribute returns the line that does so for the functions in the list.
func setAttribute(a phases.Attribute) string {
	if a.Value == "" {
		return "$(call UNSET," + a.Key + ") && $(NEXT)"
	}
	return "$(call SET," + a.Key + "=" + a.Value + ") && $(NEXT)"
}

func callList(calls map[string][]string) (words []string) {
	for _, caller := range slices.Sorted(maps.Keys(calls)) {
		for _, callee := range calls[caller] {
			words = append(words, callee+"@"+caller)
		}
	}
	return words
}

// writeList returns the lines that put words in a file, one to a line.
func writeList(words []string, file string) (lines []string) {
	redirect := " > "
	for _, some := range chunk(words) {
		lines = append(lines, "$(LIST) "+makefile.Quote(some...)+redirect+file)
		redirect = " >> "
	}
	return lines
}

func chunk(words []string) (chunks [][]string) {
	length := maxLine
	for _, word := range words {
		length += len(word) + 1
		if length > maxLine {
			chunks = append(chunks, nil)
			length = len(word)
		}
		chunks[len(chunks)-1] = append(chunks[len(chunks)-1], word)
	}
	return chunks
}
