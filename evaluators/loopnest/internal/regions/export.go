package regions

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/loopnest/internal/csource"
	"github.com/attune/attune/evaluators/loopnest/internal/toolchain"
	"github.com/attune/attune/internal/makefile"
	"github.com/attune/attune/internal/paths"
)

// Export gives the user's file with each region that has a winner replaced, and a Makefile.
func (e *evaluator) Export(_ context.Context, choices []core.Choice) (*core.Export, error) {
	text, err := e.replaced(choices)
	if err != nil {
		return nil, err
	}
	// Names that make could misread are left to the shell.
	name := cmp.Or(e.Name, strings.TrimSuffix(filepath.Base(e.File), ".c")) + ".c"
	const object = "tuned.o"
	command := slices.Concat([]string{e.CC}, e.flagsFromAnywhere(), []string{"-c", "./" + name, "-o", object})
	rules := fmt.Appendf(nil, "# Written by attune.\n.PHONY: all\nall:\n\t%s\n", makefile.Quote(command...))
	rules = makefile.AddCopy(makefile.Finish(rules, []string{object}), name, []byte(text))
	files := map[string][]byte{name: []byte(text), makefile.Name: rules}
	return &core.Export{Command: []string{"make", "-C"}, Files: files}, nil
}

// flagsFromAnywhere returns those that compile the file, with the paths of headers made absolute.
func (e *evaluator) flagsFromAnywhere() []string {
	absolute := func(path string) string {
		path, _ = filepath.Abs(paths.Within(e.Setup.Dir, path)) // It fails only without a working directory.
		return path
	}
	flags := slices.Concat(e.CFlags, e.file.Defines)
	if e.file.Headers != nil {
		flags = append(flags, e.headerFlags()...)
	}
	for i, flag := range flags {
		if i > 0 && slices.Contains([]string{"-I", "-iquote", "-isystem", "-include"}, flags[i-1]) {
			flags[i] = absolute(flag)
		} else if path, ok := strings.CutPrefix(flag, "-I"); ok && path != "" {
			flags[i] = "-I" + absolute(path)
		}
	}
	return flags
}

func (e *evaluator) replaced(choices []core.Choice) (string, error) {
	text := e.Text
	for _, t := range slices.Backward(e.targets) {
		at := slices.IndexFunc(choices, func(c core.Choice) bool { return e.target(c.Target) == t && c.Point != nil })
		if at < 0 {
			continue
		}
		code, err := e.generate(t, *choices[at].Point, t.Source())
		if err != nil {
			return "", err
		}
		code = e.comment(t, *choices[at].Point) + code
		if !strings.HasSuffix(text[:t.Start], "\n") {
			code = "\n" + code
		}
		if strings.Contains(text, "\r\n") {
			code = strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace(code)
		}
		text = text[:t.Start] + code + text[t.End:]
	}
	if function := e.targets[0].Function; e.Name != "" && e.Name != function {
		text = fmt.Sprintf("#define %s %s\n%s", function, e.Name, strings.TrimPrefix(text, "\ufeff"))
	}
	return text, nil
}

// comment says what has been done to a region.
func (e *evaluator) comment(t *target, p core.Point) string {
	v := t.variantOf(p)
	lines := []string{csource.Signature + ", and right for all sizes.", toolchain.DescribePoint(p)}
	if sizes := t.describeSizes(t.model.Sizes, nil); sizes != "" {
		lines[0] = csource.Signature + " for " + sizes + ", and right for all sizes."
	}
	lines = append(lines, v.Expansions...)
	for _, s := range v.Statements {
		if len(s.Loops) > 0 {
			lines = append(lines, fmt.Sprintf("%s, which sets %s: %s", s.Name, v.Source(s, s.Target), v.Describe(s)))
		}
	}
	if v.Reorders {
		lines = append(lines, "Floating-point sums add their terms in another order.")
	}
	lines = append(lines, "The original follows the last else. It runs if arrays overlap, or if there is no memory.",
		"The new loops give no last value to a local variable that nothing read afterwards.",
		"After a change to that, to the original, or to a macro in it that is no plain number, tune again.")
	return "  /* " + strings.Join(lines, "\n     ") + " */\n"
}

// compileFile builds a text in the file's place.
func (e *evaluator) compileFile(ctx context.Context, text string) (string, error) {
	text = fmt.Sprintf("#line 1 %q\n%s", e.File, strings.TrimPrefix(text, "\ufeff"))
	return e.Compile(ctx, text, slices.Concat(e.file.Defines, e.headerFlags(), []string{"-fsyntax-only"})...)
}

// Rebuild compiles the very file that is exported, and checks each region's code at other sizes too.
func (e *evaluator) Rebuild(ctx context.Context, choices []core.Choice) ([]core.Metrics, error) {
	text, err := e.replaced(choices)
	if err != nil {
		return nil, err
	}
	if _, err := e.compileFile(ctx, text); err != nil {
		return nil, err
	}
	var metrics []core.Metrics
	for _, choice := range choices {
		metrics = append(metrics, core.Metrics{})
		if choice.Point == nil {
			continue
		}
		if err := e.checkSmallSizes(ctx, e.target(choice.Target), *choice.Point); err != nil {
			return nil, err
		}
	}
	return metrics, nil
}

func (e *evaluator) checkSmallSizes(ctx context.Context, t *target, p core.Point) error {
	b, err := e.baselineOf(ctx, t)
	if err != nil {
		return err
	}
	code, err := e.tuned(t, p)
	if err != nil {
		return err
	}
	program, err := e.link(ctx, t, code, nil, false)
	if err != nil {
		return err
	}
	for _, sizes := range t.smallSizes() {
		if _, err := e.drive(ctx, t, program, "check", b.Pattern, sizes); err != nil {
			return err
		}
	}
	return nil
}
