package main

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/attune/attune/core/store"
	"github.com/attune/attune/internal/need"
)

// The test binary is attune itself when this is set, and a plugin under other names.
const actAsAttune = "ATTUNE_TEST_ACT"

func TestMain(m *testing.M) {
	if os.Getenv("ATTUNE_PLUGIN") != "" && len(os.Args) == 1 {
		actAsPlugin(filepath.Base(os.Args[0]))
		return
	}
	if os.Getenv(actAsAttune) != "" {
		main()
	}
	os.Exit(m.Run())
}

const frameProblem = "[evaluator]\nuse = \"llvm\"\nsources = [\"frame.c\"]\n\n[objective]\nminimize = \"size\"\n"

// project returns a folder with the example, and frame.toml for one of its files.
func project(t *testing.T) string {
	t.Helper()
	need.Program(t, "clang-"+need.LLVM)
	dir := need.Files(t, map[string]string{"frame.toml": frameProblem})
	if err := os.CopyFS(dir, os.DirFS("../../examples/firmware")); err != nil {
		t.Fatal(err)
	}
	return dir
}

// A lockedBuffer can be read while a process writes to it.
type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}

// An invocation is one process of attune.
type invocation struct {
	*exec.Cmd
	t              *testing.T
	stdout, stderr lockedBuffer
}

func prepare(t *testing.T, dir, args string) *invocation {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute) // It only ends a hang.
	t.Cleanup(cancel)
	i := &invocation{Cmd: exec.CommandContext(ctx, self, strings.Fields(args)...), t: t}
	i.Dir, i.Stdout, i.Stderr = dir, &i.stdout, &i.stderr
	i.Env = append(os.Environ(), actAsAttune+"=1", "ATTUNE_LLVM="+need.LLVM)
	return i
}

func (i *invocation) start() *invocation {
	if err := i.Start(); err != nil {
		i.t.Fatal(err)
	}
	return i
}

func attune(t *testing.T, dir, args string) *invocation { return prepare(t, dir, args).start() }

func (i *invocation) exits(status int) *invocation {
	i.t.Helper()
	if err := i.Wait(); i.ProcessState.ExitCode() != status {
		i.t.Fatalf("%q: got %v, want the status %d\n%s", i.Args[1:], err, status, i.stderr.String())
	}
	return i
}

// document is the JSON of a run, spelt out apart from the code that writes it.
type document struct {
	Format   int
	Strategy string
	Seed     int
	Seconds  float64
	Checked  bool
	Targets  []struct {
		Name, Stop     string
		Trials         int
		Optimal        bool
		Front          []struct{ Size, Seconds float64 }
		Race           *struct{ Rounds int }
		Baseline, Best struct {
			Objective float64
			Metrics   map[string]float64
			Sequence  []string
			Parts     map[string][]string
			Params    map[string]any
		}
	}
	Shared []struct {
		Group     *string
		Objective float64
		Interval  []float64
		Params    map[string]any
		HeldOut   *struct{ Objective float64 } `json:"held_out"`
	}
	Counts struct{ Proposed, Attempted, Active, Identical, Equivalent, Inferred, Measured, Failed int }
}

func (i *invocation) result() (d document) {
	i.t.Helper()
	if err := json.Unmarshal([]byte(i.exits(0).stdout.String()), &d); err != nil {
		i.t.Fatalf("%v\n%s", err, i.stdout.String())
	}
	return d
}

// awaitTrials waits until a run has put more than an empty store holds into it.
func awaitTrials(t *testing.T, path string) {
	t.Helper()
	empty := filepath.Join(t.TempDir(), "empty.db")
	s, err := store.Open(empty)
	if err != nil || s.Close() != nil {
		t.Fatal(err)
	}
	size := func(path string) int64 {
		if info, err := os.Stat(path); err == nil {
			return info.Size()
		}
		return 0
	}
	// The file grows before its transaction ends, and the journal goes after.
	need.Eventually(t, "trials are stored", func() bool { return size(path) > size(empty)+8192 && size(path+"-journal") == 0 })
}
