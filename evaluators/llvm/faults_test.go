package llvm_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/need"
)

// punned breaks C's rule on aliasing, so gvn, which relies on the rule, changes
// what it does.
const punned = `#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
__attribute__((noinline)) int pun(int *i, float *f) { *i = 1; *f = 0; return *i; }
int main(void) { int x; if (pun(&x, (float *)&x)) { %s } puts("right"); return 0; }
`

func openPunned(t *testing.T, ifWrong string) (r *rig, dir string) {
	dir = need.Files(t, map[string]string{"a.c": fmt.Sprintf(punned, ifWrong)})
	return open(t, need.LLVM, dir, `sources = ["a.c"]`+"\n"+`baseline = "-O0"`+"\n"+`check = ["{program}"]`+"\n"+`timeout = "4s"`), dir
}

func TestMiscompileNeverWins(t *testing.T) {
	for ifWrong, want := range map[string]string{
		`puts("wrong");`:           `line 1 of the output has "wrong" where "right" was expected`,
		`puts("right"); return 3;`: "exit status 3 where exit status 0 was expected",
		`for (;;) puts("right");`:  `line 2 of the output has "right"`,
	} {
		r, _ := openPunned(t, ifWrong)
		right, wrong := r.point(), r.point("sroa", "gvn")
		if r.build(wrong).Metrics["size"] >= r.build(right).Metrics["size"] {
			t.Fatal("the wrong code should be the smaller")
		}
		result := r.tune(wrong, right)
		if !slices.Equal(result.Best.Point.Sequence, right.Sequence) || len(result.Failures) != 1 {
			t.Fatalf("got %v and %+v", result.Best.Point, result.Failures)
		}
		failure := result.Failures[0].Examples[0]
		if failure.Cause != core.CauseOutput || !strings.Contains(failure.Message, want) || !slices.Equal(failure.Point.Sequence, wrong.Sequence) {
			t.Errorf("got %+v, want %s", failure, want)
		}
		if strings.Contains(ifWrong, "wrong") {
			need.Output(t, "", failure.Command...)
			dir := failure.Command[len(failure.Command)-1]
			need.Output(t, dir, "clang-"+need.LLVM, "a.o")
			if got := need.Output(t, "", filepath.Join(dir, "a.out")); got != "wrong\nright\n" {
				t.Errorf("the reproducer prints %q", got)
			}
		}
	}
}

func TestHungCandidateLeavesNoProcess(t *testing.T) {
	t.Parallel()
	r, dir := openPunned(t, `FILE *f = fopen("pids", "a"); fork(); fprintf(f, "%d ", getpid()); fclose(f); pause();`)
	if result := r.tune(r.point("sroa", "gvn")); len(result.Failures) != 1 || result.Failures[0].Cause != core.CauseTimeout {
		t.Fatalf("got %+v", result.Failures)
	}
	var parent, child int
	if _, err := fmt.Sscan(read(t, dir, "pids"), &parent, &child); err != nil {
		t.Fatal(err)
	}
	need.Gone(t, parent)
	need.Gone(t, child)
}

func TestCrashingPassCostsOneTrialAndLeavesACommand(t *testing.T) {
	r := open(t, need.LLVM, example, `sources = ["frame.c"]`+"\n"+`baseline = "-O0"`+"\n"+`phases = ["sroa", "trigger-crash-function"]`)
	result := r.tune(r.point("trigger-crash-function"), r.point("sroa"))
	if result.Trials != 2 || result.Best.Point == nil || len(result.Failures) != 1 || result.Failures[0].Count != 1 || result.Failures[0].Cause != core.CauseCrash {
		t.Fatalf("got %+v", result)
	}
	command := result.Failures[0].Examples[0].Command
	if output, err := exec.Command(command[0], command[1:]...).CombinedOutput(); err == nil || !strings.Contains(string(output), "Stack dump") {
		t.Errorf("%q did not crash: %v\n%s", command, err, output)
	}
}

func TestCandidateMayNotNeedAMissingDefinition(t *testing.T) {
	dir := need.Files(t, map[string]string{"a.c": "inline int g(int x) { return x + 1; } int f(int x) { return g(x); }"})
	r := open(t, need.LLVM, dir, `sources = ["a.c"]`)
	inlined, called := r.build(r.point("inline")).Broken, r.build(r.point("sroa")).Broken
	if inlined != "" || !strings.Contains(called, "might not link") {
		t.Errorf("got %q and %q", inlined, called)
	}
}

