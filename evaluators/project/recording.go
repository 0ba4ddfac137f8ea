package project

import (
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/internal/cproject/record"
	"github.com/attune/attune/evaluators/internal/setting"
)

// A recording is what the project's build does without winners.
type recording struct {
	Entries []record.Entry
	// Link is the entry that made the image, or nil if that did not go through attune cc.
	Link *record.Entry
	// Image is a copy of the image, which has a Mode, and Symbols one that is not stripped if that can be had.
	Image, Symbols string
	Mode           fs.FileMode
	// Overflows is as in [record.Entry].
	Overflows map[string]int64
	// Outputs are the image, and all that attune cc has made for it.
	Outputs []string
	// ByGCC has the outputs of gcc's commands.
	ByGCC []string
	// Took is how long the build takes.
	Took time.Duration
}

func (r *recording) linkOutput() string {
	if r.Link == nil {
		return ""
	}
	return r.Link.Output
}

func (b builder) recordingPath() string { return filepath.Join(b.setup.Scratch, "recording.json") }

// loadRecording reads it from the scratch folder, or makes it and leaves it there.
func (b builder) loadRecording(ctx context.Context, log hclog.Logger) (*recording, error) {
	r := &recording{}
	text, err := os.ReadFile(b.recordingPath())
	if err == nil {
		err = json.Unmarshal(text, r)
		r.Symbols = filepath.Join(b.setup.Scratch, filepath.Base(r.Symbols)) // A worker has its own folder.
		return r, err
	}
	r, err = b.record(ctx, log)
	if err != nil {
		return nil, err
	}
	text, err = json.Marshal(r)
	if err != nil {
		return nil, err
	}
	return r, os.WriteFile(b.recordingPath(), text, 0o666)
}

// record builds twice: to find the link that makes the image, and then to examine that link, and
// to see that the image is the same again.
func (b builder) record(ctx context.Context, log hclog.Logger) (*recording, error) {
	started := time.Now()
	before, _ := os.Stat(b.imagePath()) // There may be none yet.
	first, err := b.build(ctx, record.Request{}, environment(os.DevNull))
	if err != nil {
		return nil, err
	}
	link := b.findLink(first)
	firstImage, err := b.imageOf(first, link)
	if err == nil && link != b.imagePath() && first.compiles() && b.isAsBefore(before) {
		err = errOldImage
	}
	if err := b.explain(first, err); err != nil {
		return nil, err
	}
	if err := checkUntuned(firstImage); err != nil {
		return nil, err
	}
	r := &recording{Outputs: b.outputsOf(first, link), Took: first.took}
	warnOfOldObjects(first.linkOf(link), started, log)
	if err := outdate(r.Outputs); err != nil {
		return nil, err
	}
	// An image that holds the time of day shows it only in another second.
	time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))

	second, err := b.build(ctx, record.Request{Link: link, Examine: true}, environment(os.DevNull))
	if err != nil {
		return nil, err
	}
	image, err := b.imageOf(second, link)
	if err != nil {
		return nil, setting.Errorf("build", "fails when it runs a second time: %v", err)
	}
	if err := outdate(r.Outputs); err != nil {
		return nil, err
	}
	if len(second.entries) == 0 {
		return nil, setting.Errorf("build", "compiled nothing when it ran a second time. %s", buildEverything)
	}
	if image.Hash() != firstImage.Hash() {
		return nil, explainDifference(first, second)
	}
	r.Entries = second.entries
	r.Link = second.linkOf(link)
	r.Overflows = image.overflows
	r.noteCompilers(ctx)
	return r, b.keepImage(r, image)
}

// isAsBefore reports whether nothing has written the image since it had some state, which is nil for no file.
func (b builder) isAsBefore(before fs.FileInfo) bool {
	now, err := os.Stat(b.imagePath())
	return err == nil && before != nil && os.SameFile(before, now) && now.ModTime().Equal(before.ModTime())
}

// findLink returns the output of the link that made the image, which the build may have copied
// or stripped since. It returns "" if there is none.
func (b builder) findLink(built *build) string {
	image, _ := object.Read(b.imagePath())
	target, _ := filepath.EvalSymlinks(b.imagePath())
	found := ""
	for _, entry := range built.entries {
		if entry.Source != "" {
			continue
		}
		if resolved, _ := filepath.EvalSymlinks(entry.Output); entry.Output == b.imagePath() || resolved == target && target != "" {
			return entry.Output
		}
		output, err := object.Read(entry.Copy)
		if entry.Overflows != nil || err == nil && image != nil && output.Hash() == image.Hash() {
			found = entry.Output
		}
	}
	return found
}

func (b builder) outputsOf(built *build, link string) []string {
	outputs := []string{b.imagePath()}
	for _, entry := range built.entries {
		if entry.Source != "" || entry.Output == link {
			outputs = append(outputs, entry.Output)
		}
	}
	// The list that a rollback reads has one to a line.
	return slices.DeleteFunc(outputs, func(path string) bool { return strings.Contains(path, "\n") })
}

// keepImage copies the baseline's image, which later builds overwrite.
func (b builder) keepImage(r *recording, image *linked) error {
	r.Symbols = filepath.Join(b.setup.Scratch, "image-with-symbols")
	r.Image = r.Symbols
	if _, err := copyFile(image.symbols, r.Symbols); err != nil || r.Overflows != nil {
		return err
	}
	r.Image = filepath.Join(b.setup.Scratch, "image")
	var err error
	r.Mode, err = copyFile(b.imagePath(), r.Image)
	return err
}

// copyFile returns the mode of the original.
func copyFile(from, to string) (fs.FileMode, error) {
	info, err := os.Stat(from)
	if err != nil {
		return 0, err
	}
	return info.Mode(), cproject.CopyFile(from, to)
}
