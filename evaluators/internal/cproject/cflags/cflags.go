// Package cflags takes apart the commands and the flags of gcc and clang.
package cflags

import (
	"fmt"
	"regexp"
	"strings"
)

var (
	// IsLevel reports whether a flag is one such as -O2.
	IsLevel       = regexp.MustCompile(`^-O([0-3sgz]|fast)?$`).MatchString
	makesNoObject = regexp.MustCompile(`^-(emit-llvm|[SEM]|MM|fsyntax-only)$`)
	// These say where the output goes, which is attune's to say.
	outputFlag = regexp.MustCompile(`^-(c|-output=.*|MM?D|MP|M[FTQJ].+|Wp,-MM?D,.*|-?save-temps.*|ftime-trace.*|` +
		`fstack-usage|-?save-stats.*|f(save-)?optimization-record.*)$`)
	outputFlagWithWord = regexp.MustCompile(`^-(o|-output|M[FTQJ]|-serialize-diagnostics)$`)
	codeFlag           = regexp.MustCompile(`^(-[fm]|-std=|--target=|-Ofast$)[^/]*$`)
	cosmetic           = regexp.MustCompile(`diagnostic|color|message|-prefix-map|-compilation-dir|^-mllvm$`)
)

// Clean returns the flags that bear on the code, and the last level among them.
func Clean(flags []string) (kept []string, level string, err error) {
	for i := 0; i < len(flags); i++ {
		switch flag := flags[i]; {
		case strings.ContainsAny(flag, "\r\n\x00"):
			return nil, "", fmt.Errorf("%q holds a line break or a NUL", flag)
		case makesNoObject.MatchString(flag):
			return nil, "", fmt.Errorf("%s cannot be tuned: attune measures plain objects; leave it out", flag)
		case strings.HasPrefix(flag, "-O") && strings.Contains(flag, " "):
			return nil, "", fmt.Errorf("%q is several flags; give each as an item of its own", flag)
		case outputFlagWithWord.MatchString(flag):
			i++
		case IsLevel(flag):
			level = flag
			fallthrough
		case !outputFlag.MatchString(flag):
			kept = append(kept, flag)
		}
	}
	return kept, level, nil
}

// OfCode returns the flags that choose a language, a machine or a kind of code, and
// name no path.
func OfCode(flags []string) (chosen []string) {
	for i, flag := range flags {
		if i > 0 && flags[i-1] == "-target" {
			flag = "--target=" + flag
		}
		if codeFlag.MatchString(flag) && !cosmetic.MatchString(flag) {
			chosen = append(chosen, flag)
		}
	}
	return chosen
}

// OfLLVM returns the value of each -mllvm.
func OfLLVM(flags []string) (values []string) {
	for i := 1; i < len(flags); i++ {
		if flags[i-1] == "-mllvm" {
			values = append(values, flags[i])
		}
	}
	return values
}
