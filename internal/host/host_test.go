package host_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/host"
	"github.com/attune/attune/internal/need"
	"github.com/attune/attune/internal/toy"
	"github.com/attune/attune/plugins"
)

// The test binary is also the evaluator, and a host that can be killed.
func TestMain(m *testing.M) {
	switch filepath.Base(os.Args[len(os.Args)-1]) {
	case "sampler":
		plugins.ServeStrategy(&sampler{})
	case "serve":
		plugins.ServeEvaluator(func(_ context.Context, setup core.Setup, log hclog.Logger) (core.Evaluator, error) {
			log.Warn("opened", "timeout", setup.Timeout.String())
			return &hostile{dir: setup.Dir}, setup.Decode(&struct{}{})
		})
	case "no-fingerprint":
		plugins.ServeEvaluator(func(context.Context, core.Setup, hclog.Logger) (core.Evaluator, error) {
			return &withoutFingerprint{}, nil
		})
	case "host":
		setup := core.Setup{Dir: ".", Timeout: time.Hour, Memory: 1e9}
		h, err := host.New([]string{os.Args[0], "serve"}, setup, hclog.NewNullLogger())
		if err == nil {
			_, err = h.NewEvaluator().Build(context.Background(), core.Request{Target: "hang"})
		}
		fmt.Println(err)
	default:
		os.Exit(m.Run())
	}
}

// hostile is the toy compiler, but does what the target's name says.
type hostile struct {
	toy.Compiler
	dir  string
	held [][]byte
}

func (h *hostile) Build(ctx context.Context, request core.Request) (*core.Build, error) {
	switch request.Target {
	case "crash if used":
		if h.Builds.Load() == 0 {
			break
		}
		fallthrough
	case "crash":
		fmt.Fprintln(os.NewFile(2, "stderr"), "last words \xff")
		os.Exit(3)
	case "hang", "freeze", "give up":
		child := exec.Command("sleep", "600")
		child.Stdout, child.Stderr = os.NewFile(1, "stdout"), os.NewFile(2, "stderr")
		if err := child.Start(); err != nil {
			return nil, err
		}
		pids := fmt.Appendln(nil, os.Getpid(), child.Process.Pid)
		if err := os.WriteFile(filepath.Join(h.dir, "pids"), pids, 0o666); err != nil {
			return nil, err
		}
		switch request.Target {
		case "give up":
			return nil, &core.Failure{Cause: core.CauseTimeout}
		case "freeze":
			_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
		}
		time.Sleep(time.Hour)
		runtime.KeepAlive(child)
	case "leak":
		for range 100 {
			h.held = append(h.held, bytes.Repeat([]byte{1}, 10<<20))
			time.Sleep(5 * time.Millisecond)
		}
	case "deadline":
		if _, ok := ctx.Deadline(); ok {
			return nil, errors.New("the evaluator can see the run's deadline")
		}
	case "child leaks":
		return nil, exec.Command("sh", "-c", "{ head -c 500000000 /dev/zero; sleep 600; } | tail").Run()
	}
	return h.Compiler.Build(ctx, request)
}

func newEvaluator(t *testing.T, setup core.Setup, log hclog.Logger) *host.Evaluator {
	t.Helper()
	h, err := host.New([]string{os.Args[0], "serve"}, setup, log)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := h.Close(); err != nil {
			t.Error(err)
		}
	})
	return h.NewEvaluator()
}

func quietEvaluator(t *testing.T) *host.Evaluator {
	return newEvaluator(t, core.Setup{Timeout: time.Minute, Memory: 1e9}, hclog.NewNullLogger())
}

func pids(t *testing.T, dir string) (evaluator, child int) {
	need.Eventually(t, "the evaluator has started a child", func() bool {
		text, _ := os.ReadFile(filepath.Join(dir, "pids"))
		_, err := fmt.Sscanln(string(text), &evaluator, &child)
		return err == nil
	})
	return evaluator, child
}

func TestFaultCostsOneTrial(t *testing.T) {
	for target, want := range map[string]core.Cause{
		"crash": core.CauseCrash, "hang": core.CauseTimeout, "freeze": core.CauseTimeout, "give up": core.CauseTimeout,
		"leak": core.CauseMemory, "child leaks": core.CauseMemory,
	} {
		t.Run(target, func(t *testing.T) {
			t.Parallel()
			setup := core.Setup{Dir: t.TempDir(), Timeout: time.Minute, Memory: 300e6}
			if want == core.CauseTimeout {
				setup.Timeout = 3 * time.Second
			}
			evaluator := newEvaluator(t, setup, hclog.NewNullLogger())
			_, err := evaluator.Build(t.Context(), core.Request{Target: target})
			failure, ok := errors.AsType[*core.Failure](err)
			if !ok || failure.Cause != want {
				t.Fatalf("got %v, want %s", err, want)
			}
			if want == core.CauseCrash && !strings.Contains(failure.Error(), "exit status 3\nlast words") {
				t.Errorf("the crash is not explained: %v", failure)
			}
			if want == core.CauseTimeout {
				leader, child := pids(t, setup.Dir)
				need.Gone(t, leader)
				need.Gone(t, child)
			}
			if _, err := evaluator.Build(t.Context(), core.Request{}); err != nil {
				t.Errorf("the next trial: %v", err)
			}
		})
	}
}

