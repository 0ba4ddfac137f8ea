package viewer

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/attune/attune/core"
)

const (
	maxRequest = 4 << 20
	maxSteps   = 1000
	// progressInterval is the least time between two reports of a search.
	progressInterval = 100 * time.Millisecond
)

type server struct {
	Subject
	// showing is held during a call of the evaluator, and searching during a search.
	showing, searching sync.Mutex
	stops              chan struct{}
	// editing guards the steps of Targets. They are kept here, so that a page that is loaded again has them.
	editing sync.Mutex
	// saves has those that are not undone, and saveCount counts all. editing guards both.
	saves     []pastSave
	saveCount int
}

// A pastSave has a number, by which the tab that made it asks to undo it.
type pastSave struct {
	number int
	undo   Undo
}

// Serve serves on loopback until the context ends. It tells announce the page's address,
// whose path is a secret, so that no other user or page can drive it.
func (s Subject) Serve(ctx context.Context, port int, announce func(url string)) error {
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return err
	}
	v := &server{Subject: s, stops: make(chan struct{})}
	mux := http.NewServeMux()
	root := "/" + rand.Text() + "/"
	mux.HandleFunc("GET "+root+"{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		_ = v.snapshot().render(w, true) // It fails only if the browser has gone.
	})
	mux.Handle("POST "+root+"show", jsonHandler(v.show))
	if s.Search != nil {
		mux.Handle("POST "+root+"search", jsonHandler(v.search))
		mux.Handle("POST "+root+"stop", jsonHandler(v.stop))
		mux.Handle("POST "+root+"save", jsonHandler(v.save))
		mux.Handle("POST "+root+"unsave", jsonHandler(v.undoSave))
	}
	web := &http.Server{
		Handler:           http.MaxBytesHandler(mux, maxRequest),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: time.Minute,
	}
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

// jsonHandler makes a handler that reads one JSON value, and replies with lines of them. The last
// has "result" or "error".
func jsonHandler[In any](do func(ctx context.Context, in In, send func(any)) (any, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/x-ndjson")
		send := func(line any) {
			// These fail only if the browser has gone.
			_ = json.NewEncoder(w).Encode(line)
			_ = http.NewResponseController(w).Flush()
		}
		var (
			in     In
			result any
		)
		err := json.NewDecoder(r.Body).Decode(&in)
		if err == nil {
			result, err = do(r.Context(), in, send)
		}
		if failure, ok := errors.AsType[*core.Failure](err); ok && failure.Cause == core.CauseBuild {
			send(map[string]string{"error": failure.Message})
		} else if err != nil {
			send(map[string]string{"error": err.Error()})
		} else {
			send(map[string]any{"result": result})
		}
	})
}
