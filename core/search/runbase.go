package search

import (
	"encoding/binary"
	"errors"
	"iter"
	"math/rand/v2"
	"strings"

	"github.com/attune/attune/core/space"
)

// A runBase has the methods that are the same in every kind of [Run]: those that need no evaluator.
type runBase struct {
	space      *space.Space
	targets    []string
	group      string
	baseline   float64
	objectives int
	seed       [2]uint64
	rng        *rand.Rand
	tried      *triedSet
	// runs is set when the strategy is called.
	runs *runSet
}

func newRunBase(s *space.Space, seed uint64, targets []string, group string, baseline float64) *runBase {
	name := space.HashOf(strings.Join(targets, "\x00"))
	b := &runBase{space: s, targets: targets, group: group, baseline: baseline, objectives: 1, tried: newTriedSet(s)}
	b.seed = [2]uint64{seed, binary.LittleEndian.Uint64(name[:])}
	b.rng = rand.New(rand.NewPCG(b.Seed()))
	return b
}

func (b *runBase) base() *runBase                      { return b }
func (b *runBase) Space() *space.Space                 { return b.space }
func (b *runBase) Rand() *rand.Rand                    { return b.rng }
func (b *runBase) Seed() (run, targets uint64)         { return b.seed[0], b.seed[1] }
func (b *runBase) Baseline() float64                   { return b.baseline }
func (b *runBase) Objectives() int                     { return b.objectives }
func (b *runBase) Targets() []string                   { return b.targets }
func (b *runBase) Group() string                       { return b.group }
func (b *runBase) Over(targets ...string) (Run, error) { return b.runs.over(targets) }
func (b *runBase) Tried(p space.Point) bool            { return b.tried.hasPoint(p) }
func (b *runBase) Pruned(node space.Point) bool        { return b.tried.isPruned(node) }
func (b *runBase) Untried() iter.Seq[space.Point]      { return b.tried.untried() }

func (b *runBase) Draw() (space.Point, bool) {
	const attempts = 100
	for range attempts {
		p := b.space.Sample(b.rng)
		if !b.Tried(p) && !b.Pruned(p) {
			return p, true
		}
	}
	return b.tried.firstUntried()
}

func (b *runBase) Share(group string, p space.Point) error {
	if err := b.checkProposal(p); err != nil {
		return err
	}
	return b.runs.share(group, b.targets, p)
}

func (b *runBase) checkProposal(p space.Point) error {
	if err := b.space.Check(p); err != nil {
		return errors.New("the strategy proposed a point outside the space: " + err.Error())
	}
	return nil
}
