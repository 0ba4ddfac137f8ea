package cluster

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/host"
)

// A bench is a problem that a worker has open.
type bench struct {
	problem string
	timed   bool
	hosts   []*host.Host
	// evaluators has one for each slot.
	evaluators []*host.Evaluator
	// Slots hold use to read. It is locked for good when the bench is closed.
	use sync.RWMutex
}

func (l *link) fetchParcel(ctx context.Context, hash string) (p *parcel, err error) {
	objects, err := l.objects(ctx)
	if err != nil {
		return nil, err
	}
	manifest, err := l.get(ctx, objects, hash)
	if err == nil {
		p = &parcel{}
		err = decoder.Unmarshal(manifest, p)
	}
	return p, err
}

// fetchFiles returns their contents by hash.
func (l *link) fetchFiles(ctx context.Context, p *parcel) (map[string][]byte, error) {
	objects, err := l.objects(ctx)
	if err != nil {
		return nil, err
	}
	contents := map[string][]byte{}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(piecesAtOnce)
	for _, f := range p.Files {
		if contents[f.Hash] != nil {
			continue
		}
		if f.Size < 0 || f.Size > maxParcel || len(p.Pieces[f.Hash]) != (f.Size+pieceSize-1)/pieceSize {
			return nil, errors.Join(errors.New("the run's list of files is damaged"), group.Wait())
		}
		content := make([]byte, f.Size)
		contents[f.Hash] = content
		for i, hash := range p.Pieces[f.Hash] {
			group.Go(func() error {
				piece, err := l.get(ctx, objects, hash)
				copy(content[i*pieceSize:], piece)
				return err
			})
		}
	}
	return contents, group.Wait()
}

// openBench gives each slot a folder of its own if their builds would get in each other's way.
func (w Worker) openBench(ctx context.Context, problem string, p *parcel, contents map[string][]byte) (*bench, error) {
	if err := p.differences(ownVersions(p.Timed)); err != nil {
		return nil, err
	}
	b := &bench{problem: problem, timed: p.Timed}
	for len(b.evaluators) < w.Slots {
		if b.hosts != nil && !p.Serial {
			b.evaluators = append(b.evaluators, b.hosts[0].NewEvaluator())
		} else if err := b.addHost(ctx, w, p, contents); err != nil {
			return nil, errors.Join(err, b.close())
		}
	}
	return b, nil
}

func (b *bench) addHost(ctx context.Context, w Worker, p *parcel, contents map[string][]byte) error {
	dir, err := os.MkdirTemp(w.Dir, "attune-")
	if err != nil {
		return err
	}
	var host *host.Host
	if dir, err = filepath.Abs(dir); err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err == nil {
		err = p.unpack(dir, contents)
	}
	if err == nil {
		host, err = w.Host(p.relocate(dir))
	}
	if err != nil {
		return errors.Join(err, os.RemoveAll(dir))
	}
	evaluator := host.NewEvaluator()
	b.hosts, b.evaluators = append(b.hosts, host), append(b.evaluators, evaluator)
	unlock, err := lock(ctx, b.timed, false)
	if err != nil {
		return err
	}
	defer unlock()
	d, err := evaluator.Describe(ctx)
	if err != nil {
		return err
	}
	return p.differences(d.Versions)
}

func lock(ctx context.Context, timed, alone bool) (unlock func(), err error) {
	if !timed {
		return func() {}, nil
	}
	return core.LockMachine(ctx, alone)
}

func perform(ctx context.Context, evaluator core.Evaluator, timed bool, o order) report {
	r := report{Call: o.Call}
	unlock, err := lock(ctx, timed, o.Measure)
	if err == nil {
		defer unlock()
		if o.Measure {
			r.Metrics, err = evaluator.Measure(ctx, o.Request)
		} else {
			r.Build, err = evaluator.Build(ctx, o.Request)
		}
	}
	if r.Failure, _ = errors.AsType[*core.Failure](err); r.Failure == nil && err != nil {
		r.Error = err.Error()
	}
	return r
}

// call gives a failure the paths of the run's machine, where it is to be reproduced.
func (b *bench) call(ctx context.Context, slot int, o order) report {
	r := perform(ctx, b.evaluators[slot], b.timed, o)
	if f := r.Failure; f != nil {
		root := filepath.Join(b.hosts[min(slot, len(b.hosts)-1)].Setup().Scratch, mirror)
		f.Message, f.Output = strings.ReplaceAll(f.Message, root, ""), strings.ReplaceAll(f.Output, root, "")
		for i, word := range f.Command {
			f.Command[i] = strings.ReplaceAll(word, root, "")
		}
	}
	return r
}

func (b *bench) close() (err error) {
	if b == nil {
		return nil
	}
	b.use.Lock()
	for _, host := range b.hosts {
		err = errors.Join(err, host.Close())
	}
	return err
}
