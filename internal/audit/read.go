package audit

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
)

// An Object is the functions of one.
type Object struct {
	functions     map[string]*function
	returnAddress int
}

type function struct {
	section            string
	global, landingPad bool
	frame              int
	calls, jumps       map[string]int
	// references counts the uses of each symbol, calls and jumps among them.
	references map[string]int
}

var (
	symbolLine     = regexp.MustCompile(`^([0-9a-f]+) (.)\s+F (\S+)\s+[0-9a-f]+ (?:\.hidden )?(\S+)$`)
	labelLine      = regexp.MustCompile(`^[0-9a-f]+ <(.*)>:$`)
	branchLine     = regexp.MustCompile(`^\s+[0-9a-f]+:\s+(call|j\w+|b\w{0,4})(?:\.[wn])?\s+[0-9a-f]+ <([^+]*)(\+.*)?>$`)
	relocationLine = regexp.MustCompile(`^\s+[0-9a-f]+: R_\w+\s+([^+-]+)([+-]0x[0-9a-f]+)?$`)
	usageLine      = regexp.MustCompile(`(?m):([^:\t]+)\t(\d+)\t`)
)

// Read takes an object that was compiled with -fstack-usage, and the objdump for its machine.
func Read(objdump, path string) (*Object, error) {
	listing, err := exec.Command(objdump, "-tdr", "--no-show-raw-insn", path).Output()
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w", objdump, path, err)
	}
	o := &Object{functions: map[string]*function{}}
	if strings.Contains(string(listing), "file format elf64-x86-64") {
		o.returnAddress = 8
	}
	o.readListing(strings.Split(string(listing), "\n"))
	if len(o.functions) == 0 {
		return o, nil
	}
	usage, err := os.ReadFile(strings.TrimSuffix(path, ".o") + ".su")
	if err != nil {
		return nil, err
	}
	for _, found := range usageLine.FindAllStringSubmatch(string(usage), -1) {
		if o.functions[found[1]] == nil {
			return nil, fmt.Errorf("the stack usage of %s names %s, which the object lacks", path, found[1])
		}
		o.functions[found[1]].frame, _ = strconv.Atoi(found[2]) // The pattern admits only digits.
	}
	return o, nil
}

// A place is an offset in a section.
type place struct {
	section string
	offset  int64
}

func (o *Object) readListing(lines []string) {
	var current *function
	names := map[place]string{}
	for i, line := range lines {
		if found := symbolLine.FindStringSubmatch(line); found != nil {
			offset, _ := strconv.ParseInt(found[1], 16, 64)
			names[place{found[3], offset}] = found[4]
			o.functions[found[4]] = &function{
				section: found[3], global: found[2] == "g",
				calls: map[string]int{}, jumps: map[string]int{}, references: map[string]int{},
			}
		} else if found := labelLine.FindStringSubmatch(line); found != nil && o.functions[found[1]] != nil {
			current = o.functions[found[1]]
			current.landingPad = strings.Contains(lines[i+1], "endbr64")
		} else if found := branchLine.FindStringSubmatch(line); found != nil {
			// Without a relocation, the target is in the same section.
			isLocal := !relocationLine.MatchString(lines[i+1])
			if isLocal && found[3] == "" {
				current.references[found[2]]++
				current.branch(found[1], found[2])
			}
		} else if found := relocationLine.FindStringSubmatch(line); found != nil {
			// On x86-64 the addend is 4 less than the offset.
			addend, _ := strconv.ParseInt(found[2], 0, 64)
			target, isFunction := names[place{found[1], addend + 4}]
			if !isFunction {
				target = found[1]
			}
			current.references[target]++
			if branch := branchLine.FindStringSubmatch(lines[i-1]); branch != nil {
				current.branch(branch[1], target)
			}
		}
	}
}

func (f *function) branch(mnemonic, target string) {
	if mnemonic == "call" || mnemonic == "bl" || mnemonic == "blx" {
		f.calls[target]++
	} else {
		f.jumps[target]++
	}
}