func TestEarlierTrialsDecideNoCrash(t *testing.T) {
	evaluator := quietEvaluator(t)
	for range 2 {
		if _, err := evaluator.Build(t.Context(), core.Request{Target: "crash if used"}); err != nil {
			t.Fatal(err)
		}
	}
	if started := evaluator.Usage().Processes; started != 2 {
		t.Errorf("%d processes were started", started)
	}
}

func TestDeadlineStaysWithTheHost(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
	defer cancel()
	if _, err := quietEvaluator(t).Build(ctx, core.Request{Target: "deadline"}); err != nil {
		t.Error(err)
	}
}

func TestKilledHostLeavesNothing(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	h, temp := exec.Command(self, "host"), t.TempDir()
	h.Dir, h.Env = t.TempDir(), append(os.Environ(), "TMPDIR="+temp)
	if err := h.Start(); err != nil {
		t.Fatal(err)
	}
	evaluator, child := pids(t, h.Dir)
	if err := h.Process.Kill(); err != nil || h.Wait() == nil {
		t.Fatalf("the host was not killed: %v", err)
	}
	need.Gone(t, evaluator)
	need.Gone(t, child)
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("files were left: %v", left)
	}
}

func TestCallsCrossUnchanged(t *testing.T) {
	// The socket's path has a limit of about 100 bytes, and messages one of 4 MB.
	long := strings.Repeat("long", 30)
	t.Setenv("TMPDIR", filepath.Join(need.Files(t, map[string]string{long + "/f": ""}), long))
	evaluator, local := quietEvaluator(t), new(toy.Compiler)
	request := core.Request{Point: core.Point{
		Sequence: []string{"halve", "halve", "trim"}, Params: map[string]core.Value{"pad": {Int: 4}},
		Parts: map[string][]string{"g": {"unroll"}, strings.Repeat("x", 5<<20): {"trim"}},
	}}
	results := func(e core.Evaluator) []any {
		description, err := e.Describe(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		description.Targets[0].Fingerprint, description.Targets[1].Fingerprint = core.Hash{}, core.Hash{}
		description.Versions = nil
		build, err := e.Build(t.Context(), request)
		_, failure := e.Measure(t.Context(), request)
		metrics, _ := e.Measure(t.Context(), core.Request{})
		return []any{description, build, err, failure, metrics}
	}
	if diff := cmp.Diff(results(local), results(evaluator), toy.Same); diff != "" {
		t.Error(diff)
	}
	if _, err := evaluator.Export(t.Context(), nil); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("an evaluator with no export gave %v", err)
	}
}

func TestLimitsAreInTheFingerprint(t *testing.T) {
	seen := map[core.Hash]bool{}
	for _, setup := range []core.Setup{
		{Timeout: time.Minute, Memory: 1e9},
		{Timeout: time.Hour, Memory: 1e9},
		{Timeout: time.Minute, Memory: 2e9},
	} {
		description, err := newEvaluator(t, setup, hclog.NewNullLogger()).Describe(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		seen[description.Targets[0].Fingerprint] = true
	}
	if len(seen) != 3 {
		t.Error("a point that failed under one limit would stay failed under another")
	}
}

type withoutFingerprint struct{ toy.Compiler }

func (w *withoutFingerprint) Describe(ctx context.Context) (*core.Description, error) {
	description, err := w.Compiler.Describe(ctx)
	if err == nil {
		description.Targets[0].Fingerprint = core.Hash{}
	}
	return description, err
}

func TestMissingFingerprintCoversTheSettingsAndTheFilesRead(t *testing.T) {
	describe := func(lines string) core.Target {
		setup := core.Setup{Timeout: time.Minute, Memory: 1e9, Settings: core.Settings{"lines": []byte(lines)}}
		h, err := host.New([]string{os.Args[0], "no-fingerprint"}, setup, hclog.NewNullLogger())
		if err != nil {
			t.Fatal(err)
		}
		description, err := h.NewEvaluator().Describe(t.Context())
		if err := errors.Join(err, h.Close()); err != nil {
			t.Fatal(err)
		}
		return description.Targets[0]
	}
	first, again, other := describe("90"), describe("90"), describe("900")
	if first.Fingerprint != again.Fingerprint || first.Fingerprint == other.Fingerprint || first.Inputs == nil {
		t.Errorf("the targets are %+v, %+v and %+v", first, again, other)
	}
}

func TestLogAndSettingErrorsReachTheHost(t *testing.T) {
	var log bytes.Buffer
	setup := core.Setup{Timeout: time.Minute, Memory: 1e9, Settings: core.Settings{"memroy": []byte("1")}}
	evaluator := newEvaluator(t, setup, hclog.New(&hclog.LoggerOptions{Output: &log}))
	_, err := evaluator.Describe(t.Context())
	if wrong, ok := errors.AsType[*core.SettingError](err); !ok || wrong.Key != "evaluator.memroy" {
		t.Errorf("got %v", err)
	}
	if got := log.String(); !strings.Contains(got, "[WARN]  opened: timeout=1m0s") || strings.Contains(got, "ERROR") {
		t.Errorf("the log holds %q", got)
	}
}
