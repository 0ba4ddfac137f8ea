// Package loopnest is the evaluator that tunes affine loop nests, after Chen, Chame, Hall and Lerman,
// "A Systematic Approach to Model-Guided Empirical Search for Memory Hierarchy Optimization". A model
// derives variants and their constraints; the search picks one, with its unrolling and tiles.
//
// A small perfect nest of fixed sizes becomes a function of its own, in which each edge has its own code.
// In any other file, regions are replaced by code that is right for all sizes. The nest gemm is a matrix
// multiply with the arguments of BLAS.
package loopnest

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/go-hclog"
	"golang.org/x/text/encoding/unicode"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/setting"
	"github.com/attune/attune/evaluators/loopnest/internal/csource"
	"github.com/attune/attune/evaluators/loopnest/internal/fixed"
	"github.com/attune/attune/evaluators/loopnest/internal/model"
	"github.com/attune/attune/evaluators/loopnest/internal/nest"
	"github.com/attune/attune/evaluators/loopnest/internal/regions"
	"github.com/attune/attune/evaluators/loopnest/internal/toolchain"
	"github.com/attune/attune/internal/paths"
)

// maxText bounds the file.
const maxText = 4 << 20

//go:embed matmul.c.txt
var matmul string

// Open reads the nest and derives its variants.
func Open(ctx context.Context, setup core.Setup, log hclog.Logger) (core.Evaluator, error) {
	s := defaultSettings()
	machine := model.Detect()
	if err := setup.Decode(&s); err != nil {
		return nil, err
	}
	s.Type = strings.ToLower(s.Type)
	if err := s.Machine.Decode("evaluator.machine", &machine); err != nil {
		return nil, err
	}
	if err := s.check(setup, machine); err != nil {
		return nil, err
	}
	if s.Nest == "gemm" {
		return s.openGemm(setup, machine)
	}
	text, err := readNest(setup.Dir, s.Nest)
	if err != nil {
		return nil, err
	}
	tools := toolchain.Toolchain{Setup: setup, CC: s.CC, CFlags: s.CFlags}
	if n := s.parseFixed(text); n != nil {
		n.Name = cmp.Or(s.Name, n.Name)
		return fixed.New(n, fixed.Config{
			Toolchain: tools, Log: log, Machine: machine, File: s.file(), Text: text, Sizes: s.Sizes, Type: s.Type,
			Margin: s.Margin, Without: s.Without, Reorders: s.Reorder,
		})
	}
	if s.file() == "" {
		// The export then needs no flags.
		const format = "#ifndef M\n#define M %d\n#define N %d\n#define K %d\n#endif\ntypedef %s real;\n\n%s"
		text = fmt.Sprintf(format, s.Sizes["M"], s.Sizes["N"], s.Sizes["K"], cmp.Or(s.Type, "double"), text)
	} else if s.Type != "" || usesReal.MatchString(text) && !declaresTypes.MatchString(text) {
		tools.CFlags = append(slices.Clip(tools.CFlags), "-Dreal="+cmp.Or(s.Type, "double"))
	}
	tools.CFlags = s.withOpenMP(tools.CFlags)
	return regions.New(ctx, regions.Config{
		Toolchain: tools, Log: log, Machine: machine, File: s.Nest, IsBuiltIn: s.file() == "", Text: text, Sizes: s.Sizes,
		Name: s.Name, Threads: s.Threads, Reorders: s.Reorder, Without: s.Without,
	})
}

// A file that uses the type real, and has no way to declare it, gets it from the key type.
var (
	usesReal      = regexp.MustCompile(`\breal\s+[*(\w]`)
	declaresTypes = regexp.MustCompile(`\btypedef\b|#\s*(define\s+real\b|include\s*")`)
)

// withOpenMP adds its flag to some others, if the code is for several threads.
func (s settings) withOpenMP(flags []string) []string {
	if s.Threads == 1 || slices.Contains(flags, "-fopenmp") {
		return flags
	}
	return append(slices.Clip(flags), "-fopenmp")
}

// file returns the path of the user's, or "" if the nest is built in.
func (s settings) file() string {
	if s.Nest == "matmul" {
		return ""
	}
	return s.Nest
}

func readNest(dir, name string) (string, error) {
	if name == "matmul" {
		return matmul, nil
	}
	path := paths.Within(dir, name)
	if info, err := os.Stat(path); err == nil && info.Size() > maxText {
		return "", setting.Errorf("nest", "%s is larger than the limit of 4 MiB; move its loops into a file of their own", name)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return "", setting.Errorf("nest", `%v; name "gemm", "matmul", or a C file relative to the problem file`, err)
	}
	return string(content), nil
}

// parseFixed returns nil unless a file is one perfect nest of fixed sizes, for one thread.
func (s settings) parseFixed(text string) *nest.Nest {
	if csource.HasPragma(text) || s.Threads > 1 || csource.Unmatched(text) >= 0 {
		return nil
	}
	text, _ = unicode.UTF8BOM.NewDecoder().String(text) // It replaces what it cannot decode.
	// Whatever is wrong with the file is told when it is read for regions.
	n, err := nest.Parse(s.Nest, text, cmp.Or(s.Type, "double"), s.Sizes)
	if err != nil {
		return nil
	}
	return n
}
