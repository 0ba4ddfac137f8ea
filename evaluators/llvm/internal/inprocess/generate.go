package inprocess

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/evaluators/llvm/internal/capi"
	"github.com/attune/attune/evaluators/llvm/internal/recipe"
)

// Generate has clang make the object of the last IR. It writes both to files that begin with a prefix.
func Generate(ctx context.Context, ir []byte, o recipe.Object, prefix string) error {
	if err := os.WriteFile(prefix+".ir", ir, 0o666); err != nil {
		return err
	}
	command := slices.Concat(o.Flags.Compiler, o.Flags.ForBackEnd())
	for _, option := range o.Options {
		command = append(command, "-mllvm", option)
	}
	if o.Inspect {
		command = append(command, "-fstack-usage")
	}
	_, err := cproject.Output(ctx, o.Dir, append(command, prefix+".ir", "-o", prefix+".o")...)
	return err
}

// GenerateWithoutClang returns the object of the last IR, and saves a start of clang. It follows only
// the commonest of clang's flags. So it may stand for [Generate] only where it has been seen to give the
// same bytes, for IR of the same stamps.
func GenerateWithoutClang(library *capi.Library, ir []byte, o recipe.Object) ([]byte, error) {
	if slices.ContainsFunc(withoutIncludes(o.Flags.Own), escapesStamp) {
		return nil, errors.New("only clang knows some of its flags")
	}
	m, err := library.Parse(ir)
	if err != nil {
		return nil, err
	}
	defer m.Close()
	return m.ObjectAsLLC(slices.Concat(llcFlags(m, o.Flags.Own), cflags.OfLLVM(o.Flags.Own), o.Options))
}

// escapesStamp reports whether a flag may change the object, and neither the IR nor its stamps.
func escapesStamp(flag string) bool {
	return slices.ContainsFunc([]string{"-Wa,", "-X", "-B", "--config", "-no-integrated-as"}, func(prefix string) bool {
		return strings.HasPrefix(flag, prefix)
	})
}

// withoutIncludes drops each -include, which cleaned flags pass on with -Xclang. Its effect is in the IR.
func withoutIncludes(flags []string) (others []string) {
	for i := 0; i < len(flags); i++ {
		if i+3 < len(flags) && slices.Equal(flags[i:i+3], []string{"-Xclang", "-include", "-Xclang"}) {
			i += 3
		} else {
			others = append(others, flags[i])
		}
	}
	return others
}

// llcFlags returns those that say what clang's own do.
func llcFlags(m *capi.Module, clangFlags []string) []string {
	flags := []string{"-enable-no-trapping-fp-math", "-relocation-model=" + m.Relocation()}
	if functions := m.Functions(); functions != nil {
		flags = append(flags, "-mcpu="+functions[0].Value("target-cpu"), "-mattr="+functions[0].Value("target-features"))
	}
	for _, name := range []string{"function-sections", "data-sections"} {
		if slices.Contains(clangFlags, "-f"+name) {
			flags = append(flags, "-"+name)
		}
	}
	if !slices.Contains(clangFlags, "-fno-addrsig") {
		flags = append(flags, "-addrsig")
	}
	return flags
}
