package inputs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/attune/attune/core/inputs"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	must(t, os.WriteFile(path, []byte(content), 0o666))
}

func TestAChangeThatIsUndoneDuringARunIsNoticed(t *testing.T) {
	dir := t.TempDir()
	log := inputs.NewLog(dir, "")
	for _, content := range []string{"old", "newer", "old"} {
		write(t, dir+"/data", content)
		log.Note(inputs.Read, dir+"/data")
	}
	if got := log.End(); got != "data" {
		t.Errorf("got %q", got)
	}
}

func TestALinkThatLeadsElsewhereIsAChange(t *testing.T) {
	dir := t.TempDir()
	write(t, dir+"/v1/lib/data", "1")
	write(t, dir+"/v2/lib/data", "2")
	must(t, os.Symlink("v1/lib", dir+"/current"))
	log := inputs.NewLog(dir, "")
	log.Note(inputs.Read, dir+"/current/../lib/data")
	record := log.Take()

	write(t, dir+"/v1/lib/data", "3")
	if got := inputs.NewChecker(dir, "").Changed(record); got != "v1/lib/data" {
		t.Errorf("after a change behind the link: %q", got)
	}
	must(t, os.Remove(dir+"/current"))
	must(t, os.Symlink("v2/lib", dir+"/current"))
	if got := inputs.NewChecker(dir, "").Changed(record); got != "current" {
		t.Errorf("after a change to the link: %q", got)
	}
}

func TestContentsCountAndTimesDoNot(t *testing.T) {
	dir := t.TempDir()
	write(t, dir+"/data", "1")
	before, err := os.Stat(dir + "/data")
	must(t, err)
	log := inputs.NewLog(dir, "")
	log.Note(inputs.Read, dir+"/data")
	record := log.Take()

	write(t, dir+"/data", "1")
	if got := inputs.NewChecker(dir, "").Changed(record); got != "" {
		t.Errorf("the same contents are a change to %q", got)
	}
	write(t, dir+"/data", "2")
	must(t, os.Chtimes(dir+"/data", before.ModTime(), before.ModTime()))
	if got := inputs.NewChecker(dir, "").Changed(record); got != "data" {
		t.Errorf("other contents of the same size and time: %q", got)
	}
}

func TestTheStoreIsNoInput(t *testing.T) {
	dir := t.TempDir()
	log := inputs.NewLog(dir, "")
	log.Note(inputs.List, dir)
	log.Note(inputs.Stat, dir+"/my.db")
	log.Begin(inputs.Record{}, dir+"/my.db")
	for _, name := range []string{"my.db", "my.db-journal", "my-failures/a", "out/attune-winners.toml"} {
		write(t, filepath.Join(dir, name), "x")
	}
	log.End()
	if got := inputs.NewChecker(dir, dir+"/my.db").Changed(log.Take()); got != "" {
		t.Errorf("%q is a change", got)
	}
}

func Example() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	log := inputs.NewLog(dir, "")
	log.Note(inputs.Stat, filepath.Join(dir, "settings"))
	record := log.Take()

	_ = os.WriteFile(filepath.Join(dir, "settings"), nil, 0o666)
	fmt.Println(inputs.NewChecker(dir, "").Changed(record))
	// Output: settings
}
