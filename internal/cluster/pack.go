package cluster

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/attune/attune/internal/private"

	"github.com/dustin/go-humanize"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/internal/paths"
)

// minSoughtToken is the length from which files are searched for the token. A shorter one may be
// in any file by chance.
const minSoughtToken = 16

// A packer reads each file once, so that what is sent has the hash that it is sent under.
type packer struct {
	bundle   *bundle
	contents map[string][]byte
	size     int64
	roots    roots
	// private files never travel, nor do those that hold the token.
	private []fs.FileInfo
	token   []byte
}

// pack returns a problem's bundle, and the contents of its files by hash.
func pack(use string, setup core.Setup, d *core.Description, access Access) (*bundle, map[string][]byte, error) {
	timed := slices.ContainsFunc(d.Timed, func(metric string) bool { return slices.Contains(setup.Needs, metric) })
	b := &bundle{
		Use:      use,
		Setup:    setup,
		Files:    map[string]file{},
		Versions: ownVersions(timed),
		Timed:    timed,
		Serial:   d.Serial,
	}
	maps.Copy(b.Versions, d.Versions)
	p := newPacker(b, access)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(d.Files))) {
		if err := p.addNamed(locate(setup.Dir, name)); err != nil {
			return nil, nil, err
		}
	}
	return b, p.contents, nil
}

func newPacker(b *bundle, access Access) *packer {
	p := &packer{bundle: b, contents: map[string][]byte{}, roots: rootsOf(b.Use, b.Setup)}
	if len(access.Token) >= minSoughtToken {
		p.token = []byte(access.Token)
	}
	for _, path := range []string{access.Key, access.Credentials} {
		if info, err := os.Stat(path); err == nil {
			p.private = append(p.private, info)
		}
	}
	return p
}

// addNamed adds a file or a folder that the evaluator has named.
func (p *packer) addNamed(path string) error {
	switch {
	case !p.mayFollow(path):
		p.noteUnfollowed(path)
		return nil
	case paths.IsFile(path):
		p.bundle.Named = append(p.bundle.Named, path)
		return p.addFile(path, true)
	default:
		p.roots[path] = true
		return p.addFolder(path, nil)
	}
}

func (p *packer) mayFollow(path string) bool {
	return isWithin(p.bundle.Setup.Scratch, path) || p.roots.allow(path)
}

func (p *packer) noteUnfollowed(path string) {
	if !slices.Contains(p.bundle.unfollowed, path) {
		p.bundle.unfollowed = append(p.bundle.unfollowed, path)
	}
}

// addFolder leaves out what is hidden. It follows no link out of its root, or to one of its parents.
func (p *packer) addFolder(dir string, parents []fs.FileInfo) error {
	info, err := os.Stat(dir)
	if err != nil || !info.IsDir() || containsFile(parents, info) {
		return nil
	}
	if scratch, err := os.Stat(p.bundle.Setup.Scratch); err == nil && os.SameFile(info, scratch) {
		return nil
	}
	p.bundle.Folders = append(p.bundle.Folders, filepath.Join(mirrorDir, dir))
	entries, _ := os.ReadDir(dir) // What the run cannot read, no trial needs.
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), "."):
			continue
		case !p.mayFollow(path):
			p.noteUnfollowed(path)
		case paths.IsFile(path):
			err = p.addFile(path, false)
		default:
			err = p.addFolder(path, append(parents, info))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addFile leaves out a file that is private or cannot be read, unless it was named.
func (p *packer) addFile(path string, named bool) error {
	b := p.bundle
	place := filepath.Join(mirrorDir, path)
	if relative, _ := filepath.Rel(b.Setup.Scratch, path); filepath.IsLocal(relative) {
		place = relative
	}
	info, err := os.Stat(path)
	if _, added := b.Files[place]; added || err != nil || containsFile(p.private, info) {
		return nil
	}
	p.size += info.Size()
	if p.size > maxBundleSize || len(b.Files) == maxBundleFiles {
		return usage.KeyErrorf("evaluator.inputs",
			"at %s, the files for the workers pass the limit of %s in %d files. List only what trials read",
			path, humanize.IBytes(maxBundleSize), maxBundleFiles)
	}
	content, err := os.ReadFile(path)
	if !named && (err != nil || private.Is(content)) {
		return nil
	}
	if p.token != nil && bytes.Contains(content, p.token) {
		return nil
	}
	if err != nil {
		return err
	}
	hash := hashOf(content)
	p.contents[hash] = content
	b.Files[place] = file{
		Hash:       hash,
		Size:       len(content),
		Executable: info.Mode()&0o100 != 0,
		Modified:   info.ModTime().UnixNano(),
	}
	return nil
}

func containsFile(files []fs.FileInfo, info fs.FileInfo) bool {
	return slices.ContainsFunc(files, func(other fs.FileInfo) bool { return os.SameFile(info, other) })
}
