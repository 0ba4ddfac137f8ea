package rtl

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/internal/winners"
)

// compileCommand returns the subcommand 'attune rtl'.
func compileCommand() *cobra.Command {
	var (
		options                             Options
		output, order, listing, text, saved string
	)
	cmd := &cobra.Command{
		Use:   "rtl FILE.c... -o PROGRAM",
		Short: "Compile C for ARM with attune's own compiler, in any order of phases",
		Example: `  attune rtl main.c sort.c -o sort && attune arm sort
  attune rtl main.c -o main --phases skshcl --listing main.lst`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, files []string) error {
			if err := options.Check(order); err != nil {
				return usage.Errorf("%v", err)
			}
			for _, file := range files {
				source, err := os.Stat(file)
				if err != nil {
					return usage.Errorf("%v", err)
				}
				for _, path := range []string{output, listing, text} {
					if other, err := os.Stat(path); err == nil && os.SameFile(source, other) {
						return usage.Errorf("%s is a source, and would be overwritten; name another output", path)
					}
				}
			}
			steps := map[string][]string{}
			if saved != "" {
				file, err := winners.Read(saved)
				if err != nil {
					return usage.Errorf("--winners: %v", err)
				}
				for _, w := range file.Winners {
					steps[w.Target] = w.Sequence
				}
			}
			program, err := Compile(files, options)
			if err != nil {
				return err
			}
			built, err := program.Build(order, steps)
			if err != nil {
				return err
			}
			err = os.WriteFile(output, built.ELF, 0o777)
			if listing != "" {
				err = errors.Join(err, os.WriteFile(listing, []byte(built.Listing()), 0o666))
			}
			if text != "" {
				err = errors.Join(err, os.WriteFile(text, []byte(built.RTL()), 0o666))
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&output, "output", "o", "", "write the program, an ELF file, to this `path`")
	flags.StringVar(&order, "phases", Batch, "batch, none, or the `letters` of phases in their order")
	flags.StringVar(&saved, "winners", "", "give functions the steps in this `file`, from an export or the viewer")
	flags.StringArrayVarP(&options.Includes, "include", "I", nil, "look for headers in this `folder`")
	flags.StringArrayVarP(&options.Defines, "define", "D", nil, "define a macro, as `NAME[=VALUE]`")
	flags.StringVar(&listing, "listing", "", "write the machine code as assembly to this `file`")
	flags.StringVar(&text, "rtl", "", "write the RTLs after the last phase to this `file`")
	_ = cmd.MarkFlagRequired("output") // It exists.
	return cmd
}
