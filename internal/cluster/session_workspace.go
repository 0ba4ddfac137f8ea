package cluster

import (
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize/english"
	"github.com/nats-io/nats.go/jetstream"
)

// enterWorkspace returns a problem's workspace with its read lock held, or nil if that is not open.
func (s *workerSession) enterWorkspace(problem string) *workspace {
	ws := s.workspace.Load()
	if ws == nil || ws.problem != problem {
		return nil
	}
	stillOpen := ws.inUse.TryRLock()
	if !stillOpen {
		return nil
	}
	return ws
}

// switchProblem opens a ticket's problem in place of the last. It hands the ticket back first, since
// opening can take long, and another worker may have the problem open.
func (s *workerSession) switchProblem(ctx context.Context, message jetstream.Msg, t ticket) error {
	b, err := s.conn.fetchBundle(ctx, t.Problem)
	if errors.Is(err, jetstream.ErrObjectNotFound) {
		// The run has gone on to another problem, or will issue the ticket again.
		return message.Ack()
	}
	err = errors.Join(err, message.Nak())
	if err != nil {
		return err
	}

	s.opening.Lock()
	defer s.opening.Unlock()
	ws := s.workspace.Load()
	openedMeanwhile := ws != nil && ws.problem == t.Problem
	if openedMeanwhile || ctx.Err() != nil || s.refusal != nil {
		return s.refusal
	}
	contents, err := s.conn.fetchFiles(ctx, b)
	if err != nil {
		return err
	}
	err = s.replaceWorkspace(ctx, t.Problem, b, contents)
	if err == nil {
		s.worker.Say("Working on %s, with %s.", b.Use, english.Plural(s.worker.Slots, "evaluator", ""))
		return nil
	}
	if ctx.Err() != nil {
		return err
	}
	// The worker's own user is told in any case.
	_, _ = s.send(ctx, t.ReportTo, report{Host: s.hostname, Error: err.Error()})
	s.refusal = unfitError{fmt.Errorf("this worker is turned away: %s", err.Error())}
	return s.refusal
}

func (s *workerSession) replaceWorkspace(
	ctx context.Context, problem string, b *bundle, contents map[string][]byte,
) error {
	if err := s.closeWorkspace(); err != nil {
		return err
	}
	ws, err := s.worker.openWorkspace(ctx, problem, b, contents)
	s.workspace.Store(ws)
	return err
}

// closeWorkspace closes the open one, if there is one, once all slots have left it.
func (s *workerSession) closeWorkspace() error {
	ws := s.workspace.Swap(nil)
	if ws == nil {
		return nil
	}
	return ws.close()
}
