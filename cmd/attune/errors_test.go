package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestErrors(t *testing.T) {
	dir := project(t)
	edit := func(old, new string) string { return strings.Replace(frameProblem, old, new, 1) }
	for name, text := range map[string]string{
		"broken.c":      "int f(void) {\n  return missing;\n}\n",
		"key.toml":      edit("sources", "soruces"),
		"use.toml":      edit("llvm", "lvm"),
		"metric.toml":   edit(`"size"`, `"sizes"`),
		"option.toml":   frameProblem + "[strategy.ga]\npopulation = 1\n",
		"strategy.toml": frameProblem + "[strategy.aut]\n",
		"crashing.toml": edit("sources", "phases = [\"trigger-crash-module\"]\nsources"),
		"notes.db":      "my notes\n",
		"Makefile":      "all:\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		args   string
		status int
		want   string
	}{
		{"run broken.c", 1, "broken.c:2:10: error: use of undeclared identifier 'missing'"},
		{"run key.toml", 2, `key.toml:3: evaluator.soruces: unknown key; did you mean "sources"?`},
		{"run use.toml", 2, `use.toml:2: evaluator.use: there is no such evaluator; did you mean "llvm"?`},
		{"run metric.toml", 2, `metric.toml:6: objective.minimize: there is no metric "sizes"; did you mean "size"?`},
		{"run option.toml", 2, "option.toml:8: strategy.ga.population: must be from 4"},
		{"run strategy.toml", 2, `strategy.toml:7: strategy.aut: there is no such strategy; did you mean "auto"?`},
		{"run absent.toml", 2, "absent.toml: no such file"},
		{"run fram.c", 2, `did you mean "frame.c"?`},
		{"run", 2, "name a problem file, or C files"},
		{"run frame.c frame.toml", 2, "either one problem file or only C files"},
		{"run frame.c -DNDEBUG", 2, "flags for the compiler go after --"},
		{"run frame.c --budget 0", 2, "--budget must be at least 1"},
		{"run frame.c --time 10", 2, "missing unit"},
		{"run frame.c --strategy gaa", 2, `did you mean "ga"?`},
		{"run frame.c --option part=false", 2, `--option part: unknown key; did you mean "parts"?`},
		{"run frame.c --out .", 2, "Makefile was not written by attune"},
		{"export frame.c", 2, `"out" not set`},
		{"rnu", 2, "Did you mean this?"},
		{"run frame.c --store notes.db", 1, "store notes.db is damaged"},
		{"export frame.c --out out --store absent.db", 1, "there is no store absent.db"},
		{"run crashing.toml --strategy random --budget 3", 1, "no trial succeeded. This is an example of the commonest cause, in 3 of them:\n  crash: the evaluator died"},
	} {
		if got := attune(t, dir, c.args).exits(c.status).stderr.String(); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s\nwant %s", c.args, got, c.want)
		}
	}
}

func TestMissingLLVMSaysHowToInstallIt(t *testing.T) {
	run := prepare(t, project(t), "run frame.c")
	run.Env = append(run.Env, "PATH="+t.TempDir())
	if got := run.start().exits(1).stderr.String(); !strings.Contains(got, "apt-get install clang-19 llvm-19") {
		t.Errorf("got %s", got)
	}
}