func TestFlagsThatOnlySeemToInstrument(t *testing.T) {
	for _, flags := range []string{"-fno-integrated-as", "-fsanitize=undefined -fno-sanitize=all", "-flto -fno-lto"} {
		r := open(t, need.LLVM, cases, tableOf("self-address.c", flags))
		if best := r.tune(r.space().Starts...).Best; best.Point == nil {
			t.Errorf("with %s, nothing beat the baseline", flags)
		}
	}
}

func TestFingerprintCoversWhatMatters(t *testing.T) {
	const table = `sources = ["a.c", "b.c"]` + "\n" + `check = ["{program}", "arg.txt"]` + "\n" + `stdin = "in.txt"` + "\n" + `inputs = ["more.txt"]` + "\n"
	files := map[string]string{
		"a.c": "#include \"a.h\"\nint g(void); int main(void) { return g() > N; }", "a.h": "#define N 9", "b.c": "int g(void) { return 1; }",
		"arg.txt": "", "in.txt": "", "more.txt": "",
	}
	dir := need.Files(t, files)
	fingerprint := func(more string) core.Hash { return open(t, need.LLVM, dir, table+more).Targets[0].Fingerprint }
	seen := map[core.Hash]string{fingerprint(""): "the start"}
	if seen[open(t, need.LLVM, need.Files(t, files), table).Targets[0].Fingerprint] == "" {
		t.Error("the same problem in another folder has another fingerprint")
	}
	others := slices.DeleteFunc(strings.Fields(os.Getenv("ATTUNE_TEST_LLVM")), func(version string) bool { return version == need.LLVM })
	note := func(change string, hash core.Hash) {
		if earlier, ok := seen[hash]; ok {
			t.Errorf("the fingerprint after changing %s is that of %s", change, earlier)
		}
		seen[hash] = change
	}
	for _, version := range others {
		note("the compiler to "+version, open(t, version, dir, table).Targets[0].Fingerprint)
	}
	for _, more := range []string{`cflags = ["-fno-strict-aliasing"]`, `baseline = "-Os"`, `ldflags = ["-s"]`} {
		note(more, fingerprint(more))
	}
	for name, text := range map[string]string{"a.h": "#define N 8", "b.c": "int g(void) { return 2; }", "arg.txt": "1", "in.txt": "1", "more.txt": "1"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		note(name, fingerprint(""))
	}
}

func TestMistakesNameTheKey(t *testing.T) {
	dir := need.Files(t, map[string]string{
		"checked": "-O2 -fsanitize=undefined",
		"lib.c":   "int f(void) { return 1; }",
		"pid.c":   "#include <stdio.h>\n#include <unistd.h>\nint main(void) { return !printf(\"%d\", getpid()); }",
		"abort.c": "#include <stdlib.h>\nint main(void) { abort(); }",
	})
	const lib = `sources = ["lib.c"]` + "\n"
	for table, want := range map[string]string{
		``:                                       "evaluator.sources: must name at least one",
		`sources = ["lob.c"]`:                    `did you mean "lib.c"?`,
		`sources = ["lib.c", "./lib.c"]`:         "twice",
		lib + `baseline = "Oz"`:                  "evaluator.baseline: must be a level",
		lib + `cflags = ["-fsanitize=address"]`:  "evaluator.cflags: -fsanitize=address cannot be tuned",
		lib + `cflags = ["-flto"]`:               "evaluator.cflags: -flto cannot be tuned",
		lib + `cflags = ["-fno-such-flag"]`:      "unknown argument",
		lib + `phases = ["sroaa"]`:               `evaluator.phases: LLVM 19 has no pass "sroaa"; did you mean "sroa"?`,
		lib + `phases = ["mergefunc"]`:           "mergefunc is not safe",
		lib + `cflags = ["@checked"]`:            "-fsanitize=undefined cannot be tuned",
		lib + `cflags = ["--config=./checked"]`:  "cannot be tuned",
		lib + `phases = ["gvn<odd>"]`:            "invalid GVN pass parameter",
		lib + `phases = ["gvn -no-such-flag"]`:   `has no flag "-no-such-flag"`,
		lib + `check = ["./run"]`:                "evaluator.check: must run the program",
		lib + `check = ["{program}"]`:            "undefined reference to `main'",
		"sources=['pid.c']\ncheck=['{program}']": "differs between two runs of the baseline",
		lib + `check = ["./{program}"]`:          "is a full path",
		"sources=['pid.c']\ncheck=['sh', '-c', 'no-such-wrapper {program}']": "only complains on the baseline",
		"sources=['abort.c']\ncheck=['{program}']":                           "dies on the baseline",
	} {
		_, err := tryOpen(t, need.LLVM, dir, table)
		if _, ok := errors.AsType[*core.SettingError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", table, err, want)
		}
	}
}
