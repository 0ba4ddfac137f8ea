package app

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/attune/attune/internal/outfile"
	"github.com/attune/attune/internal/report/viewer"
	"github.com/attune/attune/internal/winners"
)

// A stepsFile is where the viewer saves. It may hold the work of an earlier viewer, or of
// another that is running, and no save loses that.
type stepsFile struct {
	path string
	// known has the steps that this viewer began with, or last saved, by target.
	known map[string][]string
	// chosen says that the user named the steps to begin with, so they are saved even if unchanged.
	chosen bool
}

// save merges steps into the file. If that replaces any which this viewer has never had,
// it first keeps a copy of the file.
func (s *stepsFile) save(steps map[string][]string) (message string, undo viewer.Undo, err error) {
	if err := outfile.CheckReplace("--save", s.path); err != nil {
		return "", nil, err
	}
	earlier, err := os.ReadFile(s.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", nil, err
	}
	file, err := winners.Parse(s.path, earlier)
	needsCopy := err != nil && len(earlier) > 0
	if err != nil {
		file = &winners.File{}
	}
	for _, name := range slices.Sorted(maps.Keys(steps)) {
		winner := winners.Winner{Target: name, Point: winners.Point{Sequence: steps[name]}}
		i := slices.IndexFunc(file.Winners, func(w winners.Winner) bool { return w.Target == name })
		if i < 0 {
			file.Winners = append(file.Winners, winner)
			continue
		}
		if !s.chosen && slices.Equal(steps[name], s.known[name]) {
			continue
		}
		replaced := file.Winners[i].Sequence
		if !slices.Equal(replaced, s.known[name]) && !slices.Equal(replaced, steps[name]) {
			needsCopy = true
		}
		file.Winners[i] = winner
	}

	message = fmt.Sprintf("The steps are in %s.", s.path)
	if needsCopy {
		copyPath, err := outfile.WriteNumberedCopy(s.path, earlier)
		if err != nil {
			return "", nil, err
		}
		message += fmt.Sprintf(" Those that it had before are in %s.", copyPath)
	}
	text, err := file.Text()
	if err != nil {
		return "", nil, err
	}
	if err := writeWithFolder(s.path, text); err != nil {
		return "", nil, err
	}
	known := s.known
	s.known = steps
	return message, func() (string, error) { return s.undoSave(earlier, text, known) }, nil
}

// undoSave puts back what a save replaced, unless something else has written the file since. It takes the file's
// content before the save, which is nil if there was no file, and after it, and the steps that were known before.
func (s *stepsFile) undoSave(before, after []byte, known map[string][]string) (message string, err error) {
	if content, err := os.ReadFile(s.path); err != nil || !bytes.Equal(content, after) {
		return "", fmt.Errorf("%s has changed since it was saved, and is left as it is; undo further, and save again", s.path)
	}
	if before == nil {
		err = os.Remove(s.path)
	} else {
		err = writeWithFolder(s.path, before)
	}
	if err != nil {
		return "", err
	}
	s.known = known
	return fmt.Sprintf("%s is as it was before that save.", s.path), nil
}
