package main

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/attune/attune/internal/need"
	"github.com/attune/attune/internal/winners"
)

func (w *workspace) status() (all winners.Status) {
	w.t.Helper()
	var result struct{ Sources []winners.Status }
	if err := json.Unmarshal([]byte(w.must("attune status --json 2>/dev/null")), &result); err != nil {
		w.t.Fatal(err)
	}
	for _, s := range result.Sources {
		all.Changed = append(all.Changed, s.Changed...)
		all.New = append(all.New, s.New...)
		all.Refusal += s.Refusal
		all.Lost += s.Lost
	}
	return all
}

// entries returns those of the winners file, by function.
func (w *workspace) entries() map[string]winners.Function {
	w.t.Helper()
	file, err := winners.Read(w.dir + "/" + winners.Name)
	if err != nil {
		w.t.Fatal(err)
	}
	all := map[string]winners.Function{}
	for _, winner := range file.Winners {
		for _, s := range winner.Sources {
			for name, f := range s.Functions {
				all[name] = f
			}
		}
	}
	return all
}

const (
	editDigitOf = `sed -i 's/^static int digit_of(char c) {/& if (c == 126) return -1;/' console.c`
	editPrint   = `sed -i 's/^void print(const char \*format, ...) {/& if (!format) return;/' console.c`
)

func TestWinnersFollowATeamsEdits(t *testing.T) {
	need.Program(t, "qemu-system-arm")
	need.Program(t, "git")
	for _, extra := range []string{"EXTRA=", "EXTRA=-flto"} {
		t.Run(extra, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t, "board", nil)
			build := fmt.Sprintf("make -sB CC=%q %s", throughAttune, extra)
			best := w.shrinks("build/board.elf", "--budget 16", build).Image.Best["size"]
			tuned := w.entries()

			w.must(`sed -i '1i int unrelated(int);\n\n' board.h && sed -i '1i // A moved line.' console.c`)
			if said := w.must(build); said != "" || w.size("build/board.elf") != best {
				t.Errorf("a new declaration gives %v bytes, and not %v\n%s", w.size("build/board.elf"), best, said)
			}
			mentionsAll(t, w.must("attune status --strict && attune update"), "All winners apply", "for the code as it is")

			const git = "git -c user.name=a -c user.email=a@example.org "
			w.must("printf 'build\nattune.db*\n*.json\n' >.gitignore && git init -qb main && git add . && " + git + "commit -qm tuned")
			w.must(editDigitOf + " && make -sB CC=clang-19 " + extra)
			plain := w.size("build/board.elf")
			mentionsAll(t, w.must(build+" && make -s boot "+extra), "has changed in 1 function")
			carried := w.size("build/board.elf")
			if changed := w.status().Changed; carried >= plain || !slices.Equal(changed, []string{"digit_of"}) {
				t.Errorf("%v have changed, and the image has %v bytes, against %v without winners", changed, carried, plain)
			}
			mentionsAll(t, w.exits(1, "attune status --strict"), "changed: digit_of")

			// An update that has no time to search loses nothing, and leaves that work to the next.
			mentionsAll(t, w.must("attune update --time 1ms && attune status --strict"), "No time was left", "1 edited function")
			if said := w.must(build); said != "" || w.size("build/board.elf") != carried {
				t.Errorf("a short update gives %v bytes, after %v\n%s", w.size("build/board.elf"), carried, said)
			}
			if said := w.must("attune update --budget 30 && attune status --strict"); strings.Contains(said, "edited function") {
				t.Error(said)
			}
			if said := w.must(build); said != "" || w.size("build/board.elf") > carried {
				t.Errorf("the update gives %v bytes, after %v\n%s", w.size("build/board.elf"), carried, said)
			}
			for name, f := range w.entries() {
				if reflect.DeepEqual(f, tuned[name]) == (name == "digit_of") {
					t.Errorf("the entry of %s was %+v, and is %+v", name, tuned[name], f)
				}
			}

			// Another branch edits another function of that file.
			w.must("git checkout -qb other && " + git + "commit -qam digits && git checkout -q main")
			w.must(editPrint + " && attune update --budget 30 && " + git + "commit -qam print")
			w.must(git + "merge -q other -m both && attune status --strict && make -s boot " + extra)
		})
	}
}

func TestAnUpdateKeepsTheWinnersThatItDoesNotReach(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "board", nil)
	build := fmt.Sprintf("make -sB CC=%q", throughAttune)
	w.shrinks("build/board.elf", "--budget 16", build)
	w.must(editDigitOf + " && echo 'int added(int x) { return x * 7; }' >>main.c && " + build)
	carried := w.size("build/board.elf")
	w.must("attune update --total-budget 1 && attune status --strict")
	if said := w.must(build); said != "" || w.size("build/board.elf") > carried {
		t.Errorf("the update gives %v bytes, after %v\n%s", w.size("build/board.elf"), carried, said)
	}
}

