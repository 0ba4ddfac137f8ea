package llvm

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/evaluators"
	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/llvm/internal/blockcount"
)

// coldShare is the most that the cold sources of a program execute together, as a share of its instructions.
const coldShare = 0.01

// markColdSources finds the sources of a timed program that hardly run. Trials would spend most of their time
// on those, and each change in them would be another program to time.
func (e *evaluator) markColdSources(ctx context.Context, p *program, log hclog.Logger) {
	if !e.dynamic || p.simulated() || len(p.Sources) == 1 || slices.ContainsFunc(e.setup.Needs, isStatic) {
		return
	}
	counts, err := e.countBlocks(ctx, p)
	if err != nil {
		log.Info(evaluators.ProgressPrefix + "the program gives no profile, so all of its sources are searched")
		log.Debug("the profile failed", "error", err)
		return
	}
	var total uint64
	countOf := map[*source]uint64{}
	for i, s := range p.Sources {
		countOf[s] = counts[i]
		total += counts[i]
	}
	coldestFirst := slices.Clone(p.Sources)
	slices.SortStableFunc(coldestFirst, func(a, b *source) int { return cmp.Compare(countOf[a], countOf[b]) })
	var sum uint64
	var hot []string
	for _, s := range coldestFirst {
		sum += countOf[s]
		s.Cold = float64(sum) < coldShare*float64(total)
		if !s.Cold {
			hot = append(hot, s.Name)
		}
	}
	if len(hot) < len(p.Sources) {
		slices.Reverse(hot)
		log.Info(fmt.Sprintf("%s%d of %d sources do 99%% of the check's work, and only those are searched: %s",
			evaluators.ProgressPrefix, len(hot), len(p.Sources), strings.Join(hot, ", ")))
	}
}

// countBlocks runs the check on the baseline's code, and returns how many instructions each source has executed.
func (e *evaluator) countBlocks(ctx context.Context, p *program) ([]uint64, error) {
	dir, err := os.MkdirTemp(e.setup.Scratch, "profile-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()

	objects := make([]string, len(p.Sources))
	err = cproject.InParallel(len(p.Sources), func(i int) error {
		s := p.Sources[i]
		ir, err := blockcount.Instrument(ctx, e.Tools, s.BaselineIR, i)
		if err != nil {
			return err
		}
		compiler := slices.Concat(s.Flags.Compiler, s.Flags.ForBackEnd())
		objects[i], err = compileText(ctx, s.Dir, compiler, ir, fmt.Sprintf("%s/%d.ll", dir, i))
		return err
	})
	if err != nil {
		return nil, err
	}
	countsFile := dir + "/counts"
	compiler := []string{e.Tools.Clang, "--target=" + p.Sources[0].Machine.Triple, "-O2", "-fPIC", "-c"}
	text, err := blockcount.Counters(len(objects), countsFile)
	if err != nil {
		return nil, err
	}
	counters, err := compileText(ctx, dir, compiler, text, dir+"/counters.c")
	if err != nil {
		return nil, err
	}
	linked, err := e.linker(p).Link(ctx, slices.Concat(objects, p.Others, []string{counters}), e.programPath())
	if err != nil {
		return nil, err
	}
	if _, err := e.runCheck(ctx, p, linked); err != nil {
		return nil, err
	}
	return blockcount.Read(countsFile, len(objects))
}

// compileText writes a file, and returns the path of its object.
func compileText(ctx context.Context, dir string, compiler []string, text, path string) (object string, err error) {
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		return "", err
	}
	object = path + ".o"
	_, err = cproject.Output(ctx, dir, slices.Concat(compiler, []string{path, "-o", object})...)
	return object, err
}
