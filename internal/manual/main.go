// Manual runs the commands that pages of the manual show, with the attune on the PATH:
//
//	go run ./internal/manual README.md docs/*.md
//
// The blocks of a page that are marked "sh" are one script, which runs in a copy of the checkout.
// A block such as "go main.go" is saved under that name. Long searches are cut short.
//
// Where a page speaks of the reader's own files or machines, testdata/PAGE.sh first makes
// stand-ins for them, and testdata/PAGE.sed changes the script to suit those.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// The name of a page follows this in the paths of its stand-ins.
const standIns = "internal/manual/testdata/"

var block = regexp.MustCompile("(?ms)^```(\\w+) ?(\\S*)\n(.*?)^```")

// script joins the blocks of a page.
func script(page string) (string, error) {
	var text strings.Builder
	for _, match := range block.FindAllStringSubmatch(page, -1) {
		language, name, content := match[1], match[2], match[3]
		switch {
		case language == "sh" && name != "":
			return "", fmt.Errorf("a block is marked %q, and so would not be run", "sh "+name)
		case language == "sh":
			text.WriteString(content)
		case name != "":
			fmt.Fprintf(&text, "cat >%s <<'END OF FILE'\n%sEND OF FILE\n", name, content)
		}
	}
	return text.String(), nil
}

// adapt returns the script as it is run for the page of a name.
func adapt(script, name string) (string, error) {
	sed := exec.Command("sed", "-E", "-f", standIns+"every-page.sed")
	if exists(standIns + name + ".sed") {
		sed.Args = append(sed.Args, "-f", standIns+name+".sed")
	}
	sed.Stdin = strings.NewReader(script)
	sed.Stderr = os.Stderr
	adapted, err := sed.Output()
	if exists(standIns + name + ".sh") {
		return "source " + standIns + name + ".sh\n" + string(adapted), err
	}
	return string(adapted), err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func run(path string) (err error) {
	page, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	commands, err := script(string(page))
	if err != nil {
		return err
	}
	commands, err = adapt(commands, strings.TrimSuffix(filepath.Base(path), ".md"))
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "manual-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	const copyCheckout = `git ls-files -z | xargs -0 cp --parents -t "$0"; cd "$0"; PS4='+ $SECONDS s: '`
	bash := exec.Command("timeout", "20m", "bash", "-euxo", "pipefail", "-c", copyCheckout+"\n"+commands, dir)
	output, err := bash.CombinedOutput()
	if err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return nil
}

func main() {
	for _, path := range os.Args[1:] {
		start := time.Now()
		if err := run(path); err != nil {
			log.Fatalf("%s: %v", path, err)
		}
		fmt.Printf("ok %s %.0fs\n", path, time.Since(start).Seconds())
	}
}