func TestAnUpdateFollowsARenamedFileAndFunction(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "board", nil)
	build := fmt.Sprintf("make -sB CC=%q", throughAttune)
	best := w.shrinks("build/board.elf", "--budget 16", build).Image.Best["size"]
	w.must("sed -i s/put_number/emit_number/g console.c && " + build)
	if s := w.status(); s.New != nil || w.size("build/board.elf") > best+float64(s.Lost) {
		t.Errorf("got %+v, and %v bytes after %v", s, w.size("build/board.elf"), best)
	}
	w.must("sed -i s/emit_number/put_number/g console.c && mv console.c shell.c && sed -i s/console.c/shell.c/ Makefile")
	mentionsAll(t, w.must("attune update --time 1ms; attune status"), "shell.c is new", "nothing builds it now")
	if said := w.must("attune update --budget 3 && attune status --strict && " + build); strings.Contains(said, "is new") ||
		w.size("build/board.elf") > best {
		t.Errorf("the update gives %v bytes, after %v\n%s", w.size("build/board.elf"), best, said)
	}
}

func TestAnUpdateWritesNothingThatFailsTheCheck(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "board", nil)
	w.shrinks("build/board.elf", "--budget 8 --check 'test ! -e broken'", fmt.Sprintf("make -sB CC=%q", throughAttune))
	w.must("cp attune-winners.toml before && touch broken && " + editDigitOf)
	mentionsAll(t, w.exits(2, "attune update --time 1ms"), "fails on the baseline")
	w.must("cmp attune-winners.toml before")
}

func TestUpdateRevalidatesTheWinnersOfAnotherLLVM(t *testing.T) {
	t.Parallel()
	need.Program(t, "ld.lld-16")
	w := newWorkspace(t, "board", nil)
	w.shrinks("build/board.elf", "--budget 12", `make -sB CC="attune cc clang-16"`)
	const build = `make -sB CC="attune cc clang-19"`
	mentionsAll(t, w.must(build), "is for LLVM 16", "after --")
	plain := w.size("build/board.elf")
	mentionsAll(t, w.exits(1, "attune status --strict -- "+build), "is for LLVM 16", "are lost")
	mentionsAll(t, w.exits(1, "attune update --total-budget 1 -- "+build+" && attune status --strict"), "had no time to check it")
	w.must("attune update --budget 3 && attune status --strict")
	if w.size("build/board.elf") >= plain {
		t.Error("the update gains nothing")
	}
}

func TestTheWinnersOfFilesFollowEditsToo(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "firmware", nil)
	const compile = throughAttune + " -Oz -c frame.c"
	w.must("attune run frame.c --budget 20 --out out -- -Oz && cp out/attune-winners.toml . && " + compile)
	best := w.size("frame.o")
	w.must("echo 'int added(int x) { return x ? x * 7 : 3; }' >>frame.c && clang-19 -Oz -c frame.c -o plain.o")
	w.must("attune status --strict && " + compile)
	if s := w.status(); !slices.Equal(s.New, []string{"added"}) || w.size("frame.o") >= w.size("plain.o") || w.size("frame.o") <= best {
		t.Errorf("got %+v, and %v bytes", s, w.size("frame.o"))
	}
	w.must("attune update --budget 20")
	if s := w.status(); s.New != nil || w.entries()["added"].Context == "" {
		t.Errorf("after the update, got %+v", s)
	}

	w.must(`head -n -2 attune-winners.toml >cut.toml && rm frame.o`)
	mentionsAll(t, w.exits(2, "ATTUNE_WINNERS=cut.toml "+compile), "cut.toml:", "cut short")
	w.must("test ! -e frame.o")
}

func TestAPhaseThatAHandAddsIsChecked(t *testing.T) {
	t.Parallel()
	dir := cases(t)
	write(t, dir, "main.c", loopExitsMain)
	attune(t, dir, "run loop-exits.c --budget 20 --out . -- -Oz").exits(0)
	text := read(t, dir, winners.Name)
	_, entry, _ := strings.Cut(text, "function.count_words]")
	_, phases, _ := strings.Cut(entry, "phases = ")
	phases, _, _ = strings.Cut(phases, "\n")
	write(t, dir, winners.Name, strings.Replace(text, phases, "['unify-loop-exits', 'simplifycfg']", 1))
	attune(t, dir, "cc "+clang+" -Oz -c loop-exits.c").exits(0)
	need.Output(t, dir, clang, "loop-exits.o", "main.c")
	if got := need.Output(t, dir, dir+"/a.out"); got != "0 -1" {
		t.Errorf("it prints %q", got)
	}
}

func TestStatusNeedsAProblem(t *testing.T) {
	t.Parallel()
	dir := cases(t)
	mentionsAll(t, attune(t, dir, "status").exits(2).stderr.String(), "cannot read the winners")
	version := need.Output(t, "", clang, "-dumpversion")
	write(t, dir, winners.Name, strings.Replace(read(t, "testdata", "winners-format-1.toml"), "19.1.7", strings.TrimSpace(version), 1))
	mentionsAll(t, attune(t, dir, "update").exits(2).stderr.String(), "does not say which problem")
	mentionsAll(t, attune(t, dir, "status inline-variable.cpp -- -Oz").exits(0).stdout.String(), "self-address.c is built without its winner")
	attune(t, dir, "update inline-variable.cpp --budget 6 -- -Oz").exits(0)
	attune(t, dir, "status --strict").exits(0)
}
