package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A mutant is a winner's IR with one fault.
type mutant struct {
	kind, function string
	// line is the index of the first that is replaced, and lines are what stands for as many.
	line  int
	lines []string
}

func (m mutant) apply(lines []string) string {
	return strings.Join(slices.Concat(lines[:m.line], m.lines, lines[m.line+len(m.lines):]), "\n")
}

const wrongAttribute = "A wrong attribute"

var faultKinds = []string{"A flipped comparison", "A dropped store", "A wrong constant", wrongAttribute, "Reordered volatile accesses"}

var (
	definition = regexp.MustCompile(`^define .*?@([\w.]+)\(`)
	comparison = regexp.MustCompile(`= icmp (?:samesign )?(\w+) `)
	// operand matches an instruction up to a constant that it computes with, stores or passes.
	operand  = regexp.MustCompile(`^(.*= (?:add|sub|mul|and|or|xor|shl|lshr|ashr|icmp) .*, |  store i\d\d? |.*call .*i32 noundef )(-?\d+)\b`)
	callOf   = regexp.MustCompile(`^(.*call .*@[a-km-zA-Z_]\w*\(.*\))( #\d+)?$`)
	nullable = regexp.MustCompile(`^(.*= (?:tail )?call (?:fastcc )?)(ptr @.*)`)

	opposites = map[string]string{"eq": "ne", "ne": "eq", "lt": "ge", "ge": "lt", "gt": "le", "le": "gt"}
	// neighbours differ only where both operands are equal.
	neighbours = map[string]string{"lt": "le", "le": "lt", "gt": "ge", "ge": "gt"}
)

// mutantsOf returns all that there are of some IR, by kind.
func mutantsOf(lines []string) map[string][]mutant {
	all := map[string][]mutant{}
	function := ""
	for i, line := range lines {
		if found := definition.FindStringSubmatch(line); found != nil {
			function = found[1]
		}
		if !strings.HasPrefix(line, "  ") || strings.Contains(line, "@llvm.") {
			continue
		}
		for kind, replacements := range [][][]string{flipped(line), dropped(line), offByOne(line), promised(line), reordered(lines[i:])} {
			for _, replacement := range replacements {
				all[faultKinds[kind]] = append(all[faultKinds[kind]], mutant{faultKinds[kind], function, i, replacement})
			}
		}
	}
	return all
}

func flipped(line string) (replacements [][]string) {
	at := comparison.FindStringSubmatchIndex(line)
	if at == nil {
		return nil
	}
	relation := line[at[3]-2 : at[3]]
	for _, other := range []string{opposites[relation], neighbours[relation]} {
		if other != "" {
			replacements = append(replacements, []string{line[:at[3]-2] + other + line[at[3]:]})
		}
	}
	return replacements
}

func dropped(line string) [][]string {
	if !strings.HasPrefix(line, "  store ") {
		return nil
	}
	return [][]string{{""}}
}

func offByOne(line string) [][]string {
	found := operand.FindStringSubmatch(line)
	if found == nil {
		return nil
	}
	n, err := strconv.ParseInt(found[2], 10, 64)
	if err != nil {
		return nil
	}
	return [][]string{{fmt.Sprint(found[1], n^1, line[len(found[0]):])}}
}

// promised has a call promise what its callee need not keep.
func promised(line string) (replacements [][]string) {
	if found := callOf.FindStringSubmatch(line); found != nil {
		replacements = append(replacements, []string{found[1] + " noreturn"}, []string{found[1] + " nounwind willreturn memory(none)"})
	}
	if found := nullable.FindStringSubmatch(line); found != nil {
		replacements = append(replacements, []string{found[1] + "nonnull " + found[2]})
	}
	return replacements
}

// reordered moves a volatile store down, past the next volatile access of its block.
func reordered(lines []string) [][]string {
	if !strings.HasPrefix(lines[0], "  store volatile ") {
		return nil
	}
	for i := 1; i < len(lines) && strings.HasPrefix(lines[i], "  "); i++ {
		if strings.Contains(lines[i], " volatile ") {
			return [][]string{append(slices.Clone(lines[1:i+1]), lines[0])}
		}
	}
	return nil
}
