package archive_test

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/attune/attune/evaluators/internal/cproject/archive"
	"github.com/attune/attune/internal/need"
)

var files = map[string]string{"a.o": "odd", "folder/a name that is too long for a header.o": "even", "12": ""}

func TestMembersAreThoseThatArPutIn(t *testing.T) {
	for _, mode := range []string{"qc", "qcT"} {
		dir := need.Files(t, files)
		names := slices.Sorted(maps.Keys(files))
		need.Output(t, dir, append([]string{"ar", mode, "lib.a"}, names...)...)
		content, err := os.ReadFile(filepath.Join(dir, "lib.a"))
		if err != nil {
			t.Fatal(err)
		}
		members, err := archive.Members(content, dir)
		if err != nil || len(members) != len(names) {
			t.Fatalf("ar %s: %q, %v", mode, members, err)
		}
		for i, name := range names {
			if members[i].Name != filepath.Base(name) || string(members[i].Content) != files[name] {
				t.Errorf("ar %s: %s is read as %q", mode, name, members[i])
			}
		}
	}
}

func FuzzMembers(f *testing.F) {
	f.Add([]byte(fmt.Sprintf("%-48s%-10d`\nlong/\n%-48s%-10d`\nabc\n", "//", 6, "/0", 3)))
	f.Fuzz(func(t *testing.T, body []byte) {
		members, _ := archive.Members(append([]byte("!<arch>\n"), body...), "")
		for _, member := range members {
			if !bytes.Contains(body, member.Content) || strings.Contains(strings.Trim(member.Name, "/"), "/") {
				t.Errorf("a member is %q", member)
			}
		}
	})
}
