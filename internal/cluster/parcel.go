package cluster

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/paths"
	"github.com/attune/attune/internal/version"
)

// The files of a problem are held in memory, by the run and by an embedded server.
const maxParcel, maxFiles = 512 << 20, 20_000

// mirror is the folder, within a worker's, that stands for the root of the run's machine.
const mirror = "files"

// A parcel is all that a worker needs to open a problem.
type parcel struct {
	Use string
	// Setup has the paths of the run's machine.
	Setup core.Setup
	// Files is by path within the worker's folder.
	Files map[string]file
	// Pieces has, by the hash of a file, the hashes of the objects that make it up.
	Pieces map[string][]string
	// Folders are there too, for those that are empty.
	Folders []string
	// Named are the paths that the settings may hold in full.
	Named []string
	// Versions is what a worker must have.
	Versions      map[string]string
	Timed, Serial bool

	// unfollowed are the links that were left out. They do not travel.
	unfollowed []string
}

type file struct {
	Hash       string
	Size       int
	Executable bool
	// Modified is kept for the sake of make.
	Modified int64
}

// ownVersions are those that are known without an evaluator.
func ownVersions(timed bool) map[string]string {
	versions := map[string]string{"attune": version.Exact()}
	if timed {
		versions["the kind of machine, on which times depend"] = core.MachineKind()
	}
	return versions
}

// differences returns an error that lists those of a worker's versions that are not the run's.
func (p *parcel) differences(own map[string]string) (err error) {
	for _, name := range slices.Sorted(maps.Keys(own)) {
		if own[name] != p.Versions[name] {
			err = errors.Join(err, fmt.Errorf("%s: the run has %s, and the worker %s", name, cmp.Or(p.Versions[name], "none"), own[name]))
		}
	}
	return err
}

// A packer reads each file once, so that what is sent has the hash that it is sent under.
type packer struct {
	*parcel
	contents map[string][]byte
	size     int64
	// private files never travel, nor do those that hold the token.
	private []fs.FileInfo
	token   []byte
	roots   roots
}

func pack(use string, setup core.Setup, d *core.Description, access Access) (*parcel, map[string][]byte, error) {
	timed := slices.ContainsFunc(d.Timed, func(metric string) bool { return slices.Contains(setup.Needs, metric) })
	p := &packer{parcel: &parcel{Use: use, Setup: setup, Files: map[string]file{}, Versions: ownVersions(timed), Timed: timed, Serial: d.Serial}, contents: map[string][]byte{}}
	maps.Copy(p.Versions, d.Versions)
	p.roots = rootsOf(use, setup)
	// A shorter one may be in any file by chance.
	if len(access.Token) >= 16 {
		p.token = []byte(access.Token)
	}
	for _, path := range []string{access.Key, access.Credentials} {
		if info, err := os.Stat(path); err == nil {
			p.private = append(p.private, info)
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(d.Files))) {
		path := filepath.Clean(paths.Within(setup.Dir, name))
		if !p.follows(path) {
			continue
		}
		var err error
		if paths.IsFile(path) {
			p.Named, err = append(p.Named, path), p.add(path, true)
		} else {
			p.roots[path] = true
			err = p.addFolder(path, nil)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return p.parcel, p.contents, nil
}

// follows notes a path that must not be followed.
func (p *packer) follows(path string) bool {
	if isWithin(p.Setup.Scratch, path) || p.roots.allow(path) {
		return true
	}
	if !slices.Contains(p.unfollowed, path) {
		p.unfollowed = append(p.unfollowed, path)
	}
	return false
}

// addFolder leaves out what is hidden. It follows no link out of its root, or to a folder that it is in.
func (p *packer) addFolder(dir string, within []fs.FileInfo) error {
	info, err := os.Stat(dir)
	if err != nil || !info.IsDir() || slices.ContainsFunc(within, func(outer fs.FileInfo) bool { return os.SameFile(info, outer) }) {
		return nil
	}
	if scratch, err := os.Stat(p.Setup.Scratch); err == nil && os.SameFile(info, scratch) {
		return nil
	}
	p.Folders = append(p.Folders, filepath.Join(mirror, dir))
	entries, _ := os.ReadDir(dir) // What the run cannot read, no trial needs.
	for _, entry := range entries {
		switch path := filepath.Join(dir, entry.Name()); {
		case strings.HasPrefix(entry.Name(), "."), !p.follows(path):
		case paths.IsFile(path):
			err = p.add(path, false)
		default:
			err = p.addFolder(path, append(within, info))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *packer) add(path string, named bool) error {
	place := filepath.Join(mirror, path)
	if relative, _ := filepath.Rel(p.Setup.Scratch, path); filepath.IsLocal(relative) {
		place = relative
	}
	info, err := os.Stat(path)
	if _, has := p.Files[place]; has || err != nil || slices.ContainsFunc(p.private, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
		return nil
	}
	if p.size += info.Size(); p.size > maxParcel || len(p.Files) == maxFiles {
		return &core.SettingError{Key: "evaluator.inputs", Message: fmt.Sprintf(
			"at %s, the files for the workers pass the limit of %s in %d files. List only what trials read",
			path, humanize.IBytes(maxParcel), maxFiles)}
	}
	content, err := os.ReadFile(path)
	if !named && (err != nil || isPrivate(content)) || p.token != nil && bytes.Contains(content, p.token) {
		return nil
	}
	hash := hashOf(content)
	p.Files[place] = file{hash, len(content), info.Mode()&0o100 != 0, info.ModTime().UnixNano()}
	p.contents[hash] = content
	return err
}

var secretBlock = regexp.MustCompile(`(?m)^-----BEGIN [A-Z ]*(PRIVATE KEY|NKEY SEED)`)

// isPrivate knows a store, a key as PEM, and NATS credentials.
func isPrivate(content []byte) bool {
	head := content[:min(len(content), 100)]
	return bytes.HasPrefix(head, []byte("SQLite format 3")) && bytes.Contains(head, []byte("attn")) ||
		bytes.Contains(content, []byte("-----BEGIN ")) && secretBlock.Match(content)
}

// unpack writes the files into dir, and nowhere else whatever their names.
func (p *parcel) unpack(dir string, contents map[string][]byte) (err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, root.Close()) }()
	if !filepath.IsAbs(p.Setup.Dir) || p.Setup.Dir != filepath.Clean(p.Setup.Dir) {
		return fmt.Errorf("the problem's folder %q is no plain path", p.Setup.Dir)
	}
	for _, place := range append(p.Folders, mirror+p.Setup.Dir) {
		if err := root.MkdirAll(place, 0o777); err != nil {
			return err
		}
	}
	for place, f := range p.Files {
		mode := os.FileMode(0o666)
		if f.Executable {
			mode = 0o777
		}
		err := cmp.Or(root.MkdirAll(filepath.Dir(place), 0o777), root.WriteFile(place, contents[f.Hash], mode), root.Chtimes(place, time.Time{}, time.Unix(0, f.Modified)))
		if err != nil {
			return fmt.Errorf("cannot keep a file of the run: %w", err)
		}
	}
	return nil
}
