package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// A timedRun is one whole process of attune run.
type timedRun struct {
	Targets []struct{ Trials int }
	Counts  struct{ Measured int }
	// wall is from its start to its exit, and cpu its own.
	wall, cpu time.Duration
	megabytes int64
}

func timeRun(ctx context.Context, args ...string) (r timedRun, err error) {
	var stderr bytes.Buffer
	cmd, start := exec.CommandContext(ctx, "attune", append([]string{"run", "--json"}, args...)...), time.Now()
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return r, fmt.Errorf("%w\n%s", err, &stderr)
	}
	state := cmd.ProcessState
	r.wall, r.cpu, r.megabytes = time.Since(start), state.UserTime()+state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss>>10
	return r, json.Unmarshal(out, &r)
}

// onWorkers starts so many processes, and calls do with the flags of a run that they will serve.
func onWorkers(ctx context.Context, count string, do func(evaluators int, flags ...string) error) error {
	n, notNumber := strconv.Atoi(count)
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err := cmp.Or(notNumber, err, os.Setenv("ATTUNE_TOKEN", rand.Text())); err != nil {
		return err
	}
	address := l.Addr().String()
	_ = l.Close() // It only found a free port.
	for range n {
		worker := exec.CommandContext(ctx, "attune", "worker", "--stay", "-j", strconv.Itoa(*slots), address)
		if err := worker.Start(); err != nil {
			return err
		}
		defer func() { _, _ = worker.Process.Signal(syscall.SIGTERM), worker.Wait() }()
	}
	time.Sleep(3 * time.Second)
	return do(n**slots, "--listen", address, "-j", "0")
}

func writeProblem(scratch, evaluator string) (path string, err error) {
	path = filepath.Join(scratch, "problem.toml")
	return path, os.WriteFile(path, []byte("objective.minimize = 'value'\n"+evaluator), 0o666)
}

// workers sets the time of a trial beside that of a run with one evaluator and no server.
func workers(ctx context.Context, scratch string, args []string) error {
	problem, err := writeProblem(scratch, fmt.Sprintf(`evaluator = {use = 'command', inputs = [], run = ['sh', '-c', 'echo $((({a} - 300) * ({a} - 300) + {b} * {c} %% 977 + {d})); exec sleep %v']}
param = [{name = 'a', min = 1, max = 999}, {name = 'b', min = 1, max = 99}, {name = 'c', min = 1, max = 99}, {name = 'd', min = 1, max = 99}]`, *wait))
	if err != nil {
		return err
	}
	few := max(2, int(10 / *wait))
	alone, err := timeRun(ctx, problem, "--strategy", "random", "--budget", strconv.Itoa(few), "-j", "1", "--store", scratch+"/alone.db")
	if err != nil {
		return err
	}
	// Its winner is run once more.
	each := alone.wall.Seconds() / float64(few+1)
	fmt.Printf("One evaluator takes %.1f ms a trial.\n\n", 1000*each)
	fmt.Println("| Strategy | Trials | Seconds | Speed-up | Efficiency | The run's CPU for a trial |\n|---|--:|--:|--:|--:|--:|")
	return onWorkers(ctx, args[0], func(evaluators int, flags ...string) error {
		for i, name := range strings.Split(*strategy, ",") {
			r, err := timeRun(ctx, append(flags, problem, "--strategy", name, "--budget", strconv.Itoa(*trials), "--time", *tuning, "--store", fmt.Sprint(scratch, "/", i, ".db"))...)
			if err != nil {
				return err
			}
			n := r.Targets[0].Trials
			speedUp := float64(n) * each / r.wall.Seconds()
			fmt.Printf("| %s | %d | %.1f | %.1f | %.1f%% | %.2f ms |\n", name, n, r.wall.Seconds(), speedUp, 100*speedUp/float64(evaluators), 1000*r.cpu.Seconds()/float64(n))
		}
		return nil
	})
}

// writeFreeProblem returns a problem with twice so many points, which cost next to nothing.
func writeFreeProblem(scratch string, trials int) (string, error) {
	table := []byte("a,b,c,value\n")
	for i := range 2 * trials {
		table = fmt.Appendf(table, "%d,%d,%d,%d\n", i/10000, i/100%100, i%100, i*7919%1000003)
	}
	if err := os.WriteFile(filepath.Join(scratch, "table.csv"), table, 0o666); err != nil {
		return "", err
	}
	return writeProblem(scratch, "evaluator = {use = 'table', file = 'table.csv', metrics = ['value'], memory = '8GB'}")
}

// ceiling gives the trials a second where they take no time, beside a run without workers.
func ceiling(ctx context.Context, scratch string, args []string) error {
	problem, err := writeFreeProblem(scratch, *trials)
	if err != nil {
		return err
	}
	fmt.Println("| Run | Trials a second | The run's CPU for a trial |\n|---|--:|--:|")
	return onWorkers(ctx, args[0], func(_ int, flags ...string) error {
		for i, flags := range [][]string{nil, flags} {
			r, err := timeRun(ctx, append(flags, problem, "--strategy", "random", "--budget", strconv.Itoa(*trials), "--store", fmt.Sprint(scratch, "/", i, ".db"))...)
			if err != nil {
				return err
			}
			fmt.Printf("| %s | %.0f | %.3f ms |\n", []string{"local, with its evaluators", "on workers"}[i], float64(*trials)/r.wall.Seconds(), 1000*r.cpu.Seconds()/float64(*trials))
		}
		return nil
	})
}
