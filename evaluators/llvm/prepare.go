package llvm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators"
	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/setting"
	"github.com/attune/attune/evaluators/llvm/internal/recipe"
	"github.com/attune/attune/evaluators/llvm/internal/survey"
)

const (
	// maxFunctionLines is the size, after the baseline's passes, above which a function is not searched.
	// Several passes take quadratic time. SQLite's interpreter has half as many.
	maxFunctionLines = 40_000
	// progressInterval is the time between two lines about the preparation.
	progressInterval = 5 * time.Second
)

// compileAll compiles the sources, and leaves each one's fault with it.
func (e *evaluator) compileAll(ctx context.Context, sources []*source, log hclog.Logger) {
	e.setPaths(sources)
	var done atomic.Int64
	started := time.Now()
	stop := repeat(progressInterval, func() {
		log.Info(fmt.Sprintf("%s%d of %d sources are compiled after %v", evaluators.ProgressPrefix,
			done.Load(), len(sources), time.Since(started).Round(time.Second)))
	})
	defer stop()
	// The faults are reported later, in the sources' order.
	_ = cproject.InParallel(len(sources), func(i int) error {
		s := sources[i]
		if s.fault == nil {
			s.fault = e.resolveFlags(ctx, s)
		}
		if s.fault == nil {
			s.fault = e.compile(ctx, s, e.scratch(fmt.Sprint(i)))
		}
		done.Add(1)
		return nil
	})
	for _, s := range sources {
		if s.Costly != nil {
			log.Warn(fmt.Sprintf("%s: too large to search, and left as the baseline's passes make it: %s",
				s.Name, strings.Join(s.Costly, ", ")))
		}
	}
}

// repeat calls a function at an interval, until stop is called.
func repeat(interval time.Duration, do func()) (stop func()) {
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(interval):
				do()
			}
		}
	}()
	return stop
}

// compile writes the source's files, whose names begin with a prefix.
func (e *evaluator) compile(ctx context.Context, s *source, prefix string) error {
	found, err := e.surveyor().Take(ctx, s.untuned(), prefix)
	if _, ofFlags := errors.AsType[*survey.FlagError](err); ofFlags && s.Outputs == nil {
		return setting.Errorf("cflags", "%v", err)
	}
	if err != nil {
		return err
	}
	s.Machine = found.Machine
	s.OptFlags, s.Parts = recipe.OptFlags(s.Machine, e.Registry)
	s.Includes = found.Includes
	s.Guards = found.Guards
	s.IR = found.FrontIR
	s.BaselineIR = found.Baseline.IR
	s.Object = found.Baseline.Object
	s.Baseline = found.Baseline.Size
	s.Shares = found.Baseline.Shares
	s.ObjectHash = found.Baseline.Hash
	s.CompileTime = found.Baseline.Took
	if e.project != nil {
		if err := e.fitToImage(s, found); err != nil {
			return err
		}
	}
	if o := s.untuned(); o.AfterBaseline && !e.buildsInProcess(s) {
		s.OrderedIR = prefix + "-ordered.ir"
		if err := survey.OrderedIR(ctx, o, s.OrderedIR); err != nil {
			return err
		}
	}
	s.sortFunctions(found)
	s.IRHash, err = hashFile(s.IR)
	if err != nil {
		return err
	}
	s.BaselineIRHash, err = hashFile(s.BaselineIR)
	return err
}

func hashFile(path string) (core.Hash, error) {
	content, err := os.ReadFile(path)
	return core.HashOf(content), err
}

// sortFunctions finds those that phases may single out, and those that they must leave alone.
func (s *source) sortFunctions(found *survey.Survey) {
	for _, f := range found.Definitions {
		s.Lines += f.Lines
	}
	s.Frozen = found.Frozen()
	s.Inlinable = slices.DeleteFunc(found.Inlinable(), func(name string) bool { return s.used != nil && !s.used[name] })
	for _, f := range found.Baseline.Definitions {
		if f.Lines > maxFunctionLines {
			s.Costly = append(s.Costly, f.Name)
		}
	}
	s.Inlined = found.Inlined()
	s.Inlined.ByLinker = s.Module != nil
	s.Alternatives = found.Alternatives(s.Inlined, s.Inlinable)
}

func (e *evaluator) surveyor() survey.Surveyor {
	return survey.Surveyor{Registry: e.Registry, Library: e.library}
}
