package cluster

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/machine"
	"github.com/attune/attune/core/store"
	"github.com/attune/attune/internal/need"
)

func TestWhatAFolderSends(t *testing.T) {
	dir := need.Files(t, map[string]string{
		"p/a.txt": "same", "p/sub/b.txt": "same", "p/empty": "", "beside.txt": "named",
		"p/.env": "hidden", "p/.git/config": "hidden", "p/mine.creds": "given as a flag",
		"p/id": "A preamble\n-----BEGIN OPENSSH PRIVATE KEY-----", "p/nats.conf": "token: correct-horse-battery",
	})
	store, err := store.Open(dir + "/p/any name")
	if err != nil || store.Close() != nil || os.Symlink(".", dir+"/p/sub/loop") != nil {
		t.Fatal(err)
	}
	setup := core.Setup{Dir: dir + "/p", Scratch: t.TempDir()}
	access := Access{Credentials: dir + "/p/mine.creds", Token: "correct-horse-battery"}
	b, contents, err := pack("any", setup, &core.Description{Files: []string{".", "../beside.txt"}}, access)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for place := range b.Files {
		got = append(got, strings.TrimPrefix(place, mirrorDir+dir+"/"))
	}
	slices.Sort(got)
	if !slices.Equal(got, []string{"beside.txt", "p/a.txt", "p/empty", "p/sub/b.txt"}) || len(contents) != 3 {
		t.Errorf("got %q, with %d contents", got, len(contents))
	}
}

func TestTooMuchIsRefusedUnread(t *testing.T) {
	dir := need.Files(t, map[string]string{"huge": ""})
	if err := os.Truncate(dir+"/huge", 1<<40); err != nil {
		t.Fatal(err)
	}
	setup := core.Setup{Dir: dir, Scratch: t.TempDir()}
	_, _, err := pack("any", setup, &core.Description{Files: []string{"."}}, Access{})
	if err == nil || !strings.Contains(err.Error(), "limit of 512 MiB") {
		t.Error(err)
	}
}

func TestNoFileLandsOutside(t *testing.T) {
	base := t.TempDir()
	part := rapid.SampledFrom([]string{"..", "..", ".", "", "a", mirrorDir, "link", base})
	path := rapid.Map(rapid.SliceOfN(part, 1, 5), func(parts []string) string { return strings.Join(parts, "/") })
	rapid.Check(t, func(t *rapid.T) {
		dir := base + "/1/2/3/4/5/own"
		if os.RemoveAll(base+"/1") != nil || os.MkdirAll(dir, 0o777) != nil || os.Symlink("..", dir+"/link") != nil {
			t.Fatal("cannot make the folder")
		}
		b := &bundle{
			Setup: core.Setup{Dir: rapid.OneOf(rapid.Just("/p"), path).Draw(t, "dir")},
			Files: map[string]file{path.Draw(t, "place"): {Hash: "h"}},
		}
		err := b.unpack(dir, map[string][]byte{"h": []byte("x")})
		if err == nil && !strings.HasPrefix(b.relocate(dir).Setup.Dir, dir) {
			t.Error("the evaluator would run outside")
		}
		_ = filepath.WalkDir(base, func(found string, _ fs.DirEntry, _ error) error {
			if !strings.HasPrefix(found, dir+"/") && !strings.HasPrefix(dir+"/", found+"/") {
				t.Errorf("it made %s", found)
			}
			return nil
		})
	})
}

func TestFullPathsLeadToTheCopies(t *testing.T) {
	dir := need.Files(t, map[string]string{"my data.txt": "1", "run.sh": "2", "inc/a.h": "3", "log": ""})
	own := t.TempDir()
	texts := func(root string) map[string]any {
		return map[string]any{
			"file":   root + dir + "/my data.txt",
			"inputs": []any{root + dir + "/inc/*.h"},
			"cflags": []any{"-I" + root + dir + "/inc", "-I", root + dir + "/inc", "-Iinc"},
			"run":    []any{"sh", "-c", "sh " + root + dir + "/run.sh >" + dir + "/run.sh.out", dir, dir + "/log"},
			"size":   3.0,
		}
	}
	setup := core.Setup{Dir: dir, Scratch: t.TempDir()}
	text, _ := json.Marshal(texts(""))
	_ = json.Unmarshal(text, &setup.Settings)
	b, contents, err := pack("any", setup, &core.Description{Files: []string{".", "my data.txt", "run.sh"}}, Access{})
	if err != nil || b.unpack(own, contents) != nil {
		t.Fatal(err)
	}
	var got map[string]any
	text, _ = json.Marshal(b.relocate(own).Setup.Settings)
	_ = json.Unmarshal(text, &got)
	if diff := cmp.Diff(texts(own+"/"+mirrorDir), got); diff != "" {
		t.Error(diff)
	}
}

func TestTimesNeedOneKindOfMachine(t *testing.T) {
	for need, turnedAway := range map[string]bool{"seconds": true, "size": false} {
		b, _, err := pack("any", core.Setup{Needs: []string{need}}, &core.Description{Timed: []string{"seconds"}}, Access{})
		if err != nil {
			t.Fatal(err)
		}
		for name, value := range maps.Clone(b.Versions) {
			b.Versions[name] = strings.Replace(value, machine.Kind(), "another", 1)
		}
		if err := b.checkVersions(ownVersions(b.Timed)); (err != nil) != turnedAway {
			t.Errorf("%s: got %v", need, err)
		}
	}
}

func TestNoLinkIsFollowedOutOfTheFolder(t *testing.T) {
	dir := need.Files(t, map[string]string{
		"p/a": "1", "p/.env": "2", "p/data/b": "3", "secret": "4", "far/c": "5", "chosen/d": "6", "wanted": "7",
	})
	for link, target := range map[string]string{
		"p/inner": "data/b", "p/out": "../secret", "p/hidden": ".env", "p/folder": "../far", "p/data/up": "../..",
		"p/named": "../wanted", "p/listed": "../chosen", "chosen/onward": "../secret",
	} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Fatal(err)
		}
	}
	setup := core.Setup{Dir: dir + "/p", Scratch: t.TempDir(), Settings: core.Settings{
		"run": []byte(`["sh", "-c", "echo $(cat named); cd ..", ".."]`), "inputs": []byte(`["listed", "o*"]`),
	}}
	// An evaluator may name a folder, or each file that it has found there.
	for _, files := range [][]string{
		{"."},
		{"a", "data/b", "inner", "out", "hidden", "folder/c", "data/up/secret", "named", "listed/d", "listed/onward"},
	} {
		b, _, err := pack("any", setup, &core.Description{Files: files}, Access{})
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, place := range slices.Sorted(maps.Keys(b.Files)) {
			got = append(got, strings.TrimPrefix(place, mirrorDir+dir+"/p/"))
		}
		if !slices.Equal(got, []string{"a", "data/b", "inner", "listed/d", "named"}) || len(b.unfollowed) != 5 {
			t.Errorf("of %q it sends %q, and not %q", files, got, b.unfollowed)
		}
	}
}
