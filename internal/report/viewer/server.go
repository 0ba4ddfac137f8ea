package viewer

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/attune/attune/core"
)

const (
	maxRequest = 4 << 20
	maxSteps   = 1000
	// news is the least time between two reports of a search.
	news = 100 * time.Millisecond
)

type server struct {
	Subject
	// showing is held during a call of the evaluator, and searching during a search.
	showing, searching sync.Mutex
	stops              chan struct{}
	// editing guards the steps of Targets. They are kept here, so that a page that is loaded again has them.
	editing sync.Mutex
}

// Serve serves on loopback until the context ends. It tells announce the page's address,
// whose path is a secret, so that no other user or page can drive it.
func (s Subject) Serve(ctx context.Context, port int, announce func(url string)) error {
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return err
	}
	v, mux, root := &server{Subject: s, stops: make(chan struct{})}, http.NewServeMux(), "/"+rand.Text()+"/"
	mux.HandleFunc("GET "+root+"{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		_ = v.snapshot().render(w, true) // It fails only if the browser has gone.
	})
	mux.Handle("POST "+root+"show", answer(v.show))
	if s.Search != nil {
		mux.Handle("POST "+root+"search", answer(v.search))
		mux.Handle("POST "+root+"stop", answer(v.stop))
		mux.Handle("POST "+root+"save", answer(v.save))
	}
	web := &http.Server{Handler: http.MaxBytesHandler(mux, maxRequest), BaseContext: func(net.Listener) context.Context { return ctx }, ReadHeaderTimeout: time.Minute}
	ended := make(chan error, 1)
	go func() { ended <- web.Serve(listener) }()
	announce("http://" + listener.Addr().String() + root)
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
		return web.Shutdown(context.WithoutCancel(ctx))
	}
}

// answer makes a handler that reads one JSON value, and replies with lines of them. The last
// has "result" or "error".
func answer[In any](do func(ctx context.Context, in In, say func(any)) (any, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/x-ndjson")
		say := func(line any) {
			_, _ = json.NewEncoder(w).Encode(line), http.NewResponseController(w).Flush() // As above.
		}
		var (
			in     In
			result any
		)
		err := json.NewDecoder(r.Body).Decode(&in)
		if err == nil {
			result, err = do(r.Context(), in, say)
		}
		if failure, ok := errors.AsType[*core.Failure](err); ok && failure.Cause == core.CauseBuild {
			say(map[string]string{"error": failure.Message})
		} else if err != nil {
			say(map[string]string{"error": err.Error()})
		} else {
			say(map[string]any{"result": result})
		}
	})
}

// snapshot returns the subject with the steps as they are now.
func (v *server) snapshot() Subject {
	v.editing.Lock()
	defer v.editing.Unlock()
	s := v.Subject
	s.Targets = slices.Clone(s.Targets)
	return s
}

func (v *server) show(ctx context.Context, q Query, _ func(any)) (any, error) {
	v.showing.Lock()
	defer v.showing.Unlock()
	targets := v.snapshot().Targets
	i := slices.IndexFunc(targets, func(t Target) bool { return t.Name == q.Target })
	if i < 0 || len(q.Steps) > maxSteps {
		return nil, fmt.Errorf("there is no target %q, or it has more than the limit of %d steps", q.Target, maxSteps)
	}
	p := targets[i].Point
	if v.Search == nil {
		return v.Show(ctx, q.Target, p)
	}
	if q.Replaces != nil && !slices.Equal(*q.Replaces, p.Sequence) {
		return nil, fmt.Errorf("another tab has changed the steps of %s; reload this one", q.Target)
	}
	p.Sequence = q.Steps
	views, err := v.Show(ctx, q.Target, p)
	if err == nil && q.Replaces != nil {
		v.editing.Lock()
		defer v.editing.Unlock()
		v.Targets[i].Point = p
	}
	return views, err
}

func (v *server) search(ctx context.Context, q Query, say func(any)) (any, error) {
	if q.Budget < 1 || !slices.Contains(v.Strategies, q.Strategy) {
		return nil, errors.New("a search needs a built-in strategy, and at least one trial")
	} else if !v.searching.TryLock() {
		return nil, errors.New("a search is under way; stop it first")
	}
	defer v.searching.Unlock()
	var (
		told     time.Time
		best     []string
		bestCost = math.Inf(1)
	)
	return v.Search(ctx, q, v.stops, func(e core.Event) {
		if e.Trial != nil && e.Trial.Cost < bestCost {
			best, bestCost = e.Trial.Trace.ActiveOnly(e.Trial.Point.Sequence), e.Trial.Cost
		}
		if time.Since(told) > news || e.Stop != "" {
			told = time.Now()
			say(map[string]any{"trials": e.Trials, "baseline": e.Baseline, "best": e.Best, "sequence": best, "stop": e.Stop})
		}
	})
}

// stop reaches a search that waits for it, and no later one.
func (v *server) stop(context.Context, struct{}, func(any)) (any, error) {
	for !v.searching.TryLock() {
		select {
		case v.stops <- struct{}{}:
			return nil, nil
		case <-time.After(news):
		}
	}
	v.searching.Unlock()
	return nil, nil
}

// save writes the server's steps, which have the changes of every tab.
func (v *server) save(context.Context, struct{}, func(any)) (any, error) {
	v.editing.Lock()
	defer v.editing.Unlock()
	return v.Save(v.Steps())
}
