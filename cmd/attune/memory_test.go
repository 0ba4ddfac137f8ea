package main

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/attune/attune/internal/need"
)

// forkingProgram fills memory in a child, and prints a result once the child is done.
const forkingProgram = `#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
char *volatile block;
void fill(size_t megabytes) { block = memset(malloc(megabytes << 20), 1, megabytes << 20); }
int main(int argc, char **argv) {
  int done[2];
  if (pipe(done)) return 1;
  if (!strcmp(argv[1], "shares")) {
    fill(110);
    for (int i = 0; i < 3; i++)
      if (!fork()) { fill(1); sleep(1); return 0; }
  } else if (!fork()) {
    if (strcmp(argv[1], "stays")) setsid();
    if (!strcmp(argv[1], "orphan") && fork()) return 0;
    FILE *pid = fopen("pid", "w");
    fprintf(pid, "%d", getpid());
    fclose(pid);
    fill(600);
    sleep(30);
    return 0;
  }
  close(done[1]);
  char c;
  printf("%d\n", (int)read(done[0], &c, 1) + 1);
}
`

func TestMemoryCapCoversForks(t *testing.T) {
	const problem = `objective.minimize = "value"
param = [{name = "n", values = [1]}]
[evaluator]
use = "command"
run = ["./forks", "%s", "{n}"]
memory = "200MB"
`
	dir := need.Files(t, map[string]string{"forks.c": forkingProgram})
	need.Output(t, dir, "gcc", "forks.c", "-o", "forks")
	for _, how := range []string{"stays", "leaves", "orphan"} {
		putFile(t, filepath.Join(dir, "p.toml"), fmt.Sprintf(problem, how))
		attune(t, dir, "run p.toml -j 1").exits(1).mustSay("memory cap")
		pid, err := strconv.Atoi(contentOf(t, dir, "pid"))
		if err != nil {
			t.Fatal(err)
		}
		need.Gone(t, pid)
	}
	// Pages that four processes share count once.
	putFile(t, filepath.Join(dir, "p.toml"), fmt.Sprintf(problem, "shares"))
	attune(t, dir, "run p.toml -j 1").exits(0)
}

// A fifth of the largest table must load under a fifth of the default cap.
func TestLargeTablesFitTheMemoryCap(t *testing.T) {
	for name, row := range map[string]func(i int) string{
		"a,b,c,d,e,f": func(i int) string { return strings.Join(strings.Split(fmt.Sprintf("%06d", i), ""), ",") },
		"a,b":         func(i int) string { return fmt.Sprintf("name%d,%d", i%1000, i/1000) },
	} {
		var table strings.Builder
		table.WriteString(name + ",cost\n")
		for i := range 600_000 {
			fmt.Fprintf(&table, "%s,%d.5\n", row(i), i%997)
		}
		dir := need.Files(t, map[string]string{"p.toml": smallTable + "memory = '200MB'\n", "t.csv": table.String()})
		attune(t, dir, "run p.toml -j 1 --budget 3 --strategy random").exits(0)
	}
}
