package irtext

import (
	"slices"
	"strings"
)

// Indirect is the callee of a call through a pointer.
const Indirect = "(a pointer)"

// A Call is one call site.
type Call struct {
	Callee string
	// Tail says that the call can be a jump, which frees the caller's frame first.
	Tail bool
}

// calls lists the call sites of a function, without intrinsics and inline assembly.
func (e *entity) calls() (calls []Call) {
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
		calls = append(calls, Call{callee, tail})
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
	return Indirect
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
