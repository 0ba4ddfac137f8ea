package arm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/internal/outfile"
)

// exitFault is what a shell reports of a segmentation fault.
const exitFault = 139

// A simulation has the flags of 'attune arm'.
type simulation struct {
	stats, profile, save, model string
	memory, output              string
	inputs                      []string
	instructions                uint64
}

// Command returns the subcommand 'attune arm'.
func Command() *cobra.Command {
	var s simulation
	cmd := &cobra.Command{
		Use:   "arm [--stats FILE] PROGRAM [ARG...]",
		Short: "Run an ARM program, and count its instructions and cycles",
		Long: `Run an ARM program, and count its instructions and cycles.

The program is a static ELF file that uses semihosting. It gets this command's input
and output, and its exit status is passed on; after a crash or a limit that is 139. It
sees the files that its arguments or --input name, and what it writes stays in memory.`,
		Example: `  arm-none-eabi-gcc -mcpu=cortex-m4 -O2 --specs=rdimon.specs sort.c -o sort
  attune arm --stats counts.json --profile sort.pprof sort numbers.txt`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			status, err := s.run(cmd.Context(), args)
			if failure, ok := errors.AsType[*core.Failure](err); ok {
				fmt.Fprintf(os.Stderr, "attune: %s stopped %s\n", args[0], failure.Message)
				os.Exit(exitFault)
			} else if err == nil {
				os.Exit(status)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.StringVar(&s.stats, "stats", "", "write the counts, in all, by function and by block, to this JSON `FILE`")
	flags.StringVar(&s.profile, "profile", "", "write a `FILE` for go tool pprof")
	flags.StringVar(&s.model, "model", "", "the cycle model: sa-110, cortex-m4 or none "+
		"(default cortex-m4 if the program starts in Thumb, else sa-110)")
	flags.StringArrayVar(&s.inputs, "input", nil, "a further `FILE` that the program may read")
	flags.StringVar(&s.save, "save", "", "put the files that the program wrote in this `DIR`")
	flags.Uint64Var(&s.instructions, "max-instructions", defaultInstructions, "the limit on instructions")
	flags.StringVar(&s.memory, "memory", humanize.IBytes(defaultMemory), "the `SIZE` of the heap and the stack together")
	flags.StringVar(&s.output, "max-output", humanize.IBytes(defaultOutput),
		"the limit on the `SIZE` of all that it writes")
	return cmd
}

func (s *simulation) run(ctx context.Context, args []string) (status int, err error) {
	memory, badMemory := humanize.ParseBytes(s.memory)
	output, badOutput := humanize.ParseBytes(s.output)
	if cmp.Or(badMemory, badOutput) != nil || min(memory, output, s.instructions) == 0 {
		return 0, usage.Errorf("--memory and --max-output take a size such as 64MB, and all limits must be above 0")
	}
	if err := checkModel(s.model); err != nil {
		return 0, usage.Errorf("--model: %v", err)
	}
	if s.stats == "" && s.profile == "" {
		s.model = NoCycles
	}
	if err := s.checkOutputs(); err != nil {
		return 0, err
	}
	elf, err := ReadFile(args[0])
	if err != nil {
		return 0, usage.Errorf("%v", err)
	}
	m, err := Load(elf, Options{Model: s.model, Memory: memory})
	if err != nil {
		return 0, usage.Errorf("%s: %v", args[0], err)
	}
	defer m.Close()
	files, err := readFiles("", args[1:], s.inputs)
	if err != nil {
		return 0, usage.Errorf("%v", err)
	}
	result, err := m.Run(ctx, Input{
		Args:            args,
		Files:           files,
		MaxInstructions: s.instructions,
		MaxOutput:       output,
		Stdin:           os.Stdin,
		Stdout:          os.Stdout,
		Stderr:          os.Stderr,
	})
	if result == nil {
		return 0, err
	}
	if info, err := os.Stat(result.Missing); err == nil && !info.IsDir() {
		fmt.Fprintf(os.Stderr, "attune: the program looked for %q, which it sees only with --input\n", result.Missing)
	}
	return result.Status, cmp.Or(s.report(m, result, args[0]), err)
}

// checkOutputs refuses, before the program runs, a place that cannot be written.
func (s *simulation) checkOutputs() error {
	// Like a compiler's -o, these flags replace the file that they name.
	replaceable := func(string) bool { return true }
	err := cmp.Or(
		outfile.CheckOutput("--stats", s.stats, replaceable),
		outfile.CheckOutput("--profile", s.profile, replaceable),
	)
	if err != nil || s.save == "" {
		return err
	}
	return outfile.CheckFolder("--save", s.save)
}

func (s *simulation) report(m *Machine, result *Result, program string) (err error) {
	if s.stats != "" {
		text, _ := json.Marshal(struct { // These types always marshal.
			Counts
			Model string `json:"model"`
			*Profile
		}{result.Counts, m.Model, m.Profile()})
		err = os.WriteFile(s.stats, append(text, '\n'), 0o666)
	}
	if s.profile != "" {
		var text strings.Builder
		err = errors.Join(err, m.WritePprof(&text, program), os.WriteFile(s.profile, []byte(text.String()), 0o666))
	}
	if s.save == "" {
		return err
	}
	saved := core.Export{Files: map[string][]byte{}}
	for name, content := range result.Files {
		// Whatever the name, the file lands below the folder.
		saved.Files[filepath.Join(".", filepath.Join("/", name))] = content
	}
	_, failure := saved.Write(s.save)
	return errors.Join(err, failure)
}
