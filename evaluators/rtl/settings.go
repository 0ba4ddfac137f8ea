package rtl

import (
	"regexp"
	"strings"

	"github.com/attune/attune/evaluators/internal/setting"
)

// settings are the keys of [evaluator]; docs/problem-file.md explains each.
type settings struct {
	Sources   []string            `json:"sources" doc:"The C files of one program."`
	CFlags    []string            `json:"cflags" doc:"Flags -I and -D."`
	Args      []string            `json:"args" doc:"The program's arguments."`
	Stdin     string              `json:"stdin" doc:"A file for its standard input."`
	Inputs    []string            `json:"inputs" doc:"Further files that it may read."`
	Model     string              `json:"model" doc:"The cycle model; sa-110 if unset."`
	Functions []string            `json:"functions" doc:"The functions to tune; all if unset."`
	MaxLength int                 `json:"max_length" doc:"The most phases in a sequence; 0 fits it to each function."`
	Steps     map[string][]string `json:"steps" doc:"Steps that come before the search, by function."`
}

const maxMaxLength = 1000

// ignoredFlag matches what other compilers need, and that changes nothing here.
var ignoredFlag = regexp.MustCompile(`^-(w|W.*|g|std=(c|gnu)\w+|lm|fcommon)$`)

func (s *settings) options(dir string) (o Options, err error) {
	switch {
	case len(s.Sources) == 0:
		return o, setting.Errorf("sources", `must name the C files of a program, as in: sources = ["main.c"]`)
	case s.MaxLength < 0 || s.MaxLength > maxMaxLength:
		return o, setting.Errorf("max_length", "must be from 1 to %d", maxMaxLength)
	case s.Functions != nil && len(s.Functions) == 0:
		return o, setting.Errorf("functions", "must name at least one; leave it out to tune them all")
	}
	o.Dir = dir
	for i := 0; i < len(s.CFlags); i++ {
		flag := s.CFlags[i]
		if (flag == "-I" || flag == "-D") && i+1 < len(s.CFlags) {
			i++
			flag += s.CFlags[i]
		}
		if folder, ok := strings.CutPrefix(flag, "-I"); ok {
			o.Includes = append(o.Includes, folder)
		} else if define, ok := strings.CutPrefix(flag, "-D"); ok {
			o.Defines = append(o.Defines, define)
		} else if !ignoredFlag.MatchString(flag) {
			return o, setting.Errorf("cflags", "attune's own compiler has no flag %q; it takes -I and -D", flag)
		}
	}
	if err := o.Check(""); err != nil {
		return o, setting.Errorf("cflags", "%v", err)
	}
	return o, nil
}
