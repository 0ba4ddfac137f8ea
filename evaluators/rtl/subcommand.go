package rtl

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/internal/winners"
)

// compileFlags are those of 'attune rtl'.
type compileFlags struct {
	options Options
	order   string
	winners string
	// These name the files to write.
	output, listing, rtl string
}

// compileCommand returns the subcommand 'attune rtl'.
func compileCommand() *cobra.Command {
	var f compileFlags
	cmd := &cobra.Command{
		Use:   "rtl FILE.c... -o PROGRAM",
		Short: "Compile C for ARM with attune's own compiler, in any order of phases",
		Example: `  attune rtl main.c sort.c -o sort && attune arm sort
  attune rtl main.c -o main --phases skshcl --listing main.lst`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, files []string) error { return f.compile(files) },
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.output, "output", "o", "", "write the program, an ELF file, to this `FILE`")
	flags.StringVar(&f.order, "phases", Batch, "batch, none, or the `LETTERS` of phases in their order")
	flags.StringVar(&f.winners, "winners", "", "give functions the steps in this `FILE`, from an export or the viewer")
	flags.StringArrayVarP(&f.options.Includes, "include", "I", nil, "look for headers in this `DIR`")
	flags.StringArrayVarP(&f.options.Defines, "define", "D", nil, "define a macro, as `NAME[=VALUE]`")
	flags.StringVar(&f.listing, "listing", "", "write the machine code as assembly to this `FILE`")
	flags.StringVar(&f.rtl, "rtl", "", "write the RTLs after the last phase to this `FILE`")
	_ = cmd.MarkFlagRequired("output") // It exists.
	return cmd
}

func (f *compileFlags) compile(files []string) error {
	if err := f.options.Check(f.order); err != nil {
		return usage.Errorf("%v", err)
	}
	if err := f.checkSources(files); err != nil {
		return err
	}
	steps, err := f.readSteps()
	if err != nil {
		return err
	}
	program, err := Compile(files, f.options)
	if err != nil {
		return err
	}
	built, err := program.Build(f.order, steps)
	if err != nil {
		return err
	}
	err = os.WriteFile(f.output, built.ELF, 0o777)
	if f.listing != "" {
		err = errors.Join(err, os.WriteFile(f.listing, []byte(built.Listing()), 0o666))
	}
	if f.rtl != "" {
		err = errors.Join(err, os.WriteFile(f.rtl, []byte(built.RTL()), 0o666))
	}
	return err
}

// checkSources refuses one that is missing, or that an output would replace.
func (f *compileFlags) checkSources(files []string) error {
	for _, file := range files {
		source, err := os.Stat(file)
		if err != nil {
			return usage.Errorf("%v", err)
		}
		for _, path := range []string{f.output, f.listing, f.rtl} {
			if other, err := os.Stat(path); err == nil && os.SameFile(source, other) {
				return usage.Errorf("%s is a source, and would be overwritten; name another output", path)
			}
		}
	}
	return nil
}

// readSteps returns those of --winners, by function.
func (f *compileFlags) readSteps() (map[string][]string, error) {
	if f.winners == "" {
		return nil, nil
	}
	file, err := winners.Read(f.winners)
	if err != nil {
		return nil, usage.Errorf("--winners: %v", err)
	}
	steps := map[string][]string{}
	for _, w := range file.Winners {
		steps[w.Target] = w.Sequence
	}
	return steps, nil
}
