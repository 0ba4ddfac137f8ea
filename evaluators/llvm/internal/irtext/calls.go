package irtext

import (
	"regexp"

	"slices"
	"strings"

	"github.com/attune/attune/evaluators/internal/cproject/symtab"
)

// calls lists the call sites of a function, without intrinsics and inline assembly.
func (e *entity) calls() (calls []symtab.Call) {
	lines := strings.Split(e.text, "\n")
	for i, line := range lines {
		result, instruction := splitResult(line)
		opcode, _, _ := strings.Cut(instruction, " ")
		if !slices.Contains([]string{"call", "tail", "musttail", "notail", "invoke"}, opcode) {
			continue
		}
		callee := calleeOf(instruction)
		if callee == "" || strings.HasPrefix(callee, "llvm.") {
			continue
		}
		tail := opcode == "musttail" || opcode == "tail" && onlyReturns(lines, i+1, result)
		calls = append(calls, symtab.Call{Callee: callee, Tail: tail})
	}
	return calls
}

// splitResult takes a line such as "  %3 = add i32 %1, %2" apart.
func splitResult(line string) (result, instruction string) {
	line = strings.TrimLeft(line, " ")
	if !strings.HasPrefix(line, "%") {
		return "", line
	}
	result, instruction, _ = strings.Cut(line, " = ")
	return result, instruction
}

// calleeOf returns "" for inline assembly.
func calleeOf(call string) string {
	for _, ref := range findRefs(call) {
		if call[ref.start] == '@' && strings.HasPrefix(call[ref.end:], "(") {
			return symbolName(call[ref.start:ref.end])
		}
	}
	if strings.Contains(call, " asm ") {
		return ""
	}
	list := argumentList.FindStringIndex(call)
	if list == nil {
		return symtab.Indirect(0) // The callee is null or undefined.
	}
	return symtab.Indirect(countItems(call[list[1]:]))
}

// argumentList matches its start, after a callee that is a value or a constant expression.
var argumentList = regexp.MustCompile(`(%[\w.$-]+|%"[^"]*"|\))\(`)

// countItems takes the text after the bracket that opens a list.
func countItems(list string) int {
	if strings.HasPrefix(list, ")") {
		return 0
	}
	count, depth, isQuoted := 1, 1, false
	for i := 0; i < len(list) && depth > 0; i++ {
		switch c := list[i]; {
		case c == '"':
			isQuoted = !isQuoted
		case isQuoted:
		case strings.IndexByte("([{<", c) >= 0:
			depth++
		case strings.IndexByte(")]}>", c) >= 0:
			depth--
		case c == ',' && depth == 1:
			count++
		}
	}
	return count
}

// onlyReturns reports whether the lines from an index on return nothing, or return a
// value unchanged. Like LLVM's code generator, it looks through one branch to a block
// that only returns.
func onlyReturns(lines []string, from int, value string) bool {
	next := skipMarkers(lines, from)
	if label, branches := strings.CutPrefix(lines[next], "  br label %"); branches {
		label, _, _ = strings.Cut(label, ",")
		block := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, label+":") })
		next = block + 1
		result, instruction := splitResult(lines[next])
		if strings.HasPrefix(instruction, "phi ") && strings.Contains(instruction, "[ "+value+",") {
			value = result
			next++
		}
		next = skipMarkers(lines, next)
	}
	returned, returns := strings.CutPrefix(lines[next], "  ret ")
	return returns && (returned == "void" || strings.HasSuffix(returned, " "+value))
}

// skipMarkers passes over the ends of variables' lifetimes, which become no code.
func skipMarkers(lines []string, from int) int {
	for from < len(lines)-1 && strings.Contains(lines[from], "@llvm.lifetime.end") {
		from++
	}
	return from
}
