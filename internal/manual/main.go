// Manual runs the commands that pages of the manual show, with the attune on the PATH:
//
//	go run ./internal/manual README.md docs/*.md
//
// The blocks of a page that are marked "sh" are one script, in a copy of the checkout, with budgets
// cut short. A block such as "go main.go" is saved under that name. One marked
// "sh template" needs the reader's own files or machines, so attune only parses its flags.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"
)

var (
	block        = regexp.MustCompile("(?ms)^```(\\w+) ?(\\S*)\n(.*?)^```")
	budgetFlag   = regexp.MustCompile(`--(budget|seeds) \w+`)
	smallBudgets = map[string]string{"budget": "2", "seeds": "2"}
	// The tests are CI's next step.
	tests   = regexp.MustCompile(`(?m)^scripts/test\b.*$`)
	chained = regexp.MustCompile(`(?m)^([^"'\n]*) && `)
	command = regexp.MustCompile(`(?m)^(?:\./)?attune (?:\\\n|[^#\n])*`)
)

func script(page string) string {
	var lines []string
	for _, match := range block.FindAllStringSubmatch(page, -1) {
		language, name, text := match[1], match[2], match[3]
		switch {
		case language == "sh" && name == "template":
			for _, line := range command.FindAllString(text, -1) {
				line, _, _ = strings.Cut(strings.TrimPrefix(line, "./"), " -- ")
				lines = append(lines, line+" --help >/dev/null")
			}
		case language == "sh":
			lines = append(lines, budgetFlag.ReplaceAllStringFunc(tests.ReplaceAllString(text, ""), func(flag string) string {
				name, _, _ := strings.Cut(flag[2:], " ")
				return "--" + name + " " + smallBudgets[name]
			}))
		case name != "":
			lines = append(lines, fmt.Sprintf("cat >%s <<'END OF FILE'\n%sEND OF FILE", name, text))
		}
	}
	// 'go run' builds the same program from cached packages, where 'go tool' would build them anew.
	text := strings.ReplaceAll(strings.Join(lines, "\n"), "go tool pprof", "go run cmd/pprof")
	// A command before && does not end a script when it fails.
	return chained.ReplaceAllString(text, "$1; ")
}

func run(path string) (err error) {
	page, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "manual-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	const copyCheckout = `git ls-files -z | xargs -0 cp --parents -t "$0"; cd "$0"`
	cmd := exec.Command("bash", "-euxo", "pipefail", "-c", copyCheckout+"\n"+script(string(page)), dir)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", path, err, output)
	}
	return nil
}

func main() {
	for _, path := range os.Args[1:] {
		start := time.Now()
		if err := run(path); err != nil {
			log.Fatal(err)
		}
		fmt.Printf("ok %s %.0fs\n", path, time.Since(start).Seconds())
	}
}
