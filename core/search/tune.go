package search

import (
	"context"
	"errors"
)

// Tune searches every target and returns the winners. If a winner that was replayed from the
// store gives another result when it runs again, Tune drops those trials and searches once more.
func Tune(ctx context.Context, config Config) (*Result, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	recorder, err := newRecorder(config)
	if err != nil {
		return nil, err
	}
	defer recorder.Close()
	result, err := tune(ctx, config, recorder)
	if !errors.Is(err, errStale) {
		return result, err
	}
	if err := recorder.DropStale(); err != nil {
		return nil, err
	}
	return tune(ctx, config, recorder) // This replays nothing, and so cannot prove stale in turn.
}

func tune(ctx context.Context, config Config, recorder Recorder) (*Result, error) {
	s, err := newSession(ctx, config, recorder)
	if err != nil {
		return nil, err
	}
	checker, err := newFinalChecker(ctx, config)
	if err != nil {
		return nil, err
	}
	if err := s.beginJournal(false); err != nil {
		return nil, err
	}
	t := newTuneSession(ctx, s)
	defer t.contexts.abort(nil)
	if err := t.searchAll(); err != nil {
		return nil, err
	}
	if err := t.selectWinners(); err != nil {
		return nil, err
	}
	if err := checker.checkWinners(t.contexts.run, t.searches); err != nil {
		return nil, err
	}
	result := t.result()
	if checker.image != nil {
		result.Image = checker.image.result()
		result.Checked = checker.image.best.Checked
	}
	if err := recorder.Finish(result, isClosed(s.Interrupt)); err != nil {
		return nil, err
	}
	return result, nil
}
