package gcc

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/gnu"
	"github.com/attune/attune/evaluators/llvm/cc"
	"github.com/attune/attune/internal/makefile"
	"github.com/attune/attune/internal/winners"
)

const heading = `# Written by attune. Each object has its own flags as TUNED, which any build with this gcc can take.
# BY_FUNCTION turns passes off in single functions. gcc prints a note for each, so the rule compiles once more, quietly.
# 'make -f Makefile' builds them here.

all:
.PHONY: all
`

// Export gives a Makefile that needs only gcc, and the winners file that attune cc reads.
func (e *evaluator) Export(ctx context.Context, choices []core.Choice) (*core.Export, error) {
	var names []string
	for _, u := range e.units {
		for _, c := range u.Compiles {
			name, _ := filepath.Rel(e.setup.Dir, c.Path) // Both are absolute.
			names = append(names, strings.Map(plainLetter, cproject.LocalPath(name)))
		}
	}
	stems := cproject.ObjectStems(names)
	rules := []byte(heading)
	var outputs []string
	for _, u := range e.units {
		var tuning gnu.Tuning
		i := slices.IndexFunc(choices, func(c core.Choice) bool { return c.Target == u.Name })
		if i >= 0 && choices[i].Point != nil {
			var err error
			tuning, err = gnu.NewTuning(e.exported(ctx, u, *choices[i].Point))
			if err != nil {
				return nil, err
			}
		}
		for _, c := range u.Compiles {
			output := stems[len(outputs)] + ".o"
			if slices.Contains(outputs, output) {
				output = fmt.Sprintf("%s-%d.o", stems[len(outputs)], len(outputs))
			}
			outputs = append(outputs, output)
			rules = append(rules, ruleOf(c, tuning, output)...)
		}
	}
	tuned, err := e.Winners(ctx, choices)
	if err != nil {
		return nil, err
	}
	text, err := (&winners.File{Winners: tuned}).Text()
	files := map[string][]byte{makefile.Name: makefile.Finish(rules, outputs), winners.Name: text}
	return &core.Export{Files: files, Command: []string{"make", "-C"}}, err
}

// plainLetter keeps out of an object's name all that make would read as its own.
func plainLetter(r rune) rune {
	if r > ' ' && !strings.ContainsRune(`"#$%&'()*:;<=>?[\]|~`+"`", r) {
		return r
	}
	return '_'
}

func ruleOf(c compile, tuning gnu.Tuning, output string) string {
	own := gnu.WithoutOwnFiles(c.Command).Flags
	command := makefile.Quote(slices.Concat(c.Command.Compiler, own)...)
	rule := fmt.Sprintf("\nall: %[1]s\n.PHONY: %[1]s\n%[1]s: TUNED = %[2]s\n", output, strings.Join(tuning.OfFile(c.Name), " "))
	compile := fmt.Sprintf(`%s $(TUNED) -c %s -o "$$here"/$@`, command, makefile.Quote(c.Source))
	if tuning.ByFunction != nil {
		rule += fmt.Sprintf("%s: BY_FUNCTION = %s\n", output, strings.Join(tuning.ByFunction, " "))
		compile += ` && { said=$$(` + compile + ` $(BY_FUNCTION) -w 2>&1) || { echo "$$said" >&2; false; }; }`
	}
	return rule + fmt.Sprintf("%s:\n\tmkdir -p ./$(@D) && here=$$PWD && cd %s && %s\n", output, makefile.Quote(c.Dir), compile)
}

// status is the [evaluators.Definition.Status] of a problem's sources.
func status(ctx context.Context, setup core.Setup, winnersFile string) (all []winners.Status, err error) {
	file, err := winners.Read(winnersFile)
	if err != nil {
		return nil, err
	}
	e, err := open(ctx, setup, hclog.NewNullLogger())
	if err != nil {
		return nil, err
	}
	for _, u := range e.units {
		for _, c := range u.Compiles {
			own := gnu.WithoutOwnFiles(c.Command).Flags
			statuses, err := cc.Status(ctx, file, c.Dir, slices.Concat(c.Command.Compiler, own), c.Source)
			if err != nil {
				return nil, err
			}
			all = append(all, statuses...)
		}
		all = append(all, file.Untuned(u.Name, u.Guards.Own.Size.Stored())...)
	}
	return all, nil
}
